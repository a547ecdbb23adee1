import assert from 'node:assert/strict';
import { it } from 'node:test';
import { servedFleets } from '../../../src/controller/served-fleets.ts';
import { gateway, listener } from '../../rig/gateway-objects.ts';
import { GatewayWorld } from './fixture.ts';

it("a Gateway's Envoys wait while one of its kinds is forbidden, but not while one is not installed", () => {
  const world = new GatewayWorld();
  const served = servedFleets(world.graph, world.objects, world.translation.model.fleets);
  world.apply(gateway('edge', [listener('web', 'HTTP', 80)]));
  const servedIf = (reason) => {
    world.objects.unlisted.set('backendTlsPolicies', reason);
    world.graph.settle();
    return [...served.entries()].map(([id]) => id).sort();
  };
  assert.deepEqual(servedIf('not installed'), ['default/edge', 'main']);
  assert.deepEqual(servedIf('forbidden'), ['main']);
  assert.deepEqual(servedIf(undefined), ['default/edge', 'main']);
});
