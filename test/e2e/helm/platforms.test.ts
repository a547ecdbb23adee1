// The chart's pods under the values of particular platforms, and through upgrades that change the class.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, before, describe, it } from 'node:test';
import { apply, call, remove } from '../../rig/api.ts';
import { authority, selfSigned } from '../../rig/certificates.ts';
import { send } from '../../rig/client.ts';
import { tlsSecretObject } from '../../rig/objects.ts';
import { lacking } from '../../rig/tools.ts';
import { until } from '../../rig/wait.ts';
import { find } from './release.ts';
import { awaitStatus, ingressOf, PATIENCE_MS, RunningRelease, startWorld } from './running.ts';
import { pods, WorkloadPod } from './workload-pod.ts';

/** As ingress-nginx publishes them for an AWS NLB that ends TLS, with the placeholder for the VPC left in. */
const BEHIND_NLB = {
  containerPort: { http: 80, https: 80, tohttps: 2443 },
  service: { externalTrafficPolicy: 'Local', targetPorts: { http: 'tohttps', https: 'http' } },
  config: {
    'proxy-real-ip-cidr': 'XXX.XXX.XXX/XX',
    'use-forwarded-headers': 'true',
    'http-snippet': 'server {\n  listen 2443;\n  return 308 https://$host$request_uri;\n}\n',
  },
};

const eventually = (check: () => unknown) => until(PATIENCE_MS, check);
const startBoth = (release: RunningRelease) =>
  Promise.all([release.readyPod('control-plane'), release.readyPod('envoy')]);

