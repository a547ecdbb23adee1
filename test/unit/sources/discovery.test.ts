import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { after, it } from 'node:test';
import { discoveryKey } from '../../../src/objects/route-policy/discovery.ts';
import { Discoverer } from '../../../src/sources/discovery/discoverer.ts';
import { fetchDocument } from '../../../src/sources/discovery/fetch-document.ts';
import { MAX_AT_ONCE } from '../../../src/sources/discovery/turns.ts';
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

function requestTo(path: string, policy = 'default/a') {
  return { policy, issuer: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}${path}`, address: LOOPBACK };
}

function fetchFrom(path: string, { fromFiles = true } = {}) {
  asked.length = 0;
  return fetchDocument(requestTo(path), fromFiles, new AbortController().signal);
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

it("a namespace's providers that hang hold only so many connections, and delay no other's", async (t) => {
  // No request may time out and so make room.
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const objects = { discoveries: { loadOnDemand() {}, set() {} }, statuses: { routePolicies: new Map() } };
  const log = { warn() {}, debug() {} };
  const discoverer = new Discoverer({ objects, log, fromFiles: true, isStarting: () => false });
  t.after(() => discoverer.stop());
  const untilAsked = async (times: number) => {
    while (asked.length < times) await once(server, 'request');
  };
  asked.length = 0;
  const keys = Array.from({ length: MAX_AT_ONCE + 2 }, (_, at) => discoveryKey(requestTo(`/silent/${at}`, `a/${at}`)));
  for (const key of keys) discoverer.want(key);
  await untilAsked(MAX_AT_ONCE);

  discoverer.want(discoveryKey(requestTo('/other', 'b/0')));
  await untilAsked(MAX_AT_ONCE + 1);
  // The first in line has gone meanwhile, so the free turn is the second's.
  discoverer.release(keys[MAX_AT_ONCE]);
  discoverer.release(keys[0]);
  await untilAsked(MAX_AT_ONCE + 2);
  const later = asked.slice(MAX_AT_ONCE).map((url) => url.split('/.well-known')[0]);
  assert.deepEqual(later, ['/other', `/silent/${MAX_AT_ONCE + 1}`]);
});
