import assert from 'node:assert/strict';
import { test } from 'node:test';
import { dated } from '../../rig/certificates.ts';
import {
  backendRef,
  filter,
  gateway,
  listener,
  PASSING_THROUGH,
  parentRef,
  prefix,
  routeObject,
  ruleTo,
  terminating,
} from '../../rig/gateway-objects.ts';
import { GatewayWorld } from '../gateway/fixture.ts';
import { rowsOf, view } from './fixture.ts';

const [sound, expired] = [await dated(['*.shop.test'], -1, 90), await dated(['old.test'], -9, -2)];
const https = (name: string, hostname: string, secret: string) =>
  listener(name, 'HTTPS', 443, { hostname, ...terminating(secret) });
const keyed = {
  matches: [prefix('/api', { headers: [{ type: 'Exact', name: 'x-key', value: 'hush-1' }] })],
  filters: [filter('RequestHeaderModifier', { set: [{ name: 'authorization', value: 'hush-2' }] })],
  backendRefs: [backendRef('app')],
};

const world = new GatewayWorld();
world
  .secret('default/sound', { 'tls.crt': sound.cert, 'tls.key': sound.key })
  .secret('other/sound', { 'tls.crt': sound.cert, 'tls.key': sound.key })
  .secret('default/expired', { 'tls.crt': expired.cert, 'tls.key': expired.key })
  .ingress({ name: 'shop', host: 'www.shop.test' });
for (const object of [
  gateway('edge', [
    listener('web', 'HTTP', 80),
    https('shop', '*.shop.test', 'sound'),
    https('old', 'old.test', 'expired'),
    https('bare', 'bare.test', 'absent'),
    https('thief', 'thief.test', 'other/sound'),
    listener('vault', 'TLS', 443, { hostname: 'vault.test', ...PASSING_THROUGH }),
    listener('db', 'TCP', 5432),
  ]),
  gateway('inner', [listener('web', 'HTTP', 80)]),
  routeObject('HTTPRoute', 'shop', {
    parents: [parentRef('edge'), parentRef('inner')],
    hostnames: ['*.shop.test'],
    rules: [keyed, ruleTo('gone', '/old')],
  }),
  routeObject('TLSRoute', 'vault', {
    parents: 'edge',
    hostnames: ['vault.test'],
    rules: [{ backendRefs: [backendRef('app')] }],
  }),
  routeObject('TCPRoute', 'db', {
    parents: 'edge',
    rules: [{ backendRefs: [backendRef('app', { weight: 3 }), backendRef('gone')] }],
  }),
]) {
  world.apply(object);
}

async function found(q: string): Promise<string[]> {
  const rows = await rowsOf(world, 'routes', q);
  return rows.map((row) => [row.gateway, row.port, row.host, row.match?.path ?? row.stream].filter(Boolean).join(' '));
}

test("a route's rows name its Gateway, port and object", async () => {
  assert.deepEqual(await found('httproute:default/shop gateway:default/edge'), [
    'default/edge 80 *.shop.test /api',
    'default/edge 80 *.shop.test /old',
    'default/edge 443 *.shop.test /api',
    'default/edge 443 *.shop.test /old',
  ]);
  const [row] = await rowsOf(world, 'routes', 'https://a.b.shop.test/api');
  assert.deepEqual(
    [row.rule.object, row.certificate, row.features, row.problems],
    ['HTTPRoute default/shop', 'valid', ['request headers'], 1],
  );
  assert.deepEqual(await found('ingress:default/shop'), ['www.shop.test /']);
});

test('a search for a URL finds what may take it on that port, down to the 404', async () => {
  assert.deepEqual(await found('https://a.shop.test/api gateway'), [
    'default/edge 443 *.shop.test /api',
    'default/edge 443 *.shop.test /',
  ]);
  assert.deepEqual(await found('https://vault.test/ gateway'), ['default/edge 443 vault.test TLS']);
});

test('a stream shows its route, and the share that is refused', async () => {
  const [row] = await rowsOf(world, 'routes', 'tcproute:default/db');
  assert.deepEqual([row.port, row.backends[0].percent, row.refusedPercent, row.problems], [5432, 75, 25, 1]);
});

test("listeners' Secrets are among the certificates, and one without a grant shows nothing of its contents", async () => {
  const rows = await rowsOf(world, 'certificates', 'default/edge');
  assert.deepEqual(
    rows.map(({ secret, condition, hosts, names }) => [secret, condition, ...hosts, ...names]),
    [
      ['default/expired', 'expired', 'old.test', 'old.test'],
      ['default/absent', 'missing', 'bare.test'],
      ['other/sound', 'unusable', 'thief.test'],
      ['default/sound', 'valid', '*.shop.test', '*.shop.test'],
    ],
  );
  const problems = await rowsOf(world, 'problems', 'gateway:default/edge');
  assert.ok(problems.some(({ reason }) => reason === 'ExpiredCertificate'));
});

test('the totals count Gateways and routes, and the explain box chooses among the former', async () => {
  const { gateways, gatewayNames, routes, ingresses } = await view(world, 'totals');
  assert.deepEqual([gateways, gatewayNames, routes, ingresses], [2, ['default/edge', 'default/inner'], 3, 1]);
  const url = 'http://a.shop.test/old';
  await assert.rejects(view(world, 'explain', { url }), /could all take this request/);
  const sections = await view(world, 'explain', { url, gateway: 'default/inner' });
  assert.deepEqual(sections[1], { title: 'Gateway', lines: ['default/inner'] });
});

test("no header's value is shown, or can be searched for", async () => {
  assert.doesNotMatch(JSON.stringify(await rowsOf(world, 'routes')), /hush/);
  assert.deepEqual(await found('hush'), []);
});