describe('a release', { skip: lacking('helm') }, () => {
  before(async () => {
    await startWorld();
    await apply(tlsSecretObject('default', 'shop', selfSigned(['shop.test'])));
  });
  afterEach(() => Promise.all(pods.map((pod) => pod.kill())));

  it('behind an NLB that ends TLS redirects HTTP, and serves what the NLB has decrypted', async () => {
    const controller = { ...BEHIND_NLB, ingressClassResource: { name: 'nlb' } };
    const release = await new RunningRelease('nlb').install({ controller });
    const data = { 'ca.crt': btoa(authority('clients').cert) };
    await apply({ apiVersion: 'v1', kind: 'Secret', metadata: { namespace: 'default', name: 'clients' }, data });
    await apply(ingressOf('nlb', { name: 'shop', tls: 'shop', annotations: { 'force-ssl-redirect': true } }));
    await apply(ingressOf('nlb', { name: 'bank', tls: 'shop', annotations: { 'auth-tls-secret': 'default/clients' } }));
    await startBoth(release);

    const { status, headers } = await send({ url: 'http://shop.test:80/a%20b/?c=d' }, release);
    assert.deepEqual([status, headers.location], [308, 'https://shop.test/a%20b/?c=d']);

    const decrypted = { address: release.address, http: 443, https: 0 };
    async function assertServed(from: string): Promise<void> {
      const { status, seen } = await send(
        { url: 'http://shop.test/', headers: { 'x-forwarded-for': '192.0.2.7' } },
        decrypted,
      );
      assert.equal(status, 200);
      assert.deepEqual([seen.headers['x-forwarded-proto'], seen.headers['x-forwarded-port']], ['https', '443']);
      assert.ok(seen.headers['x-real-ip'].startsWith(from), seen.headers['x-real-ip']);
      assert.equal((await send({ url: 'http://bank.test/' }, decrypted)).status, 421, 'no certificate was shown');
    }
    await assertServed('10.');
    const config = { ...BEHIND_NLB.config, 'proxy-real-ip-cidr': '10.0.0.0/8' };
    await release.deploy({ controller: { ...controller, config } });
    await eventually(() => assertServed('192.0.2.7'));
  });

  it("passes Azure's probes, follows a LimitRange, and takes an alias in an upgrade", async () => {
    const release = await new RunningRelease().install({});
    await apply(ingressOf('portico', { name: 'main' }));
    await apply(ingressOf('second', { name: 'aliased' }));
    const workload = await release.object('Deployment', 'envoy');
    // What the API server's admission does to a pod in a namespace with a LimitRange.
    workload.spec.template.spec.containers[0].resources.limits = { memory: '256Mi' };
    const [controller, envoy] = await Promise.all([
      release.readyPod('control-plane'),
      new WorkloadPod(workload).start(),
    ]);
    await awaitStatus(release, 'main.test', 200);

    const { metadata, spec } = await release.object('Service', 'controller');
    const path = metadata.annotations['service.beta.kubernetes.io/azure-load-balancer-health-probe-request-path'];
    for (const { appProtocol } of spec.ports) {
      assert.equal((await send({ url: `${appProtocol}://${envoy.address}${path}`, sni: '' }, release)).status, 200);
    }

    const bootstrap = JSON.parse(readFileSync(join(envoy.volume('portico-run'), 'bootstrap.json'), 'utf8'));
    const heap = bootstrap.overload_manager.resource_monitors.find(({ name }) => name.endsWith('fixed_heap'));
    assert.equal(heap.typed_config.max_heap_size_bytes, 176 * 2 ** 20);

    await release.deploy({ controller: { ingressClassResource: { aliases: ['second'] } } });
    await controller.kill();
    await release.readyPod('control-plane');
    await awaitStatus(release, 'aliased.test', 200);
    await awaitStatus(release, 'main.test', 200);
  });

  it('refuses an upgrade that would leave it nothing to serve, before anything has changed', async () => {
    const release = new RunningRelease('guarded');
    const withClass = (ingressClassResource: object) => ({ controller: { ingressClassResource } });
    await release.deploy(withClass({ name: 'old' }));
    const ingress = await apply(ingressOf('old', { name: 'kept' }));
    const { spec } = await release.object('Deployment', 'control-plane');
    await assert.rejects(
      release.deploy(withClass({ name: 'old', controllerValue: 'example.com/own' })),
      /does not let change to "example.com\/own"/,
    );
    await assert.rejects(release.deploy(withClass({ name: 'new' })), /would stop serving the Ingresses of class "old"/);
    assert.deepEqual((await release.object('Deployment', 'control-plane')).spec, spec);

    await release.deploy(withClass({ name: 'new', aliases: ['old'] }));
    await assert.rejects(release.deploy(withClass({ name: 'new' })), /would stop serving/);
    await remove(ingress);
    await release.deploy(withClass({ name: 'new' }));
  });

  it('serves its class although a tool could not change its controller, and tells another class of its own', async () => {
    const release = await new RunningRelease('gitops').install({
      controller: { ingressClassResource: { name: 'git' } },
    });
    const changed = { controller: { ingressClassResource: { name: 'git', controllerValue: 'example.com/git' } } };
    const spec = { controller: 'example.com/git' };
    await apply({ apiVersion: 'networking.k8s.io/v1', kind: 'IngressClass', metadata: { name: 'unlisted' }, spec });
    await apply(ingressOf('git', { name: 'synced' }));
    // Like Argo CD, this renders without a look at the cluster, and gets only the Deployment applied.
    const deployment = find(await release.render(changed), 'Deployment', 'control-plane');
    await Promise.all([new WorkloadPod(deployment).start(), release.readyPod('envoy')]);
    await awaitStatus(release, 'synced.test', 200);
    const events = '/api/v1/events?fieldSelector=involvedObject.kind=IngressClass';
    await eventually(async () => {
      const told = (await call('GET', events)).items.map(({ involvedObject }) => involvedObject.name);
      assert.deepEqual(told, ['unlisted']);
    });
  });

  it("runs both workloads on one host's network", async () => {
    const containerPort = { http: 8080, https: 8444 };
    const release = await new RunningRelease('host').install({
      controlPlane: { hostNetwork: true },
      controller: { hostNetwork: true, containerPort, ingressClassResource: { name: 'host' } },
    });
    await apply(ingressOf('host', { name: 'node' }));
    const controller = await release.readyPod('control-plane');
    const envoy = await new WorkloadPod(await release.object('Deployment', 'envoy'), controller.network).start();
    await envoy.ready();
    await awaitStatus(release, 'node.test', 200);
    assert.equal(await controller.probe('controller', 'livenessProbe'), 200);
  });
});
