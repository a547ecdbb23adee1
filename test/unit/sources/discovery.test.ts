import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { after, it } from 'node:test';
import { fetchDocument } from '../../../src/sources/discovery/fetch-document.ts';
import { LOOPBACK } from '../../rig/loopback.ts';

const asked: string[] = [];
const server = http.createServer(({ url }, response) => {
  asked.push(url);
  if (url.startsWith('/moved')) response.writeHead(302, { location: '/elsewhere' }).end();
  else if (url.startsWith('/large')) response.end(' '.repeat(300_000));
  else if (url.startsWith('/silent')) response.write(' ');
  else response.end('{}');
});
await once(server.listen(0, LOOPBACK), 'listening');
after(() => server.close().closeAllConnections());

function fetchFrom(path: string, { fromFiles = true } = {}) {
  asked.length = 0;
  const issuer = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}${path}`;
  return fetchDocument({ policy: 'default/a', issuer, address: LOOPBACK }, fromFiles, new AbortController().signal);
}

it('asks for the one well-known path under the issuer', async () => {
  assert.equal(await fetchFrom('/realm/'), '{}');
  assert.deepEqual(asked, ['/realm/.well-known/openid-configuration']);
});

it('follows no redirect', async () => {
  await assert.rejects(fetchFrom('/moved'), /answered 302/);
  assert.equal(asked.length, 1);
});

it('reads only so much', () => assert.rejects(fetchFrom('/large'), /more than 262144 bytes/));

it('gives up on an answer that does not end', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const fetching = fetchFrom('/silent');
  await once(server, 'request');
  t.mock.timers.tick(5000);
  await assert.rejects(fetching, /within 5 s/);
});

it('in a cluster, connects to no address of its own', async () => {
  await assert.rejects(fetchFrom('/', { fromFiles: false }), /local address/);
  assert.deepEqual(asked, []);
});
