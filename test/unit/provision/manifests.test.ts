import assert from 'node:assert/strict';
import { it } from 'node:test';
import { patchTowards, withAppliedRecord } from '../../../src/provision/difference.ts';
import { gatewayOfProvisioned, provisionedName } from '../../../src/provision/ownership.ts';
import { provisioningReport } from '../../../src/provision/state.ts';
import { manifestsWith, TEMPLATE, wantedWith } from './fixture.ts';

const AUTOSCALING = { minReplicas: 2, maxReplicas: 5 };

it('names suit a Service, and differ for all Gateways and installations', () => {
  const long = 'a'.repeat(252);
  const gateways = ['a.b', 'a-b', '1st', 'gateway-1st', `${long}a`, `${long}b`];
  const names = ['one', 'two'].flatMap((release) => gateways.map((name) => provisionedName(release, `shop/${name}`)));
  assert.equal(new Set(names).size, names.length);
  for (const name of names) assert.match(name, /^[a-z][-a-z\d]{0,45}[a-z\d]$/);
});

it('an object leads back to its Gateway, but not a copy of it, nor for another installation', () => {
  const name = 'a'.repeat(253);
  const { metadata } = manifestsWith({ name }).service;
  assert.equal(metadata.labels['gateway.networking.k8s.io/gateway-name'], undefined);
  assert.equal(gatewayOfProvisioned(TEMPLATE.installation, { metadata }), `shop/${name}`);
  assert.equal(gatewayOfProvisioned(TEMPLATE.installation, { metadata: { ...metadata, name: 'copy' } }), undefined);
  assert.equal(gatewayOfProvisioned('other', { metadata }), undefined);
});

it('listeners and addresses change only the Service', () => {
  const { service, ...rest } = manifestsWith({
    ports: [{ name: 'udp-53', port: 53, protocol: 'UDP' }],
    addresses: ['192.0.2.1'],
  });
  assert.deepEqual({ ...manifestsWith(), service }, { ...rest, service });
  assert.deepEqual(service.spec.ports, [{ name: 'udp-53', port: 53, protocol: 'UDP', targetPort: 53 }]);
  assert.deepEqual([service.spec.loadBalancerIP, service.spec.externalIPs], ['192.0.2.1', undefined]);
});

it("a Gateway's labels and annotations reach everything, but change no selector and grant no privilege", () => {
  const apparmor = 'container.apparmor.security.beta.kubernetes.io/envoy';
  const asked = {
    labels: { team: 'a', 'portico.dev/gateway-id': 'other', 'app.kubernetes.io/component': 'controller' },
    annotations: { note: 'b', [apparmor]: 'unconfined' },
  };
  const { deployment, service, secret, serviceAccount } = manifestsWith(asked);
  const pod = deployment.spec.template;
  for (const { metadata } of [deployment, service, secret, serviceAccount, pod]) {
    assert.deepEqual([metadata.labels.team, metadata.annotations.note], ['a', 'b']);
    assert.deepEqual({ ...metadata.labels, ...service.spec.selector }, metadata.labels);
    assert.equal(metadata.annotations[apparmor], undefined);
  }
  assert.equal(pod.metadata.labels['app.kubernetes.io/component'], 'gateway');
  assert.match(provisioningReport(wantedWith(asked), {}, undefined).problems[0].message, /apparmor.* is not passed on/);
});

it("the Gateway's parameters replace its class's, key by key", () => {
  const ofClass = { autoscaling: AUTOSCALING, resources: { limits: { cpu: '3500m' } } };
  const scaled = manifestsWith({ parameters: [ofClass] });
  assert.equal(scaled.deployment.spec.replicas, undefined);
  assert.equal(scaled.autoscaler.spec.metrics[0].containerResource.name, 'cpu');
  assert.ok(scaled.disruptionBudget);

  const { deployment, autoscaler, disruptionBudget } = manifestsWith({ parameters: [ofClass, { replicas: 1 }] });
  assert.deepEqual([deployment.spec.replicas, autoscaler, disruptionBudget], [1, undefined, undefined]);
  const { containers, topologySpreadConstraints } = deployment.spec.template.spec;
  assert.deepEqual(containers[0].args, ['--concurrency', '4']);
  assert.deepEqual(topologySpreadConstraints[0].labelSelector, deployment.spec.selector);
});

it("a patch removes what was Portico's, and leaves what others added and the number of pods", () => {
  const { deployment } = manifestsWith({ labels: { team: 'a' } });
  const found = JSON.parse(JSON.stringify(withAppliedRecord(deployment)));
  found.metadata.labels.theirs = 'b';
  assert.equal(patchTowards(deployment, found), undefined);

  const next = manifestsWith({ parameters: [{ autoscaling: AUTOSCALING }] }).deployment;
  const { metadata, spec } = JSON.parse(JSON.stringify(patchTowards(next, found)));
  assert.deepEqual([metadata.labels.team, metadata.labels.theirs, spec.replicas], [null, undefined, undefined]);
});

it("a Secret's data is not copied into its annotations", () => {
  const { metadata } = withAppliedRecord({ ...manifestsWith().secret, data: { 'tls.key': 'private' } });
  assert.doesNotMatch(JSON.stringify(metadata), /private/);
});

it('a Gateway is programmed once it has a pod and the address that it asks for', () => {
  const reasonFor = (addresses: string[], ips: string[], status: object = { availableReplicas: 1 }) => {
    const service = {
      spec: { type: 'LoadBalancer' },
      status: { loadBalancer: { ingress: ips.map((ip) => ({ ip })) } },
    };
    const { state } = provisioningReport(wantedWith({ addresses }), { service, deployment: { status } }, undefined);
    return state.pending?.reason;
  };
  assert.equal(reasonFor([], ['192.0.2.1']), undefined);
  assert.equal(reasonFor(['2001:DB8:0::1'], ['2001:db8::1']), undefined);
  assert.equal(reasonFor([], []), 'AddressNotAssigned');
  assert.equal(reasonFor(['192.0.2.1'], []), 'AddressNotUsable');
  assert.equal(reasonFor(['192.0.2.1'], ['192.0.2.2']), 'AddressNotUsable');
  assert.equal(reasonFor(['192.0.2.1', '192.0.2.2'], ['192.0.2.1']), 'AddressNotUsable');
  assert.equal(reasonFor([], ['192.0.2.1'], {}), 'Pending');
  assert.equal(
    reasonFor([], ['192.0.2.1'], { conditions: [{ type: 'ReplicaFailure', status: 'True' }] }),
    'NoResources',
  );
});
