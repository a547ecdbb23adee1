// The real API server, behind a front that refuses some requests as its own flow control does.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { before, type TestContext, test } from 'node:test';
import { connect } from '../../src/kubernetes/connect.ts';
import { KINDS } from '../../src/objects/kinds.ts';
import { listen } from '../integration/options/fixture.ts';
import { API_SERVER, apply } from '../rig/api.ts';
import { startCluster, writeKubeconfig } from '../rig/cluster.ts';
import { scratch } from '../rig/scratch.ts';
import { configMap, eventually, ingress, newNamespace, sourceOn } from './kubernetes/fixture.ts';

type Refusal = [status: number, retryAfter?: string];

before(() => startCluster());

/** `refuse` is told how often this URL has been asked for, counting from 1. */
async function clientBehind(t: TestContext, refuse: (url: string, count: number) => Refusal | false) {
  const requests: { url: string; at: number; encoding?: string }[] = [];
  const front = http.createServer((request, response) => {
    const { url, method } = request;
    const seen = { url, at: performance.now(), encoding: undefined };
    requests.push(seen);
    const [status, retryAfter] = refuse(url, requests.filter((other) => other.url === url).length) || [];
    if (status) return response.writeHead(status, retryAfter ? { 'retry-after': retryAfter } : {}).end('Busy');
    const headers = { ...request.headers, authorization: `Bearer ${API_SERVER.token}` };
    const onward = https.request(API_SERVER.url + url, { method, headers, ca: readFileSync(API_SERVER.caFile) });
    onward.on('error', () => response.destroy());
    onward.on('response', (answer) => {
      seen.encoding = answer.headers['content-encoding'];
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.pipe(response);
    });
    request.pipe(onward);
  });
  const kubeconfig = join(scratch, 'throttled');
  writeKubeconfig(kubeconfig, { server: `http://127.0.0.1:${await listen(front)}` });
  t.after(() => front.close().closeAllConnections());
  return { client: await connect({ kubeconfig }), requests };
}

test('a throttled page and a throttled watch are asked for again, each after its wait', async (t) => {
  const namespace = await newNamespace();
  for (const name of ['a', 'b', 'c']) await apply(ingress(namespace, name));
  const isThrottled = (url: string) => /ingresses\?.*(continue|watch)=/.test(url);
  const { client, requests } = await clientBehind(t, (url, count) => isThrottled(url) && count === 1 && [429, '1']);
  const { objects, source, start, logged } = sourceOn(t, client, { namespace, timing: { pageSize: 2 } });
  await start();
  await eventually(() => assert.equal(source.connections.ingresses, true));
  assert.equal([...objects.ingresses.values()].length, 3);

  const [firstPage, ...later] = requests.filter(({ url }) => url.includes('/ingresses?'));
  assert.match(firstPage.url, /limit=2$/);
  assert.equal(later.length, 4);
  for (const [refused, repeated] of [later.slice(0, 2), later.slice(2)]) {
    assert.equal(repeated.url, refused.url);
    assert.ok(repeated.at - refused.at > 990, `${refused.url} was repeated too soon`);
  }
  assert.equal(logged().match(/answers 429 and asks to wait 1 s/g).length, 1);
});

test('a write waits out a 503 too, and is made once', async (t) => {
  const { client, requests } = await clientBehind(t, (_, count) => count < 3 && [503, '0']);
  const { data } = await client.create(KINDS.configMaps, configMap('default', 'written'));
  assert.deepEqual([data, requests.length], [{ value: 'one' }, 3]);
});

test('only a 429 or 5xx with Retry-After is repeated, ten times at most, and a wait can be cancelled', async (t) => {
  let refusal: Refusal;
  const { client, requests } = await clientBehind(t, () => refusal);
  const attempts: [Refusal, number][] = [
    [[429, '0'], 11],
    [[500], 1],
    [[403, '0'], 1],
    [[429, 'soon'], 1],
  ];
  for (const [given, count] of attempts) {
    refusal = given;
    await assert.rejects(client.get(KINDS.ingresses, 'default/a'), { status: given[0] });
    assert.equal(requests.splice(0).length, count, given.join(' '));
  }
  refusal = [429, '3600'];
  const stopping = new AbortController();
  client.onRetryAfter(() => stopping.abort());
  await assert.rejects(client.get(KINDS.ingresses, 'default/a', { signal: stopping.signal }), { name: 'AbortError' });
});

test('a large list comes compressed', async (t) => {
  const namespace = await newNamespace();
  const value = '€ text '.repeat(30_000);
  await apply(configMap(namespace, 'large', value));
  const { client, requests } = await clientBehind(t, () => false);
  const { value: page } = await client.list(KINDS.configMaps, { namespace }).next();
  assert.deepEqual([requests[0].encoding, page.items[0].data.value], ['gzip', value]);
});
