// A Gateway's pods and Service, made by the chart's controller with the chart's permissions.
import assert from 'node:assert/strict';
import { before, describe, it } from 'node:test';
import { GATEWAY_KINDS } from '../../../src/objects/gateway-api/kinds.ts';
import { provisionedName } from '../../../src/provision/ownership.ts';
import { apply, call, get, type Manifest, mergePatch, pathOf, remove } from '../../rig/api.ts';
import { send } from '../../rig/client.ts';
import { gateway, listener, routeObject, ruleTo } from '../../rig/gateway-objects.ts';
import { assertCleanLog } from '../../rig/portico.ts';
import { lacking } from '../../rig/tools.ts';
import { until } from '../../rig/wait.ts';
import { dashboardQueries, query, startPrometheus } from './prometheus.ts';
import { awaitStatus, PATIENCE_MS, RunningRelease, startWorld } from './running.ts';
import { WorkloadPod } from './workload-pod.ts';

const GROUP = 'gateway.networking.k8s.io';
const API_VERSIONS = {
  Deployment: 'apps/v1',
  HorizontalPodAutoscaler: 'autoscaling/v2',
  PodDisruptionBudget: 'policy/v1',
};
const USUAL_KINDS = ['Secret', 'ServiceAccount', 'Service', 'Deployment'];
const TCP = listener('tcp', 'TCP', 22);
const HTTP = listener('http', 'HTTP', 80);

