import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { after, before, describe, it } from 'node:test';
import type { Manifest } from '../../rig/api.ts';
import type { FilePortico } from '../../rig/files.ts';
import { freePorts } from '../../rig/loopback.ts';
import { until } from '../../rig/wait.ts';
import { serviceFor, settings, site, start } from './fixture.ts';

// Each limit is far below its default, and each default is above this, so that only the setting can pass a test.
const PATIENCE = { timeout: 20_000 };
const KIB = 1024;

let portico: FilePortico;
let streamPort: number;
let objects: Manifest[];
const idleAtPod = new Set<net.Socket>();
const heldByBusyPod: http.ServerResponse[] = [];

/** Answers with the port that the connection came from. */
const telling = () =>
  http.createServer({ keepAliveTimeout: 0 }, ({ socket }, response) => response.end(String(socket.remotePort)));

before(async () => {
  ({ streamPort } = await freePorts('streamPort'));
  const idle = telling().on('connection', (socket) =>
    idleAtPod.add(socket.on('close', () => idleAtPod.delete(socket))),
  );
  const busy = http.createServer((_, response) => heldByBusyPod.push(response));
  const large = http.createServer((_, response) => response.end(Buffer.alloc(64 * KIB)));
  const noRetry = { 'proxy-next-upstream': 'off' };
  objects = [
    ...(await serviceFor('pod', telling())),
    ...(await serviceFor('idle', idle)),
    ...(await serviceFor('uneven', busy, telling())),
    ...(await serviceFor('large', large)),
    ...(await serviceFor('silent', net.createServer())),
    site('pooled', 'pod'),
    site('idle', 'idle'),
    site('unpooled', 'pod', { 'connection-proxy-header': 'close' }),
    site('ewma', 'uneven', { 'load-balance': 'ewma' }),
    site('throttled', 'large', { 'limit-rate': 32, 'proxy-buffering': 'on' }),
    site('connect', 'silent', { ...noRetry, 'backend-protocol': 'HTTPS', 'proxy-connect-timeout': 1 }),
    site('send', 'silent', { ...noRetry, 'proxy-send-timeout': 1, 'proxy-read-timeout': 1 }),
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'tcp' }, data: { [streamPort]: 'default/silent:80' } },
  ];
  const limits = settings({
    'keep-alive': '1',
    'keep-alive-requests': '2',
    'client-header-timeout': '1',
    'upstream-keepalive-timeout': '2',
    'upstream-keepalive-requests': '3',
    'proxy-stream-timeout': '1s',
    'proxy-connect-timeout': '60',
  });
  portico = await start([...objects, limits], ['--tcp-services-configmap=default/tcp']);
});
after(() => portico.stop());

const get = (host: string): string => `GET / HTTP/1.1\r\nHost: ${host}.test\r\n\r\n`;

/** All that comes back until the proxy closes the connection. */
async function untilClosed(text: string, port = portico.target.http): Promise<string> {
  const socket = net.connect(port, portico.target.address).setEncoding('utf8');
  let received = '';
  socket.on('data', (chunk) => {
    received += chunk;
  });
  socket.write(text);
  await once(socket, 'end');
  return received;
}

/** The most requests, of that many, that one connection to the pod carried. */
async function mostOnOneConnection(host: string, requests: number): Promise<number> {
  const counts = new Map<string, number>();
  for (let sent = 0; sent < requests; sent++) {
    const { body } = await portico.send({ url: `http://${host}.test/` });
    counts.set(body, (counts.get(body) ?? 0) + 1);
  }
  return Math.max(...counts.values());
}

describe('connections', { concurrency: true }, () => {
  it("a client's is closed when idle", PATIENCE, async () => {
    assert.match(await untilClosed(get('unpooled')), /^HTTP\/1.1 200/);
  });

  it("a client's is closed after so many requests", PATIENCE, async () => {
    assert.equal((await untilClosed(get('unpooled').repeat(3))).match(/HTTP\/1.1 200/g)?.length, 2);
  });

  it('headers that never end get 408', PATIENCE, async () => {
    assert.match(await untilClosed('GET / HTTP/1.1\r\nHost: a'), /^HTTP\/1.1 408/);
  });

  it('an upload that stalls is ended', PATIENCE, async () => {
    assert.match(
      await untilClosed('PUT / HTTP/1.1\r\nHost: send.test\r\nContent-Length: 9\r\n\r\nx'),
      /^HTTP\/1.1 (408|504)/,
    );
  });

  it('a pod that never finishes connecting gives 504', PATIENCE, async () => {
    assert.equal((await portico.send({ url: 'http://connect.test/' })).status, 504);
  });

  it('an idle TCP stream is closed', PATIENCE, async () => {
    assert.equal(await untilClosed('hello', streamPort), '');
  });

  it("a pod's carries so many requests, or only one", async () => {
    assert.equal(await mostOnOneConnection('pooled', 60), 3);
    assert.equal(await mostOnOneConnection('unpooled', 20), 1);
  });

  it("a pod's is closed when idle", async () => {
    assert.equal((await portico.send({ url: 'http://idle.test/' })).status, 200);
    await until(PATIENCE.timeout, () => assert.equal(idleAtPod.size, 0));
  });

  it('ewma prefers the pod that keeps up', async () => {
    const answers: Promise<unknown>[] = [];
    let answered = 0;
    while (answers.length < 100) {
      answers.push(portico.send({ url: 'http://ewma.test/' }).then(() => answered++));
      await until(10_000, () => assert.equal(answered + heldByBusyPod.length, answers.length), 2);
    }
    const held = heldByBusyPod.length;
    for (const response of heldByBusyPod) response.end();
    await Promise.all(answers);
    // Round robin would give it 50, and the better of two random pods about 25.
    assert.ok(held < 44, `the busy pod got ${held} of 100`);
  });

  it('limit-rate holds a response back', async () => {
    const began = performance.now();
    assert.equal((await portico.send({ url: 'http://throttled.test/' })).body.length, 64 * KIB);
    // A slow machine only makes this safer.
    assert.ok(performance.now() - began > 900, '64 KiB at 32 KiB a second came at once');
  });
});

it('upstream-keepalive-connections: 0 gives each request a connection of its own', async () => {
  portico.write('objects.yaml', [...objects, settings({ 'upstream-keepalive-connections': '0' })]);
  await until(PATIENCE.timeout, async () => assert.equal(await mostOnOneConnection('pooled', 20), 1));
});

it('the ConfigMap names the server, types a returned text, and retires connections to pods', async () => {
  const data = {
    'server-tokens': 'true',
    'default-type': 'text/plain',
    'upstream-keepalive-time': '1s',
    'location-snippet': 'if ($arg_say) { return 200 hello; }',
  };
  portico.write('objects.yaml', [...objects, settings(data)]);
  await until(PATIENCE.timeout, async () => {
    const { headers } = await portico.send({ url: 'http://idle.test/?say=1' });
    assert.deepEqual([headers.server, headers['content-type']], ['envoy', 'text/plain']);
  });
  assert.equal((await portico.send({ url: 'http://idle.test/' })).headers.server, 'envoy');
  await until(PATIENCE.timeout, () => assert.equal(idleAtPod.size, 0));
});
