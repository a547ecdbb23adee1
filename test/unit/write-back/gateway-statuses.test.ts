import assert from 'node:assert/strict';
import { it } from 'node:test';
import { gatewayStatusKinds } from '../../../src/write-back/gateway-statuses.ts';
import { CONTROLLER_NAME, gateway, gatewayClass, parentRef } from '../../rig/gateway-objects.ts';
import { GatewayWorld } from '../gateway/fixture.ts';

const world = new GatewayWorld();
const kinds = gatewayStatusKinds(world.objects, world.wanted, CONTROLLER_NAME);
const [THEN, NOW] = ['2026-01-01T00:00:00Z', '2026-02-01T00:00:00Z'];

function merged(name: string, held: object, wanted?: object) {
  const context = { now: NOW.replace('Z', '.123Z'), wasOurs: true };
  return kinds.find(({ kind }) => kind.kind === name).merge(held, wanted, context);
}

const condition = (type: string, status: string, lastTransitionTime?: string) => ({
  type,
  status,
  reason: type,
  message: '',
  lastTransitionTime,
});

it("a Gateway keeps others' conditions in their places, and a time changes only with its status", () => {
  const foreign = condition('example.com/Audited', 'True', THEN);
  const held = [
    condition('Accepted', 'True', THEN),
    foreign,
    condition('Programmed', 'False', THEN),
    condition('InsecureFrontendValidationMode', 'True', THEN),
  ];
  const wanted = ['ResolvedRefs', 'Programmed', 'Accepted'].map((type) => condition(type, 'True'));
  assert.deepEqual(merged('Gateway', { conditions: held }, { conditions: wanted }).conditions, [
    held[0],
    foreign,
    condition('Programmed', 'True', NOW),
    condition('ResolvedRefs', 'True', NOW),
  ]);
});

it("a route keeps other controllers' entries, and loses ours when its parent goes", () => {
  const entry = (controllerName: string) => ({
    parentRef: parentRef('edge'),
    controllerName,
    conditions: [condition('Accepted', 'True', THEN)],
  });
  const held = { parents: [entry('example.com/other'), entry(CONTROLLER_NAME)] };
  const wanted = { parents: [{ ...entry(CONTROLLER_NAME), conditions: [condition('Accepted', 'True')] }] };
  assert.deepEqual(merged('HTTPRoute', held, wanted), held);
  assert.deepEqual(merged('HTTPRoute', held), { parents: [held.parents[0]] });
  assert.deepEqual(merged('HTTPRoute', {}), {});
});

it("a Gateway whose class is deleted is no longer called programmed, and one of another's class is left alone", () => {
  const held = { conditions: [condition('Programmed', 'True', THEN)], listeners: [{ name: 'web', conditions: [] }] };
  const { merge } = kinds.find(({ kind }) => kind.kind === 'Gateway');
  const mergedWithClass = (gatewayClassName: string) => {
    world.apply(gatewayClass('theirs', 'other.test/gateway'), gateway('edge', [], { gatewayClassName })).graph.settle();
    return merge(held, undefined, { key: 'default/edge', now: NOW, wasOurs: true });
  };
  assert.equal(mergedWithClass('theirs'), held);
  const { conditions, listeners } = mergedWithClass('deleted');
  assert.deepEqual([conditions.map(({ status }) => status), listeners], [['Unknown', 'Unknown'], []]);
});
