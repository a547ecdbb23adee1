import assert from 'node:assert/strict';
import { it } from 'node:test';
import { readParameters } from '../../../src/gateway/parameters.ts';
import { Graph } from '../../../src/incremental/graph.ts';
import { settledReader } from '../../../src/incremental/reader.ts';
import { createObjects } from '../../../src/objects/objects.ts';

function readFrom(data: Record<string, string>, reference = {}) {
  const graph = new Graph();
  const objects = createObjects(graph);
  objects.configMaps.set('shop/pods', { data });
  graph.settle();
  const whole = { group: '', kind: 'ConfigMap', namespace: 'shop', name: 'pods', ...reference };
  return readParameters(settledReader, objects, whole, 'spec.parametersRef');
}

it('each value is YAML', () => {
  assert.deepEqual(readFrom({ replicas: '3', resources: 'limits: {cpu: 2, memory: 1Gi}', serviceType: 'NodePort' }), {
    parameters: { replicas: 3, resources: { limits: { cpu: '2', memory: '1Gi' } }, serviceType: 'NodePort' },
  });
});

it('a fault names the key', () => {
  const term = '{topologyKey: zone, namespaces: [other]}';
  const cases: [Record<string, string>, RegExp, object?][] = [
    [{ image: 'mine' }, /unknown key image.*Use only replicas, /],
    [{ replicas: '101' }, /invalid replicas: .*100/],
    [{ replicas: '' }, /replicas/],
    [{ serviceType: 'ExternalName' }, /invalid serviceType: .*LoadBalancer/],
    [{ resources: 'limits: {memory: lots}' }, /resources\.limits\.memory: .*256Mi/],
    [{ resources: 'limits: {example.test/device: 1}' }, /resources\.limits: .*device/],
    [{ autoscaling: '{minReplicas: 3, maxReplicas: 2}' }, /autoscaling: minReplicas is above/],
    [{ affinity: `podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [${term}]}` }, /namespaces/],
    [{ tolerations: '[&one {key: a}, *one]' }, /tolerations that cannot be read/],
    [{ nodeSelector: 'a'.repeat(9000) }, /too long a nodeSelector/],
    [{}, /shop\/absent is missing/, { name: 'absent' }],
    [{}, /Name a ConfigMap/, { kind: 'Secret' }],
  ];
  for (const [data, expected, reference] of cases) {
    const { fault } = readFrom(data, reference);
    assert.equal(fault?.reason, 'InvalidParameters', String(expected));
    assert.match(`${fault.message} ${fault.fix}`, expected);
  }
});
