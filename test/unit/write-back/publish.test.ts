import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Graph } from '../../../src/incremental/graph.ts';
import { ONLY } from '../../../src/incremental/reader.ts';
import { createObjects } from '../../../src/objects/objects.ts';
import type { Service } from '../../../src/objects/types.ts';
import { publishedAddresses } from '../../../src/write-back/publish.ts';

function published(service?: Omit<Service, 'ports'>, statusAddresses?: string[]) {
  const graph = new Graph();
  const objects = createObjects(graph);
  const addresses = publishedAddresses(graph, objects, { statusAddresses, service: 'ns/front' });
  objects.services.set('ns/front', service && { ...service, ports: [] });
  graph.settle();
  return addresses.get(ONLY);
}

const clusterIP = '10.96.0.5';
const externalIPs = ['192.0.2.2'];

test('given addresses win, sorted and spelt as the API demands', () => {
  const given = ['LB.example.', ' 192.0.2.1', '', '192.0.2.1'];
  assert.deepEqual(published({ type: 'ClusterIP', clusterIP }, given), ['192.0.2.1', 'lb.example']);
});

test('each type of Service gives its own addresses', () => {
  const loadBalancer = { type: 'LoadBalancer', clusterIP, externalIPs, loadBalancerAddresses: ['lb.example'] };
  assert.deepEqual(published(loadBalancer), ['192.0.2.2', 'lb.example']);
  assert.deepEqual(published({ type: 'NodePort', clusterIP, externalIPs }), externalIPs);
  assert.deepEqual(published({ type: 'NodePort', clusterIP }), [clusterIP]);
  assert.deepEqual(published({ type: 'ClusterIP', clusterIP, externalIPs }), [clusterIP]);
  assert.deepEqual(published({ type: 'ExternalName', externalName: 'a.example' }), ['a.example']);
});

test('a missing, headless or pending Service gives none', () => {
  assert.deepEqual(published(), []);
  assert.deepEqual(published({ type: 'ClusterIP' }), []);
  assert.deepEqual(published({ type: 'LoadBalancer', clusterIP }), []);
});
