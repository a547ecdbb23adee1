// What backends and the log are told of a client that a trusted proxy names in a header of its own.
import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { startEcho } from '../rig/loopback.ts';
import { until } from '../rig/wait.ts';
import { settings, site, start } from './options/fixture.ts';

const [app, pages] = [await startEcho('app'), await startEcho('pages')];
const portico = await start([
  settings({
    'use-forwarded-headers': 'true',
    'forwarded-for-header': 'CF-Connecting-IP',
    'proxy-real-ip-cidr': '127.0.0.0/8,10.0.0.0/8,fd00::/8',
    'forwarded-host-header': 'X-Edge-Host',
    'log-format-upstream': '$uri $remote_addr',
  }),
  ...app.objects,
  ...pages.objects,
  site('app', 'app', { 'custom-http-errors': 404, 'default-backend': 'pages' }),
  site('inner', 'app', { 'allowlist-source-range': '10.0.0.0/8,127.0.0.0/8' }),
  site('slow', 'app', { 'limit-rpm': 1, 'limit-burst-multiplier': 1, 'limit-allowlist': '10.0.0.0/8,127.0.0.0/8' }),
]);
after(() => portico.stop());

const headers = { 'cf-connecting-ip': '192.0.2.7', 'x-forwarded-for': '192.0.2.9' };

it('the backend gets that header as X-Original-Forwarded-For, and likewise one for the host', async () => {
  const { seen } = await portico.send({ url: 'http://app.test/', headers: { ...headers, 'x-edge-host': 'a.test' } });
  assert.equal(seen.headers['x-original-forwarded-host'], 'a.test');
  assert.equal(seen.headers['x-original-forwarded-for'], '192.0.2.7');
});

it('the line of an error page names the client, and not the proxy', async () => {
  await portico.send({ url: 'http://app.test/lost', headers: { ...headers, 'x-echo-status': 404 } });
  const lines = () => portico.program.stdout().match(/^\/lost .*/gm);
  await until(20_000, () => assert.deepEqual(lines(), Array(2).fill('/lost 192.0.2.7')));
});

it('a list of addresses is read as nginx reads it, however it is written', async () => {
  const clients = {
    '192.0.2.1:4711': '192.0.2.1',
    '192.0.2.1 192.0.2.2,,10.0.0.1 ,': '192.0.2.2',
    '192.0.2.1, unknown, 10.0.0.1': '10.0.0.1',
    'unknown, 192.0.2.1:1, 10.0.0.1:2, 10.0.0.2:3': '192.0.2.1',
    '[2001:DB8:0:0:1::1]:443, fd00::1': '2001:db8::1:0:0:1',
    '::ffff:192.0.2.1, ::ffff:a00:1': '192.0.2.1',
    '192.000.002.001': '192.0.2.1',
    '::': '::',
    '192.0.2.256': '127.0.0.1',
    '1::2::3': '127.0.0.1',
    [`192.0.2.1${', 10.0.0.1'.repeat(40)}`]: '192.0.2.1',
    [`${'192.0.2.9, '.repeat(500)}192.0.2.1`]: '192.0.2.1',
  };
  for (const [list, client] of Object.entries(clients)) {
    const { seen } = await portico.send({ url: 'http://app.test/listed', headers: { 'cf-connecting-ip': list } });
    assert.deepEqual([seen.headers['x-real-ip'], seen.headers['x-forwarded-for']], [client, client], list);
  }
  const logged = () => [...portico.program.stdout().matchAll(/^\/listed (.*)/gm)].map(([, client]) => client).sort();
  await until(20_000, () => assert.deepEqual(logged(), Object.values(clients).sort()));
});

it('guards and rate limits go by that client', async () => {
  const statusOf = async (host: string, list: string) =>
    (await portico.send({ url: `http://${host}.test/`, headers: { 'cf-connecting-ip': list } })).status;
  assert.equal(await statusOf('inner', 'junk, 192.0.2.1:1, 10.0.0.1:1'), 403);
  assert.equal(await statusOf('inner', '10.0.0.7:1'), 200);
  const thrice = async (list: string) => [
    await statusOf('slow', list),
    await statusOf('slow', list),
    await statusOf('slow', list),
  ];
  assert.deepEqual(await thrice('192.0.2.1:1'), [200, 200, 503]);
  assert.deepEqual(await thrice('192.0.2.2:1'), [200, 200, 503]);
  assert.deepEqual(await thrice('10.0.0.7:1'), [200, 200, 200]);
});

it("the first forwarded host becomes the backend's Host, and does not choose the route", async () => {
  const hosts = { 'inner.test': 'inner.test', 'one.test:8443, two.test': 'one.test:8443', '': 'app.test' };
  for (const [sent, host] of Object.entries(hosts)) {
    const { seen } = await portico.send({ url: 'http://app.test/', headers: { ...headers, 'x-forwarded-host': sent } });
    assert.deepEqual([seen.headers.host, seen.headers['x-forwarded-host']], [host, host]);
  }
});

it('compute-full-forwarded-for extends X-Forwarded-For, whichever header names the client', async () => {
  const chained = { 'forwarded-for-header': 'CF-Connecting-IP', 'compute-full-forwarded-for': 'true' };
  portico.write('objects.yaml', [
    settings({ 'use-forwarded-headers': 'true', ...chained }),
    ...app.objects,
    site('app', 'app'),
  ]);
  await until(20_000, async () => {
    const { seen } = await portico.send({ url: 'http://app.test/', headers });
    assert.deepEqual(
      [seen.headers['x-real-ip'], seen.headers['x-forwarded-for']],
      ['192.0.2.7', '192.0.2.9, 127.0.0.1'],
    );
  });
});
