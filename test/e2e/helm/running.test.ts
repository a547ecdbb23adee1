// The chart's pods, started from their specs and under their ServiceAccount.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import tls from 'node:tls';
import { apply, call, get, mergePatch, pathOf, remove } from '../../rig/api.ts';
import { Backend } from '../../rig/backend.ts';
import { selfSigned } from '../../rig/certificates.ts';
import { send } from '../../rig/client.ts';
import { NODE } from '../../rig/network.ts';
import { endpointSliceObject, serviceObject, tlsSecretObject } from '../../rig/objects.ts';
import { assertCleanLog } from '../../rig/portico.ts';
import { lacking, lackingFirewall } from '../../rig/tools.ts';
import { until } from '../../rig/wait.ts';
import { ask, dashboardQueries, query, startPrometheus } from './prometheus.ts';
import { fileOf, run } from './release.ts';
import { awaitAddress, awaitStatus, ingressOf, PATIENCE_MS, RunningRelease, startWorld } from './running.ts';
import type { WorkloadPod } from './workload-pod.ts';

const VALUES = {
  controlPlane: { shutdownDelaySeconds: 1 },
  waf: { enabled: !lackingFirewall() },
  controller: {
    allowSnippetAnnotations: true,
    config: { 'annotations-risk-level': 'Critical' },
    metrics: { enabled: true },
    resources: { limits: { memory: '512Mi' } },
  },
};
const shop = ingressOf('portico', { name: 'shop', tls: 'shop', annotations: { 'ssl-redirect': false } });
const canary = ingressOf('portico', {
  name: 'shop-canary',
  host: 'shop.test',
  service: 'next',
  annotations: { canary: true, 'canary-by-header': 'canary' },
});

const kubectlApply = (object: object) => run('kubectl', 'apply', '--validate=false', '--filename', fileOf(object));

/** Whether the controller says anything to such a client after the handshake. HTTP/2 has the server speak at once. */
function isAdmitted(host: string, credentials: object): Promise<boolean> {
  const socket = tls.connect({ host, port: 18000, ALPNProtocols: ['h2'], rejectUnauthorized: false, ...credentials });
  return new Promise<boolean>((resolve) => {
    socket.on('data', () => resolve(true));
    for (const event of ['end', 'error', 'close']) socket.on(event, () => resolve(false));
  }).finally(() => socket.destroy());
}

