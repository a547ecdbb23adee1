import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { RouteRow } from '../../../src/web/route-rows.ts';
import { annotated, World } from '../ingress/fixture.ts';
import { rowsOf } from './fixture.ts';

function spell({ host = 'any', match, cases }: RouteRow): string {
  const results = cases.map(({ status, backends }) => status ?? backends?.map(({ name }) => name).join('+'));
  return `${host} ${match.path} ${match.kind} → ${results.join(', ')}`;
}

const spelt = async (world: World, q = '') => (await rowsOf(world, 'routes', q)).map(spell);

test("a row has its route's own path", async () => {
  assert.deepEqual(await spelt(annotated({ 'app-root': '/pre/' }, { paths: ['/pre/'] })), [
    'a.test / exact → 302',
    'a.test /pre exact → 301',
    'a.test /pre/ prefix → default/app:80',
  ]);
  const locations = 'location = /a { return 204; } location /b { return 404; } location ~ \\.git$ { deny all; }';
  assert.deepEqual(await spelt(annotated({ 'server-snippet': locations })), [
    'a.test /a exact → 204',
    'a.test \\.git$ regex → 403',
    'a.test /b starts-with → 404',
    'a.test / prefix → default/app:80',
  ]);
});

test('a regex is shown as it was written, however Envoy is told it', async () => {
  const world = annotated({ 'server-snippet': 'location ~ /\\.(?!well-known).* { deny all; }' });
  assert.equal((await spelt(world))[0], 'a.test /\\.(?!well-known).* regex → 403');
});

test('the cases of a canary are not repeated for the origins of CORS', async () => {
  const annotations = { canary: true, 'canary-by-header': 'x-next' };
  const world = annotated({ 'enable-cors': true, 'cors-allow-origin': 'https://b.test' })
    .service('next')
    .ingress({ name: 'next', service: 'next', annotations });
  assert.deepEqual(await spelt(world), ['a.test / prefix → 204, default/next:80, default/app:80, default/app:80']);
});

test('a regex that is closed by its prefix shows that prefix', async () => {
  const paths = [{ path: '/x/(a+)\\1(?R)', type: 'ImplementationSpecific' }];
  const world = annotated({ 'use-regex': true, 'allowlist-source-range': '10.0.0.0/8' }, { paths });
  assert.deepEqual(await spelt(world), ['a.test ^/x/ regex → 503']);
});

test("a snippet's secret path is neither shown nor found", async () => {
  const world = annotated({ 'server-snippet': 'location /k/a1b2c3d4e5f6a7b8c9d0e1f2 { return 204; }' });
  assert.doesNotMatch(JSON.stringify(await rowsOf(world, 'routes')), /a1b2/);
  assert.deepEqual(await spelt(world, 'a1b2'), []);
});

test('a search takes a URL, a host, a status, a cause or one Ingress, and puts the best first', async () => {
  const world = new World()
    .service('app')
    .service('idle', [])
    .ingress({ name: 'app-1', host: 'shop.test', paths: ['/', '/api', '/api/v2'] })
    .ingress({ name: 'app-10', host: 'a.shop.test', annotations: { 'server-alias': '*.deep.test' } })
    .ingress({ name: 'next', host: 'shop.test', paths: ['/api'], service: 'idle', annotations: { canary: true } })
    .ingress({ name: 'wild', host: '*.shop.test', service: 'idle' })
    .ingress({ name: 'shut', host: 'x503.test', annotations: { 'allowlist-source-range': 'office' } })
    .ingress({ name: 'open', host: 'a503.test' });
  const found = async (q: string) => (await spelt(world, q)).map((row) => row.split(' ', 2).join(''));
  const searches = {
    'shop.test': ['shop.test/api/v2', 'shop.test/api', 'shop.test/', '*.shop.test/', 'a.shop.test/'],
    'HTTPS://Shop.test:8443/api/cart?id=1#top': ['shop.test/api'],
    'shop.test/x/../api/v2/': ['shop.test/api/v2'],
    'b.shop.test': ['*.shop.test/'],
    'http://b.shop.test/any': ['*.shop.test/'],
    'b.c.deep.test': ['any/'],
    'b.c.shop.test': [],
    '503': ['*.shop.test/', 'x503.test/', 'a503.test/'],
    closed: ['x503.test/'],
    'default/next': ['shop.test/api'],
    'ingress:default/next': ['shop.test/api'],
    'ingress:default/app-1 v2': ['shop.test/api/v2'],
    'ingress:default/app': [],
    'http://%': [],
  };
  for (const [q, expected] of Object.entries(searches)) assert.deepEqual(await found(q), expected, q);
  assert.deepEqual(await spelt(world, 'http://unknown.test/x'), ['any / prefix → 404']);
  assert.equal((await rowsOf(world, 'problems', 'https://x503.test/a'))[0]?.object, 'Ingress default/shut');
});
