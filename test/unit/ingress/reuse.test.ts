// On a host with many paths, those that a change has not touched keep their routes.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { guardSecrets } from '../../integration/guards/objects.ts';
import { selfSigned } from '../../rig/certificates.ts';
import { tlsSecretObject } from '../../rig/objects.ts';
import { World } from './fixture.ts';

const BASIC = { 'auth-type': 'basic', 'auth-secret': 'users' };
const KINDS = [
  {},
  BASIC,
  { 'proxy-read-timeout': 'soon' },
  { 'allowlist-source-range': 'here' },
  { affinity: 'cookie' },
];

function crowded(): World {
  const world = new World().service('app').service('next');
  for (let at = 0; at < 60; at++) world.ingress({ name: `p${at}`, paths: [`/p${at}`], annotations: KINDS[at % 5] });
  return world;
}

const put =
  (name: string, path: string, annotations: object, more = {}) =>
  (world: World) =>
    world.ingress({ name, paths: [path], annotations, ...more });

const CHANGES: Record<string, (world: World) => unknown> = {
  'a path': put('new', '/new', {}),
  'a missing Secret': (world) => world.apply(...guardSecrets()),
  'a setting': (world) => world.settings({ 'proxy-body-size': '3m', 'hide-headers': 'x-a' }),
  TLS: (world) =>
    put('tls', '/tls', {}, { tls: 'a' })(world.apply(tlsSecretObject('default', 'a', selfSigned(['a.test'])))),
  'a canary': put('canary', '/p0', { canary: true, 'canary-weight': 5 }, { service: 'next' }),
  'a rewrite to another path': put('jump', '/jump', { 'configuration-snippet': 'rewrite ^ /p5 last;' }),
  'that other path': put('p5', '/p5', BASIC),
  'a Service': (world) => world.service('app', []),
  "the host's snippet": put('server', '/server', { 'server-snippet': 'add_header X-B b;' }),
  'client certificates': put('staff', '/staff', { 'auth-tls-secret': 'default/staff' }),
  regexes: put('regex', '/r.*', { 'use-regex': true }),
};

function outcomeIn(world: World) {
  const problems = world.problems().map((problem) => JSON.stringify(problem));
  return { routes: world.host().routes, problems: problems.sort() };
}

it('after each kind of change, routes and problems are those of a fresh build', () => {
  const world = crowded();
  const made: ((world: World) => unknown)[] = [];
  for (const [name, change] of Object.entries(CHANGES)) {
    const before = world.host();
    change(world);
    made.push(change);
    const fresh = crowded();
    for (const again of made) again(fresh);
    assert.deepEqual(outcomeIn(world), outcomeIn(fresh), name);
    assert.notDeepEqual(world.host(), before, name);
  }
});

it('an untouched path keeps the very same route', () => {
  const world = crowded();
  const routeOf = () => world.host().routes.find(({ written }) => written?.path === '/p0');
  const before = routeOf();
  CHANGES['a path'](world);
  assert.equal(routeOf(), before);
});
