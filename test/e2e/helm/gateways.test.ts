// A Gateway's pods and Service, made by the chart's controller with the chart's permissions.

import assert from 'node:assert/strict';
import { before, describe, it } from 'node:test';
import { GATEWAY_KINDS } from '../../../src/objects/gateway-api/kinds.ts';
import { provisionedName } from '../../../src/provision/ownership.ts';
import { apply, call, get, type Manifest, mergePatch, pathOf, remove } from '../../rig/api.ts';
import { send } from '../../rig/client.ts';
import { eventsOf } from '../../rig/events.ts';
import { gateway, gatewayClass, listener, routeObject, ruleTo } from '../../rig/gateway-objects.ts';
import { namespaceObject } from '../../rig/objects.ts';
import { assertCleanLog } from '../../rig/portico.ts';
import { policyObject, policyTarget } from '../../rig/route-policies.ts';
import { lacking } from '../../rig/tools.ts';
import { until } from '../../rig/wait.ts';
import { dashboardQueries, query, startPrometheus } from './prometheus.ts';
import { find, podOf, run } from './release.ts';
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
const UDP = listener('udp', 'UDP', 53);
const VALUES = {
  gatewayAPI: { enabled: true, createClass: true },
  // The controller looks at its authority 60 times in a lifetime.
  controlPlane: { certificateLifetime: '3m', shutdownDelaySeconds: 0 },
  envoy: { drainDelaySeconds: 0 },
  controller: { metrics: { enabled: true }, networkPolicy: { enabled: true } },
};
/** The first wait between repairs is 5 s, less its jitter. */
const SHORTEST_SLOWED_REPAIR_MS = 3750;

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

const partOf = (name: string, kind: string, namespace = 'default'): Manifest => ({
  apiVersion: API_VERSIONS[kind] ?? 'v1',
  kind,
  metadata: { namespace, name: provisionedName('portico.portico', `${namespace}/${name}`) },
});

const eventually = <T>(attempt: () => Promise<T>) => until(PATIENCE_MS, attempt);
const isGone = (object: Manifest) => eventually(() => assert.rejects(get(object), /not found/));

function programmed(name: string, reason: string, message = /^/) {
  return eventually(async () => {
    const { status } = await get(gateway(name, []));
    const condition = status.conditions.find(({ type }) => type === 'Programmed');
    assert.equal(condition.reason, reason);
    assert.match(condition.message, message);
    return status;
  });
}

async function startPodOf(name: string): Promise<WorkloadPod> {
  const deployment = await eventually(() => get(partOf(name, 'Deployment')));
  return (await new WorkloadPod(deployment).start()).ready();
}

/** What the chart's alerts select of Envoy's own series. */
async function envoySelectorsOfAlerts(release: RunningRelease): Promise<string[]> {
  const controller = { metrics: { enabled: true, prometheusRule: { enabled: true } } };
  const { rules } = find(await release.render({ ...VALUES, controller }), 'PrometheusRule').spec.groups[0];
  return rules.flatMap(({ expr }) => expr.match(/\benvoy_\w+\{[^}]*\}/g) ?? []);
}