describe('an installed release', { skip: lacking('helm', 'kubectl', 'prometheus') }, () => {
  const release = new RunningRelease();
  const certificate = selfSigned(['shop.test']);
  let controller: WorkloadPod;
  let envoy: WorkloadPod;

  before(async () => {
    await startWorld();
    await new Backend('default', 'next').create();
    await release.install(VALUES);
    for (const object of [tlsSecretObject('default', 'shop', certificate), shop, canary]) await apply(object);
  });

  after(() => {
    assertCleanLog(controller.containers.controller);
    assert.doesNotMatch(controller.containers.controller.stderr(), /forbidden|Cannot /);
  });

  it('has an Envoy that is alive but not ready until it has its configuration', async () => {
    release.control.cut();
    [controller, envoy] = await Promise.all([release.readyPod('control-plane'), release.startPod('envoy')]);
    await until(PATIENCE_MS, async () => assert.equal(await envoy.probe('envoy', 'livenessProbe'), 200));
    assert.equal(await envoy.probe('envoy', 'readinessProbe'), 503);
    assert.equal(await controller.probe('controller', 'livenessProbe'), 200);

    release.control.mend();
    await envoy.ready();
    const { status, fingerprint } = await send({ url: 'https://shop.test/' }, release);
    assert.deepEqual([status, fingerprint], [200, certificate.fingerprint]);
    await awaitAddress(shop, release.address);
  });

  it('has a firewall beside Envoy, whose metrics the pod serves', { skip: lackingFirewall() }, async () => {
    const rules = 'SecRuleEngine On\nSecRule ARGS:q "@streq attack" "id:1,deny"';
    const annotations = { 'enable-modsecurity': true, 'modsecurity-snippet': rules };
    const inspected = ingressOf('portico', { name: 'inspected', annotations });
    await apply(inspected);
    await awaitStatus(release, 'inspected.test', 200);
    assert.equal((await send({ url: 'http://inspected.test/?q=attack' }, release)).status, 403);
    await until(PATIENCE_MS, async () => {
      const metrics = await (await fetch(`http://${envoy.address}:10254/metrics`)).text();
      assert.match(metrics, /^portico_waf_matches_total\{.*controller_pod=.*Ingress default\/inspected/m);
    });
    await remove(inspected);
  });

  it("prefers the pods of its Node's zone, also when that is labelled later", async () => {
    const zoned = await new Backend('default', 'zoned', { pods: 2 }).create();
    const slice = endpointSliceObject(zoned.service, zoned.addresses);
    await apply({ ...slice, endpoints: slice.endpoints.map((endpoint, at) => ({ ...endpoint, zone: `zone-${at}` })) });
    await mergePatch(pathOf(serviceObject(zoned.service)), { spec: { trafficDistribution: 'PreferClose' } });
    const ingress = await apply(ingressOf('portico', { name: 'zoned', service: 'zoned' }));
    const { controller: program } = controller.containers;
    await until(PATIENCE_MS, () => assert.match(program.stderr(), /zone is unknown.*Give its Node the label/));
    for (const [at, address] of zoned.addresses.entries()) {
      const labels = { 'topology.kubernetes.io/zone': `zone-${at}` };
      await apply({ apiVersion: 'v1', kind: 'Node', metadata: { name: NODE.name, labels } });
      await until(PATIENCE_MS, async () => {
        for (let times = 0; times < 6; times++) {
          assert.equal((await send({ url: 'http://zoned.test/' }, release)).seen?.pod, address);
        }
      });
    }
    await remove(ingress);
  });

  it('logs and counts an ejection in the sidecar', async () => {
    const { service, addresses } = await new Backend('default', 'sick').create();
    const refusing = endpointSliceObject({ ...service, targetPort: 1 }, addresses);
    await apply({ ...refusing, metadata: { ...refusing.metadata, name: 'sick-refusing' } });
    const ingress = await apply(ingressOf('portico', { name: 'sick', service: 'sick' }));
    await until(PATIENCE_MS, async () => {
      await send({ url: 'http://sick.test/' }, release);
      assert.equal(await envoy.metric('portico_pod_ejections_total', 'service="sick"'), 1);
    });
    assert.match(envoy.containers.sidecar.stderr(), /of default\/sick is ejected/);
    await remove(ingress);
  });

  it("shows nothing of Envoy's admin side outside the pod but probes and metrics", async () => {
    const listening = envoy.network.inside('ss', '--no-header', '--listening', '--tcp', '--numeric');
    const addresses = listening
      .trim()
      .split('\n')
      .map((line) => line.split(/\s+/)[3]);
    const open = addresses.filter((address) => !address.startsWith('127.'));
    assert.deepEqual(new Set(open.map((address) => address.split(':').at(-1))), new Set(['80', '443', '10254']));
    for (const path of ['/config_dump', '/stats', '/metrics/../config_dump', '/drain_listeners']) {
      assert.equal((await envoy.get(10254, path)).status, 404, path);
    }
  });

  it('runs with a read-only root and without capabilities', () => {
    for (const { child } of Object.values({ ...controller.containers, ...envoy.containers })) {
      assert.throws(() => writeFileSync(`/proc/${child.pid}/root/written`, ''), { code: 'EROFS' });
      assert.match(readFileSync(`/proc/${child.pid}/status`, 'utf8'), /^CapEff:\s+0+$/m);
    }
  });

  it('gives nothing to a client without its certificate', async () => {
    const [cert, key] = ['tls.crt', 'tls.key'].map((name) => readFileSync(join(envoy.volume('portico-tls'), name)));
    assert.equal(await isAdmitted(controller.address, { cert, key }), true);
    assert.equal(await isAdmitted(controller.address, {}), false);
    assert.equal(await isAdmitted(controller.address, { cert: certificate.cert, key: certificate.key }), false);
  });

  it("is asked by the API server, and its refusals and warnings reach kubectl's user", async () => {
    const duplicate = ingressOf('portico', { name: 'copy', host: 'shop.test' });
    const dryRun = () => call('POST', `${pathOf(duplicate).replace(/\/copy$/, '')}?dryRun=All`, duplicate);
    await until(PATIENCE_MS, () => assert.rejects(dryRun()));
    await assert.rejects(
      kubectlApply(duplicate),
      /host "shop.test" and path "\/" is already defined in ingress default\/shop/,
    );
    const { stderr } = await kubectlApply(
      ingressOf('portico', { name: 'typo', annotations: { 'rewrite-targt': '/', 'proxy-read-timeout': '60s' } }),
    );
    assert.match(stderr, /Warning: .*Did you mean .*rewrite-target/);
    assert.match(stderr, /Warning: .*proxy-read-timeout.*It is ignored/);
    await apply(ingressOf('nginx', { name: 'foreign', host: 'shop.test', annotations: { 'limit-rps': 'many' } }));
  });

  it('keeps its certificates through an upgrade, and gets them back if a tool empties the Secrets', async () => {
    const secrets = () => Promise.all(['control-plane-tls', 'envoy-tls'].map((name) => release.object('Secret', name)));
    const contents = async () => (await secrets()).map(({ data }) => data);
    const original = await contents();
    await release.deploy({ ...VALUES, commonLabels: { upgraded: 'yes' } });
    assert.deepEqual(await contents(), original);
    const webhook = (await release.render()).find(({ kind }) => kind === 'ValidatingWebhookConfiguration');
    assert.equal((await get(webhook)).webhooks[0].clientConfig.caBundle, original[1]['ca.crt']);

    for (const secret of await secrets()) await call('PUT', pathOf(secret), { ...secret, data: undefined });
    await until(PATIENCE_MS, async () => assert.deepEqual(await contents(), original));
  });

  it("is scraped by Prometheus, where Flagger's queries, the dashboard and the alerts have data", async (t) => {
    const prometheus = startPrometheus([controller, envoy]);
    t.after(() => prometheus.stop('SIGKILL'));
    const panels = dashboardQueries().others;
    const ours = 'namespace="default",ingress="shop",canary!=""';
    const rate = (name: string, more = '') => `sum(rate(nginx_ingress_controller_${name}{${ours}${more}}[1m]))`;
    const successRate = `${rate('requests', ',status!~"5.*"')} / ${rate('requests')} * 100`;
    const duration = `${rate('response_duration_seconds_sum')} / ${rate('response_duration_seconds_count')} * 1000`;

    let round = 0;
    await until(PATIENCE_MS, async () => {
      for (const headers of [{}, { 'x-echo-status': 500 }, { canary: 'always', 'x-echo-delay-ms': 120 }]) {
        await send({ url: 'http://shop.test/', headers }, release);
      }
      await apply(ingressOf('portico', { name: 'changing', paths: [`/${round++}`] }));
      for (const expression of [successRate, duration, ...panels]) await query(expression);
    });
    assert.equal((await query(successRate))[0].value, 100);
    assert.ok((await query(duration))[0].value >= 100, 'the duration is not in seconds');

    const [{ labels }] = await query('nginx_ingress_controller_requests{job="plain",status="500"}');
    assert.deepEqual(labels, {
      __name__: 'nginx_ingress_controller_requests',
      ...{ job: 'plain', instance: `${envoy.address}:10254`, ingress_class: 'portico' },
      ...{ controller_class: 'portico.dev/controller', controller_namespace: 'portico', controller_pod: envoy.name },
      ...{ namespace: 'default', ingress: 'shop', service: 'app', host: 'shop.test', path: '/' },
      ...{ method: 'GET', status: '500' },
    });
    await query('nginx_ingress_controller_requests{canary="default-next-80",service="app"}');
    await query('nginx_ingress_controller_request_duration_seconds_bucket{le="0.25"}');
    await query('nginx_ingress_controller_ssl_expire_time_seconds{host="shop.test",secret_name="shop"} > time()');
    assert.deepEqual(new Set((await query('up')).map(({ value }) => value)), new Set([1]));

    for (const { name, query: rule, health } of (await ask('rules')).groups[0].rules) {
      assert.equal(health, 'ok', name);
      for (const [selector] of rule.matchAll(/\w+\{[^}]*\}/g)) await query(selector);
    }
    await query('ALERTS{alertname="PorticoCertificateExpiring",secret="default/shop"}');
  });

  it('stops cleanly, keeps the addresses, and blocks nothing once it is gone', async () => {
    assert.deepEqual(await controller.terminate(), [0]);
    await remove(await release.object('Service', 'control-plane'));
    await awaitAddress(shop, release.address);
    await apply(ingressOf('portico', { name: 'copy', host: 'shop.test' }));
    await awaitStatus(release, 'shop.test', 200);
  });
});
