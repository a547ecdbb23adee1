// A client, a backend or a mirror that does not keep up costs little memory, and harms nobody else.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import http2 from 'node:http2';
import net from 'node:net';
import { after, it } from 'node:test';
import { LOOPBACK, startEcho } from '../rig/loopback.ts';
import { until } from '../rig/wait.ts';
import { listen, serviceFor, site, start } from './options/fixture.ts';

const PIECE = Buffer.alloc(65_536, 'x');
const PEERS = 40;

/** The endless responses that are under way, and how much has gone either way. */
const tally = { downloads: 0, sent: 0, received: 0 };

function serve(request, response): void {
  request.on('data', (part) => (tally.received += part.length)).on('error', () => {});
  if (request.method !== 'GET') return;
  const more = (): void => {
    do tally.sent += PIECE.length;
    while (response.write(PIECE));
  };
  tally.downloads++;
  response.on('drain', more).on('close', () => tally.downloads--);
  more();
}

const [app, copies] = [await startEcho('app'), await startEcho('copies')];
const stalled = await listen(net.createServer({ pauseOnConnect: true }));
const UNLIMITED = { 'proxy-body-size': '0' };
const portico = await start([
  ...app.objects,
  ...(await serviceFor('files', http.createServer(serve))),
  ...(await serviceFor('streams', http2.createServer({ maxSessionMemory: 100 }, serve))),
  site('files', 'files', UNLIMITED),
  site('streams', 'streams', { 'backend-protocol': 'GRPC' }),
  site('hasty', 'files', { 'proxy-read-timeout': 1, 'proxy-send-timeout': 1 }),
  site('timer', 'app', { 'proxy-read-timeout': 3, 'proxy-next-upstream-tries': 1 }),
  site('stalled', 'app', { ...UNLIMITED, 'mirror-target': `http://${LOOPBACK}:${stalled}/` }),
  site('mirrored', 'app', { ...UNLIMITED, 'mirror-target': `http://${LOOPBACK}:${copies.port}/` }),
]);
after(() => portico.stop());

async function heapKb(): Promise<number> {
  return (await (await fetch(`http://${LOOPBACK}:${portico.target.admin}/memory`)).json()).allocated / 1024;
}

function begin(head: string): net.Socket {
  const socket = net.connect(portico.target.http, LOOPBACK).on('error', () => {});
  socket.write(`${head}\r\n\r\n`);
  return socket;
}

/** Waits until the downloads have begun and every buffer on their way is full. */
async function untilPaused(count: number): Promise<void> {
  let earlier = -1;
  await until(
    30_000,
    () => {
      const hasMoved = tally.sent !== earlier;
      earlier = tally.sent;
      assert.ok(tally.downloads === count && !hasMoved, `${tally.downloads} downloads`);
    },
    300,
  );
}

/** What Envoy's heap holds for each of many such peers. */
async function kbForEach(open: () => { destroy(): void }, settled: () => Promise<void>): Promise<number> {
  const before = await heapKb();
  const peers = Array.from({ length: PEERS }, open);
  await settled();
  const each = ((await heapKb()) - before) / PEERS;
  for (const peer of peers) peer.destroy();
  await until(30_000, () => assert.equal(tally.downloads, 0));
  return each;
}

it('a paused download costs little', async () => {
  const each = await kbForEach(
    () => begin('GET / HTTP/1.1\r\nHost: files.test'),
    () => untilPaused(PEERS),
  );
  assert.ok(each < 150, `${each} KB`);
});

it("a paused HTTP/2 stream costs little, and does not stop the others on its backend's connection", async () => {
  const session = http2.connect(`http://${LOOPBACK}:${portico.target.http}`, { maxSessionMemory: 100 });
  const stream = () => session.request({ ':authority': 'streams.test' }).on('error', () => {});
  const each = await kbForEach(stream, async () => {
    await untilPaused(PEERS);
    const reading = stream();
    await once(reading, 'data');
    reading.destroy();
  });
  session.destroy();
  assert.ok(each < 250, `${each} KB`);
});

it('an upload is not held', async () => {
  const upload = (): net.Socket => {
    const socket = begin('PUT / HTTP/1.1\r\nHost: files.test\r\nContent-Length: 9000000');
    for (let piece = 0; piece < 48; piece++) socket.write(PIECE);
    return socket;
  };
  tally.received = 0;
  const each = await kbForEach(upload, () =>
    until(60_000, () => assert.equal(tally.received, PEERS * 48 * PIECE.length)),
  );
  assert.ok(each < 700, `${each} KB`);
});

it('a client that reads slowly is not taken for a silent backend', async () => {
  const socket = begin('GET / HTTP/1.1\r\nHost: hasty.test');
  await untilPaused(1);
  // Another route's longer timeout is the clock.
  const { status } = await portico.send({ url: 'http://timer.test/', headers: { 'x-echo-delay-ms': 20_000 } });
  assert.deepEqual([status, tally.downloads], [504, 1]);
  socket.destroy();
});

it('a mirror that does not read holds up no upload, and one that reads gets the body', async () => {
  const { seen } = await portico.send({ url: 'http://stalled.test/', method: 'POST', bodyBytes: 30_000_000 });
  assert.equal(seen?.bodyBytes, 30_000_000);
  await portico.send({ url: 'http://mirrored.test/', method: 'POST', bodyBytes: 450_000 });
  await until(20_000, () => assert.equal(copies.echo.last?.bodyBytes, 450_000));
  assert.deepEqual(
    Object.keys(copies.echo.last.headers).filter((name) => /^x-(portico|envoy)/.test(name)),
    [],
  );
});
