// What the chart renders, and what the real API server makes of it. No pod runs here.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, it } from 'node:test';
import { load } from 'js-yaml';
import { envoyArguments } from '../../../src/launch/envoy-process.ts';
import { apply, call, get, pathOf } from '../../rig/api.ts';
import { startCluster } from '../../rig/cluster.ts';
import { namespaceObject } from '../../rig/objects.ts';
import { lacking } from '../../rig/tools.ts';
import { until } from '../../rig/wait.ts';
import { CHART, find, podOf, Release, restrictedNamespace, run } from './release.ts';
import { ingressOf } from './running.ts';

const release = new Release();
const NGINX_VALUES = load(readFileSync(new URL('ingress-nginx-values.yaml', import.meta.url), 'utf8'));
const EVERYTHING = {
  controller: {
    autoscaling: { enabled: true },
    networkPolicy: { enabled: true },
    metrics: { enabled: true, dashboard: { enabled: true } },
    ingressClassResource: { default: true },
  },
  admissionPolicy: { enabled: true, otherClasses: ['nginx'], namespaces: { portico: ['portico'] } },
};

const argsOf = (objects) => podOf(find(objects, 'Deployment', 'control-plane')).containers[0].args;
const ignoredIn = (notes) => notes.split('These values were ignored:')[1]?.trim().split(/\s+/) ?? [];

/** Pod Security judges pods, not workloads. */
async function admitPodOf(workload): Promise<void> {
  const { namespace } = workload.metadata;
  await apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name: 'default' } });
  const pod = { metadata: { name: 'trial' }, spec: podOf(workload) };
  await call('POST', `/api/v1/namespaces/${namespace}/pods?dryRun=All`, pod);
}

