import assert from 'node:assert/strict';
import { it } from 'node:test';
import { filter, gateway, listener, parentRef, prefix, routeObject, ruleTo } from '../../rig/gateway-objects.ts';
import { GatewayWorld } from './fixture.ts';

const many = <T>(length: number, make: (at: number) => T): T[] => Array.from({ length }, (_, at) => make(at));
const longHeaders = filter('RequestHeaderModifier', {
  set: many(16, (at) => ({ name: `x-${at}`, value: 'x'.repeat(4096) })),
});
const heavyRule = ruleTo('app', '/', { matches: many(64, (at) => prefix(`/heavy-${at}`)), filters: [longHeaders] });

it("a route's weight is shared among its parents, and those beyond it say so", () => {
  const world = new GatewayWorld().apply(
    ...many(3, (at) => gateway(`edge-${at}`, [listener('web', 'HTTP', 80)])),
    routeObject('HTTPRoute', 'heavy', {
      parents: many(3, (at) => parentRef(`edge-${at}`)),
      hostnames: many(8, (at) => `host-${at}.test`),
      rules: [heavyRule],
    }),
  );
  const accepted = world.routeConditions('default/heavy').map(([first]) => first);
  assert.deepEqual(accepted, ['Accepted', '!Accepted:UnsupportedValue', '!Accepted:UnsupportedValue']);
  assert.deepEqual(world.backendsOf('default/edge-1'), []);
});

it('a heavy route without hostnames is copied into a few hosts, but not into many, and a light one still is', () => {
  const world = new GatewayWorld().apply(
    gateway('edge', [listener('web', 'HTTP', 80)]),
    routeObject('HTTPRoute', 'heavy', { parents: 'edge', rules: [heavyRule] }),
    routeObject('HTTPRoute', 'light', { parents: 'edge', rules: [ruleTo('app', '/light')] }),
  );
  const own = (at: number) =>
    routeObject('HTTPRoute', `own-${at}`, {
      parents: 'edge',
      hostnames: [`${at}.test`],
      rules: [ruleTo('app', '/own')],
    });
  const routesOn = (name: string) => {
    const { routes } = [...world.model.hosts.values()].find((host) => host.fleet !== 'main' && host.name === name);
    return [...new Set(routes.flatMap(({ origin }) => origin?.object.key.split('/')[1] ?? []))].sort();
  };
  const told = () => world.model.problems.get('HTTPRoute default/heavy')?.map(({ reason }) => reason);

  world.apply(...many(4, own));
  assert.deepEqual([routesOn('0.test'), told()], [['heavy', 'light', 'own-0'], undefined]);
  world.apply(...many(100, own));
  assert.deepEqual([routesOn('0.test'), told()], [['light', 'own-0'], ['TooLarge']]);
  assert.deepEqual(routesOn('_'), ['heavy', 'light']);
});