function definitionOf({ kind, plural }: { kind: string; plural: string }): Manifest {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${GROUP}`, annotations: { 'api-approved.kubernetes.io': 'unapproved, for a test' } },
    spec: {
      group: GROUP,
      scope: kind === 'GatewayClass' ? 'Cluster' : 'Namespaced',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, subresources: { status: {} }, schema }],
    },
  };
}

const partOf = (name: string, kind: string): Manifest => ({
  apiVersion: API_VERSIONS[kind] ?? 'v1',
  kind,
  metadata: { namespace: 'default', name: provisionedName('portico.portico', `default/${name}`) },
});

const eventually = <T>(attempt: () => Promise<T>) => until(PATIENCE_MS, attempt);
const isGone = (object: Manifest) => eventually(() => assert.rejects(get(object), /not found/));

function programmed(name: string, reason: string) {
  return eventually(async () => {
    const { status } = await get(gateway(name, []));
    assert.equal(status.conditions.find(({ type }) => type === 'Programmed').reason, reason);
    return status;
  });
}

describe("a Gateway's objects", { skip: lacking('helm', 'prometheus') }, () => {
  const release = new RunningRelease();
  const [service, deployment, secret] = ['Service', 'Deployment', 'Secret'].map((kind) => partOf('edge', kind));
  let controller: WorkloadPod;
  let envoy: WorkloadPod;

  before(async () => {
    await startWorld();
    await Promise.all(Object.values(GATEWAY_KINDS).map((kind) => apply(definitionOf(kind))));
    await eventually(() => get({ ...gateway('edge', []), metadata: {} }));
    await release.install({
      gatewayAPI: { enabled: true, createClass: true },
      // The controller looks at its authority 60 times in a lifetime.
      controlPlane: { certificateLifetime: '3m', shutdownDelaySeconds: 0 },
      envoy: { drainDelaySeconds: 0 },
      controller: { metrics: { enabled: true } },
    });
    await apply(gateway('edge', [TCP]));
    controller = await release.readyPod('control-plane');
  });

  it('are made, and the Gateway is programmed once it has an address and a pod', async () => {
    await programmed('edge', 'AddressNotAssigned');
    envoy = await (await new WorkloadPod(await get(deployment)).start()).ready();
    await mergePatch(`${pathOf(service)}/status`, { status: { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } } });
    await programmed('edge', 'Pending');
    await mergePatch(`${pathOf(deployment)}/status`, {
      status: { replicas: 1, readyReplicas: 1, availableReplicas: 1 },
    });
    assert.deepEqual((await programmed('edge', 'Programmed')).addresses, [{ type: 'IPAddress', value: '192.0.2.1' }]);
    const { uid } = (await get(gateway('edge', []))).metadata;
    for (const kind of USUAL_KINDS)
      assert.equal((await get(partOf('edge', kind))).metadata.ownerReferences[0].uid, uid);
  });

  it('follow the listeners with the same pod, whose requests show on the dashboard', async (t) => {
    const prometheus = startPrometheus([envoy]);
    t.after(() => prometheus.stop('SIGKILL'));
    const [{ nodePort }] = (await get(service)).spec.ports;
    await apply(gateway('edge', [TCP, HTTP]));
    await apply(routeObject('HTTPRoute', 'shop', { parents: 'edge', rules: [ruleTo('app')] }));
    await awaitStatus(envoy, 'shop.test', 200);
    await eventually(async () => assert.equal((await get(service)).spec.ports.length, 2));
    assert.equal((await get(service)).spec.ports.find(({ port }) => port === 22).nodePort, nodePort);
    assert.equal((await get(deployment)).metadata.generation, 1);

    await eventually(async () => {
      await send({ url: 'http://shop.test/', headers: { 'x-echo-status': 500 } }, { ...envoy, http: 80, https: 443 });
      for (const expression of dashboardQueries().ofGateways) await query(expression);
    });
    const { body } = await envoy.get(10254, '/metrics');
    assert.match(body, /^portico_gateway_header_duration_seconds_bucket\{.*gateway="edge".*le="0\.025"\}/m);
    assert.deepEqual(await envoy.terminate(), [0, 0]);
  });

  it('are repaired', async () => {
    await mergePatch(pathOf(service), { metadata: { labels: null }, spec: { ports: [{ name: 'tcp-80', port: 81 }] } });
    await remove(secret);
    await eventually(async () => {
      assert.deepEqual((await get(service)).spec.ports.map(({ port }) => port).sort(), [22, 80]);
      assert.ok((await get(secret)).data['tls.key']);
    });
  });

  it("never take the place of someone else's, and follow the parameters", async () => {
    const theirs = await apply(partOf('other', 'ServiceAccount'));
    const parameters = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'pods' } };
    await apply({ ...parameters, data: { autoscaling: '{minReplicas: 2, maxReplicas: 3}' } });
    const infrastructure = { parametersRef: { group: '', kind: 'ConfigMap', name: 'pods' } };
    await apply(gateway('other', [HTTP], { infrastructure }));
    await programmed('other', 'NoResources');
    await eventually(async () => {
      const { items } = await call('GET', '/api/v1/namespaces/default/events?fieldSelector=involvedObject.name=other');
      assert.match(JSON.stringify(items), /ServiceAccount .* exists, and Portico did not make it/);
    });
    assert.deepEqual(await get(theirs), theirs);
    await isGone(partOf('other', 'Deployment'));

    await remove(theirs);
    await eventually(() => get(partOf('other', 'PodDisruptionBudget')));
    await get(partOf('other', 'HorizontalPodAutoscaler'));
    await apply({ ...parameters, data: { serviceType: 'ClusterIP' } });
    await isGone(partOf('other', 'HorizontalPodAutoscaler'));
    assert.equal((await get(partOf('other', 'Service'))).spec.type, 'ClusterIP');
  });

  it('are left as they are by a new controller, but for those of a Gateway that is no longer ours', async () => {
    const all = () => Promise.all([gateway('edge', []), ...USUAL_KINDS.map((kind) => partOf('edge', kind))].map(get));
    await programmed('edge', 'Programmed');
    const before = await all();
    await controller.terminate();
    assertCleanLog(controller.containers.controller);
    await apply(gateway('other', [HTTP], { gatewayClassName: 'theirs' }));
    controller = await release.readyPod('control-plane');
    for (const kind of USUAL_KINDS) await isGone(partOf('other', kind));
    assert.deepEqual(await all(), before);
  });

  it('get a certificate from a new authority', async () => {
    const { data: old } = await get(secret);
    await mergePatch(pathOf(await release.object('Secret', 'control-plane-tls')), {
      stringData: { 'generations.json': '[]' },
    });
    await eventually(async () => {
      const { data } = await get(secret);
      assert.notEqual(data['tls.crt'], old['tls.crt']);
      assert.equal(data['ca.crt'], (await release.object('Secret', 'envoy-tls')).data['ca.crt']);
    });
    assertCleanLog(controller.containers.controller);
  });
});
