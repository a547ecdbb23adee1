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
    'log-format-upstream': '$uri $remote_addr',
  }),
  ...app.objects,
  ...pages.objects,
  site('app', 'app', { 'custom-http-errors': 404, 'default-backend': 'pages' }),
]);
after(() => portico.stop());

const headers = { 'cf-connecting-ip': '192.0.2.7', 'x-forwarded-for': '192.0.2.9' };

it('the backend gets that header as X-Original-Forwarded-For', async () => {
  const { seen } = await portico.send({ url: 'http://app.test/', headers });
  assert.equal(seen.headers['x-original-forwarded-for'], '192.0.2.7');
});

it('the line of an error page names the client, and not the proxy', async () => {
  await portico.send({ url: 'http://app.test/lost', headers: { ...headers, 'x-echo-status': 404 } });
  const lines = () => portico.program.stdout().match(/^\/lost .*/gm);
  await until(20_000, () => assert.deepEqual(lines(), Array(2).fill('/lost 192.0.2.7')));
});