describe("a Gateway's objects", { skip: lacking('helm', 'kubectl', 'prometheus') }, () => {
  const release = new RunningRelease();
  const [service, deployment, secret] = ['Service', 'Deployment', 'Secret'].map((kind) => partOf('edge', kind));
  let controller: WorkloadPod;
  let envoy: WorkloadPod;

  before(async () => {
    await startWorld();
    await Promise.all(Object.values(GATEWAY_KINDS).map((kind) => apply(definitionOf(kind))));
    await eventually(() => get({ ...gateway('edge', []), metadata: {} }));
    await release.install(VALUES);
    await apply(gateway('edge', [TCP]));
    controller = await release.readyPod('control-plane');
  });

  it('are made, and the Gateway is programmed once it has an address and a pod', async () => {
    await programmed('edge', 'AddressNotAssigned');
    envoy = await startPodOf('edge');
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

  it("have pods that the chart's NetworkPolicy admits to ADS from any namespace", async () => {
    const metadata = { namespace: 'portico', name: 'portico-control-plane' };
    const { spec } = await get({ apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', metadata });
    const { from } = spec.ingress.find(({ ports }) => ports[0].port === 18000);
    const { namespaceSelector, podSelector } = from.find((peer) => peer.namespaceSelector);
    assert.deepEqual(namespaceSelector, {});
    assert.deepEqual({ ...envoy.labels, ...podSelector.matchLabels }, envoy.labels);
  });

  it('follow the listeners with the same pod, whose requests reach the dashboard and the alerts', async (t) => {
    const prometheus = startPrometheus([envoy]);
    t.after(() => prometheus.stop('SIGKILL'));
    const [{ nodePort }] = (await get(service)).spec.ports;
    await apply(gateway('edge', [TCP, HTTP]));
    await apply(routeObject('HTTPRoute', 'shop', { parents: 'edge', rules: [ruleTo('app')] }));
    await awaitStatus(envoy, 'shop.test', 200);
    await eventually(async () => assert.equal((await get(service)).spec.ports.length, 2));
    assert.equal((await get(service)).spec.ports.find(({ port }) => port === 22).nodePort, nodePort);
    assert.equal((await get(deployment)).metadata.generation, 1);

    const selectors = await envoySelectorsOfAlerts(release);
    assert.equal(selectors.length, 3);
    await eventually(async () => {
      await send({ url: 'http://shop.test/', headers: { 'x-echo-status': 500 } }, { ...envoy, http: 80, https: 443 });
      for (const expression of [...dashboardQueries().ofGateways, ...selectors]) await query(expression);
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

  // Each has a Gateway of its own, and they mostly wait.
  describe('in hard cases', { concurrency: true }, () => {
    it('have a ready pod with only a UDP listener, and still when no listener is left', async () => {
      await apply(gateway('sparse', [UDP]));
      await (await startPodOf('sparse')).kill();
      const [{ port, protocol }] = (await get(partOf('sparse', 'Service'))).spec.ports;
      assert.deepEqual([port, protocol], [53, 'UDP']);

      await apply(gateway('sparse', [listener('unknown', 'example.com/unknown', 53)]));
      await programmed('sparse', 'Invalid');
      const pod = await startPodOf('sparse');
      assert.equal(pod.network.inside('ss', '--no-header', '--listening', '--udp'), '');
      await pod.kill();
    });

    it('are made once a quota no longer refuses them', async () => {
      await apply(namespaceObject('frugal'));
      const none = { services: '0' };
      const metadata = { namespace: 'frugal', name: 'none' };
      const quota = await apply({ apiVersion: 'v1', kind: 'ResourceQuota', metadata, spec: { hard: none } });
      await mergePatch(`${pathOf(quota)}/status`, { status: { hard: none, used: none } });
      const trial = { metadata: { name: 'trial' }, spec: { ports: [{ port: 80 }] } };
      const dryRun = () => call('POST', '/api/v1/namespaces/frugal/services?dryRun=All', trial);
      await eventually(() => assert.rejects(dryRun(), /exceeded quota/));

      await apply(gateway('frugal/edge', [HTTP]));
      await programmed('frugal/edge', 'NoResources', /refuses the Service .*exceeded quota.*namespace's quotas/);
      await isGone(partOf('edge', 'Deployment', 'frugal'));
      await remove(quota);
      await programmed('frugal/edge', 'AddressNotAssigned');
    });

    it('are made once the API server finds them valid', async () => {
      const labelled = (team: string) => gateway('labelled', [HTTP], { infrastructure: { labels: { team } } });
      await apply(labelled('two words'));
      await programmed('labelled', 'NoResources', /refuses the Secret .*two words.*spec\.infrastructure/);
      await apply(labelled('one-word'));
      await programmed('labelled', 'AddressNotAssigned');
    });

    it('are repaired more slowly while something keeps changing them', async () => {
      const account = partOf('contested', 'ServiceAccount');
      async function deleteAndAwaitRepair(): Promise<void> {
        await remove(account);
        await eventually(() => get(account));
      }
      await apply(gateway('contested', [HTTP]));
      await programmed('contested', 'AddressNotAssigned');
      // Three writes are free, and the first of them has made the objects.
      const began = performance.now();
      for (let repair = 1; repair <= 3; repair++) await deleteAndAwaitRepair();
      assert.ok(performance.now() - began >= SHORTEST_SLOWED_REPAIR_MS, 'no repair had to wait');
      assert.match(controller.containers.controller.stderr(), /default\/contested\. Repairs will be slower/);
    });
  });

  it('come with a RoutePolicy that gets its status and Events, from the CRD and the rights of the chart', async () => {
    const spec = { targetRefs: [policyTarget('edge')], basicAuth: { secretRef: { name: 'absent' } } };
    const policy = policyObject('staff', spec);
    const printed = async () => (await run('kubectl', 'get', 'routepolicy', 'staff')).stdout;
    await apply(policy);
    await eventually(async () => assert.match(await printed(), /staff +False +Invalid +edge/));
    await eventually(async () =>
      assert.match((await eventsOf('default', 'staff', policy.kind)).join(), /default\/absent/),
    );
    await apply({ ...policy, spec: { targetRefs: spec.targetRefs } });
    await eventually(async () => assert.match(await printed(), /staff +True +Accepted +edge/));
    await apply({ ...policy, spec: { responseRate: '1Mi' } });
    await eventually(async () => assert.deepEqual((await get(policy)).status, { ancestors: [] }));
  });

  it('are left as they are by a new controller, but for those of a Gateway that is no longer ours', async () => {
    const all = () => Promise.all([gateway('edge', []), ...USUAL_KINDS.map((kind) => partOf('edge', kind))].map(get));
    await programmed('edge', 'Programmed');
    const before = await all();
    await controller.terminate();
    assertCleanLog(controller.containers.controller);
    await apply(gatewayClass('theirs', 'example.com/other'));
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

  it('are deleted once the Gateway is the shared one', async () => {
    await apply(gateway('moved', [HTTP]));
    await eventually(() => get(partOf('moved', 'Deployment')));
    await controller.terminate();
    const workload = await release.object('Deployment', 'control-plane');
    podOf(workload).containers[0].args.push('--shared-gateway=default/moved');
    controller = await new WorkloadPod(workload).start();
    for (const kind of USUAL_KINDS) await isGone(partOf('moved', kind));
    await programmed('moved', 'Programmed');
  });

  it("are neither made nor deleted by a controller without a template, as the Gateway's status says", async () => {
    await controller.terminate();
    const workload = await release.object('Deployment', 'control-plane');
    const [container] = podOf(workload).containers;
    container.args = container.args.filter((arg) => !arg.startsWith('--gateway-template='));
    await apply(gateway('late', [HTTP]));
    await new WorkloadPod(workload).start();
    await programmed('late', 'NoResources', /no --gateway-template.*gatewayAPI\.enabled=true/);
    await assert.rejects(get(partOf('late', 'Deployment')), /not found/);
    await get(deployment);
  });
});
