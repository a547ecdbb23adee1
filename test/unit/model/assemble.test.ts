import assert from 'node:assert/strict';
import { it } from 'node:test';
import { Graph } from '../../../src/incremental/graph.ts';
import { assembleModel } from '../../../src/model/assemble.ts';
import { MAIN_FLEET } from '../../../src/model/fleet.ts';
import { answer, plainFleet, route, testProducer } from '../../rig/producer.ts';

function twoProducers() {
  const graph = new Graph();
  const keyPairs = { shop: { cert: 'CHAIN', key: 'KEY' } };
  const [first, second] = [testProducer(graph, keyPairs), testProducer(graph, keyPairs)];
  return {
    graph,
    first: first.input,
    second: second.input,
    model: assembleModel(graph, () => [], first.producer, second.producer),
  };
}

it('the earlier producer has a host that both give, and the later one takes over in the batch in which it lets go', () => {
  const { graph, first, second, model } = twoProducers();
  const giving = (status: number) => ({
    hosts: [{ fleet: MAIN_FLEET, table: '', name: 'a.test', routes: [route(answer(status))] }],
  });
  const seen: unknown[] = [];
  model.hosts.onChange((_, host) => seen.push(host?.routes[0].action.status));
  second.set('', giving(202));
  first.set('', giving(201));
  graph.settle();
  first.set('', undefined);
  graph.settle();
  assert.deepEqual(seen, [201, 202]);
});

it("one producer cannot name another's certificate", () => {
  const { graph, first, second } = twoProducers();
  const presenting = (fleet: string) => ({
    fleets: [plainFleet(fleet)],
    serverNames: [{ fleet, port: 'https', name: 'a.test', handshake: { kind: 'terminate', certificate: 'shop' } }],
  });
  first.set('', presenting(MAIN_FLEET));
  second.set('', presenting('team/web'));
  assert.throws(() => graph.settle(), /Two producers name a certificate shop/);
});