describe('the chart', { skip: lacking('helm') }, () => {
  before(async () => {
    await startCluster();
    await restrictedNamespace('portico');
  });

  it('passes helm lint, and renders the same each time', async () => {
    await run('helm', 'lint', '--strict', CHART);
    assert.deepEqual(await release.render(), await release.render());
  });

  it("has each pod say its own ports, and ties Envoy's drain time to the layout of filter chains", async () => {
    const objects = await release.render({
      controller: { containerPort: { http: 8080 } },
      envoy: { inlineFilterChains: true },
    });
    const pod = podOf(find(objects, 'Deployment', 'envoy'));
    const bootstrap = pod.initContainers.find(({ name }) => name === 'bootstrap').args.join(' ');
    assert.match(bootstrap, /--http-port=8080 --https-port=443 --sidecar-port=10246 .*--detect-ip-families/);
    assert.match(pod.containers[0].args.join(' '), /--drain-time-s 3600/);
    assert.match(argsOf(objects).join(' '), /--inline-filter-chains/);
  });

  it('gives Envoy the arguments that `portico up` does, and neither a token nor the keys of the controller', async () => {
    const pod = podOf(find(await release.render(), 'Deployment', 'envoy'));
    const settings = { bootstrapPath: '/run/portico/bootstrap.json', concurrency: 2, logLevel: 'warn' };
    const expected = envoyArguments(settings);
    assert.deepEqual(pod.containers[0].args.slice(0, expected.length), expected);
    assert.match(pod.containers[0].args.join(' '), /--component-log-level \S*oauth2:critical/);
    assert.equal(pod.automountServiceAccountToken, false);
    assert.deepEqual(
      pod.volumes.flatMap(({ secret }) => secret?.secretName ?? []),
      ['portico-envoy-tls'],
    );
  });

  it('installs, upgrades and uninstalls in a restricted namespace, and leaves nothing', async () => {
    assert.deepEqual(ignoredIn(await release.deploy()), []);
    for (const name of ['envoy', 'control-plane']) await admitPodOf(await release.object('Deployment', name));
    const isDefault = async () => {
      const { metadata } = await get(find(await release.render(), 'IngressClass'));
      return metadata.annotations['ingressclass.kubernetes.io/is-default-class'];
    };
    assert.equal(await isDefault(), undefined);

    await release.deploy({ ...EVERYTHING, controller: { ...EVERYTHING.controller, kind: 'DaemonSet' } });
    await admitPodOf(await release.object('DaemonSet', 'envoy'));
    await release.deploy(EVERYTHING);
    assert.equal(await isDefault(), 'true');

    const objects = await release.render(EVERYTHING);
    for (const object of objects) await get(object);
    await release.uninstall();
    for (const object of objects) await until(10_000, () => assert.rejects(get(object), /NotFound/, pathOf(object)));
  });

  it("takes ingress-nginx's values, and names those that it ignores", async () => {
    assert.deepEqual(
      ignoredIn(await release.deploy(NGINX_VALUES, '--set', 'controller.ingressClassResource.name=web')),
      [
        'controller.admissionWebhooks.patch',
        'controller.extraArgs.enable-ssl-chain-completion',
        'controller.image',
        'controller.keda',
      ],
    );
    const { spec } = await release.object('Service', 'controller');
    assert.deepEqual([spec.type, spec.externalTrafficPolicy], ['NodePort', 'Local']);
    assert.deepEqual(
      spec.ports.map(({ port, targetPort, nodePort }) => [port, targetPort, nodePort]),
      [
        [80, 'http', 31080],
        [443, 'http', 31443],
        [5432, '5432-tcp', 31432],
        [53, '53-udp', 31053],
      ],
    );
    assert.equal((await release.object('Service', 'controller-internal')).spec.type, 'ClusterIP');
    assert.deepEqual((await release.object('ConfigMap', 'controller')).data, {
      'add-headers': 'portico/portico-custom-add-headers',
      'allow-snippet-annotations': 'true',
      'hsts-max-age': '31536000',
      'otel-service-name': 'portico',
      'use-gzip': 'true',
    });
    const [envoy, controller] = await Promise.all(
      ['envoy', 'control-plane'].map((name) => release.object('Deployment', name)),
    );
    assert.doesNotMatch(JSON.stringify([envoy, controller].map(podOf)), /v1\.15\.1/);
    assert.deepEqual(podOf(envoy).topologySpreadConstraints[0].labelSelector, envoy.spec.selector);
    assert.deepEqual(podOf(controller).containers[0].args.slice(-2), [
      '--default-ssl-certificate=$(POD_NAMESPACE)/wildcard',
      '--enable-ssl-passthrough',
    ]);
    await admitPodOf(envoy);
    await admitPodOf(await release.object('Deployment', 'defaultbackend'));
    await release.uninstall();
  });

  it('refuses values that cannot work, and says what to do', async () => {
    await assert.rejects(release.render({ migration: { mode: 'beside' } }), /migration.mode/);
    await assert.rejects(release.render({ envoy: { concurency: 4 } }), /concurency/);
    await assert.rejects(release.render({ rbac: { scope: true } }), /Set controller.scope.enabled=true/);
    await assert.rejects(release.render({ tcp: { 10254: 'a/b:1' } }), /uses port 10254 itself/);
  });

  it('writes no status and refuses nothing side by side, whatever the other values say', async () => {
    const controller = { electionID: 'nginx-leader', extraArgs: { 'update-status': true } };
    const objects = await release.render({ ...EVERYTHING, controller, migration: { mode: 'sideBySide' } });
    assert.deepEqual(
      objects.filter(({ kind }) => /^Validating|^IngressClass/.test(kind)),
      [],
    );
    assert.equal(argsOf(objects).at(-1), '--update-status=false');
    assert.doesNotMatch(JSON.stringify(objects), /ingresses\/status|nginx-leader/);
  });

  it("runs Envoy as root only for a low port of the host's network", async () => {
    const userWith = async (controller) =>
      podOf(find(await release.render({ controller }), 'Deployment', 'envoy')).containers[0].securityContext.runAsUser;
    assert.equal(await userWith({ hostNetwork: true, containerSecurityContext: { runAsUser: 101 } }), 0);
    assert.equal(await userWith({ hostNetwork: true, containerPort: { http: 8080, https: 8443 } }), 65532);
  });

  it("has a ServiceMonitor for both workloads, and alerts on the release's own series", async () => {
    const metrics = { enabled: true, serviceMonitor: { enabled: true }, prometheusRule: { enabled: true } };
    const objects = await release.render({ controller: { metrics } });
    const { selector, endpoints } = find(objects, 'ServiceMonitor').spec;
    const scraped = objects
      .filter(({ kind, spec }) => kind === 'Service' && spec.ports.some(({ name }) => name === endpoints[0].port))
      .filter(({ metadata }) =>
        Object.entries(selector.matchLabels).every(([key, value]) => metadata.labels[key] === value),
      );
    assert.equal(scraped.length, 2);
    const { rules } = find(objects, 'PrometheusRule').spec.groups[0];
    assert.equal(rules.length, load(readFileSync(join(CHART, 'files/alerts.yaml'), 'utf8')).groups[0].rules.length);
    for (const { expr } of rules) assert.match(expr, /controller_namespace="portico",ingress_class="portico"/);
  });

  it('has a policy that refuses a missing or unknown class, and a class outside its namespaces', async () => {
    const ingress = (className, namespace = 'default') => ingressOf(className, { name: 'web', namespace });
    await apply(namespaceObject('early'));
    await apply(ingress('legacy', 'early'));
    await release.deploy({ admissionPolicy: EVERYTHING.admissionPolicy });
    const attempt = (object) => call('POST', `${pathOf(object).replace(/\/web$/, '')}?dryRun=All`, object);
    await until(20_000, () => assert.rejects(attempt(ingress(undefined)), /must be one of: nginx, portico/));
    await assert.rejects(attempt(ingress('portcio')), /must be one of/);
    await assert.rejects(attempt(ingress('portico')), /limited to the namespaces: portico/);
    await attempt(ingress('portico', 'portico'));
    await attempt(ingress('nginx'));
    await attempt(ingressOf(undefined, { name: 'web', annotations: { 'kubernetes.io/ingress.class': 'nginx' } }));
    await apply(ingressOf('legacy', { name: 'web', namespace: 'early', paths: ['/edited'] }));
  });
});
