import assert from 'node:assert/strict';
import { test } from 'node:test';
import { routePolicyStatusKind } from '../../../src/write-back/gateway-statuses.ts';
import { CONTROLLER_NAME, gateway, listener, listenerSet, routeObject, ruleTo } from '../../rig/gateway-objects.ts';
import { ingressObject } from '../../rig/objects.ts';
import { annotatedWith, namingPolicies, policyObject, policyTarget } from '../../rig/route-policies.ts';
import { GatewayWorld, spellConditions } from '../gateway/fixture.ts';

const KEY = 'default/office';
const WEB = listener('web', 'HTTP', 80);
const edge = gateway('edge', [WEB], { allowedListeners: { namespaces: { from: 'Same' } } });
const office = (more = {}) => policyObject('office', { addresses: { allow: ['10.0.0.0/8'] }, ...more });
const route = (name: string, path = '/', kind = 'HTTPRoute') =>
  routeObject(kind, name, { parents: 'edge', rules: [ruleTo('app', path, namingPolicies('office'))] });

function ancestorsIn(world: GatewayWorld) {
  world.graph.settle();
  return world.translation.policyVerdicts.get(KEY)?.ancestors ?? [];
}

const spell = ({ ancestorRef: { kind, name, sectionName }, conditions }) =>
  [kind, name, sectionName, ...spellConditions(conditions)].filter(Boolean).join(' ');

function merged(world: GatewayWorld, held: object, now = '2030-01-01T00:00:00Z') {
  const { policyVerdicts } = world.translation;
  world.graph.settle();
  return routePolicyStatusKind(world.objects, policyVerdicts, CONTROLLER_NAME).merge(held, policyVerdicts.get(KEY), {
    now,
  });
}

test("a policy's status names this controller's targets, and then the routes and Ingresses that name it", () => {
  const targetRefs = [
    policyTarget('extra', { kind: 'ListenerSet' }),
    policyTarget('edge', { sectionName: 'wbe' }),
    policyTarget('edge', { sectionName: 'web' }),
    policyTarget('edge', { sectionName: 'web' }),
    policyTarget('theirs'),
    policyTarget('absent'),
  ];
  const world = new GatewayWorld().apply(
    edge,
    gateway('theirs', [WEB], { gatewayClassName: 'other' }),
    listenerSet('extra', 'edge', [listener('more', 'HTTP', 8080)]),
    annotatedWith(ingressObject({ name: 'old', host: 'old.test', service: 'app' }), 'office'),
    routeObject('GRPCRoute', 'cart', { parents: 'edge', rules: [namingPolicies('office')] }),
    route('shop'),
    office({ targetRefs }),
  );
  assert.deepEqual(ancestorsIn(world).map(spell), [
    'Gateway edge wbe !Accepted:TargetNotFound',
    'Gateway edge web Accepted',
    'ListenerSet extra Accepted',
    'HTTPRoute shop Accepted',
    'GRPCRoute cart Accepted',
    'Ingress old Accepted',
  ]);
  const [problem, ...others] = world.model.problems.get(`RoutePolicy ${KEY}`);
  assert.deepEqual([problem.field, problem.fix, others], ['spec.targetRefs[1].sectionName', 'Did you mean web?', []]);
});

test('a broken policy is not accepted, and says why', () => {
  const world = new GatewayWorld().apply(edge, route('shop'), office({ basicAuth: { secretRef: { name: 'users' } } }));
  assert.deepEqual(ancestorsIn(world).map(spell), ['HTTPRoute shop !Accepted:Invalid']);
  assert.match(ancestorsIn(world)[0].conditions[0].message, /^spec\.basicAuth\.secretRef: .*default\/users/);
  world.apply(office({ basicAuth: { secretRef: { name: 'users', namespace: 'auth' } } }));
  assert.deepEqual(ancestorsIn(world).map(spell), ['HTTPRoute shop !Accepted:RefNotPermitted']);
});

test('a status holds 16 entries, Gateways first, and does not change with the routes beyond them', () => {
  const routes = Array.from({ length: 20 }, (_, at) => route(`r${10 + at}`));
  const world = new GatewayWorld().apply(edge, office(), ...routes.slice(0, 16));
  const full = merged(world, {});
  assert.equal(full.ancestors[0].conditions[0].message, '');

  world.apply(office({ targetRefs: [policyTarget('edge')] }));
  const held = merged(world, full, '2031-01-01T00:00:00Z');
  const [first, second] = held.ancestors;
  assert.deepEqual([held.ancestors.length, spell(first)], [16, 'Gateway edge Accepted']);
  assert.match(first.conditions[0].message, /more objects than its status can hold/);
  assert.equal(second.conditions[0].lastTransitionTime, '2030-01-01T00:00:00Z');

  const verdict = world.translation.policyVerdicts.get(KEY);
  world.apply(...routes, route('r10', '/moved'));
  assert.deepEqual(merged(world, held, '2032-01-01T00:00:00Z'), held);
  assert.equal(world.translation.policyVerdicts.get(KEY), verdict);
});

test("other controllers' entries keep their places, and count against the limit", () => {
  const world = new GatewayWorld().apply(edge, office(), route('a'), route('b'));
  const [ours] = merged(world, {}).ancestors;
  const theirs = { ...ours, controllerName: 'example.test/other' };
  const ownersIn = ({ ancestors }) => ancestors.map((entry) => (entry === theirs ? 'theirs' : entry.ancestorRef.name));
  assert.deepEqual(ownersIn(merged(world, { ancestors: [ours, theirs] })), ['a', 'theirs', 'b']);
  const crowd = Array(15).fill(theirs);
  assert.deepEqual(ownersIn(merged(world, { ancestors: crowd })), [...crowd.map(() => 'theirs'), 'a']);
  world.remove(route('a')).remove(route('b'));
  assert.deepEqual(ownersIn(merged(world, { ancestors: [ours, theirs] })), ['theirs']);
  assert.deepEqual(merged(world, {}), {});
});
