// Requests that offer an upgrade keep their bodies, and smuggle nothing past the guards.
import assert from 'node:assert/strict';
import http from 'node:http';
import net from 'node:net';
import { after, it } from 'node:test';
import { LOOPBACK } from '../rig/loopback.ts';
import { until } from '../rig/wait.ts';
import { serviceFor, site, start } from './options/fixture.ts';

/** Every byte that the plain backend has been sent. */
let received = '';
const plain = http.createServer((request, response) => {
  let bytes = 0;
  request.on('data', (part) => (bytes += part.length)).on('error', () => {});
  request.on('end', () => response.end(`got ${bytes} with ${request.headers.upgrade}`));
});
const recorder = net.createServer((socket) => socket.on('data', (part) => (received += part)));

/** As Docker does: it reads the body, agrees, and then echoes. */
const hijacker = net.createServer((socket) => {
  let head = '';
  socket.on('data', function read(part) {
    head += part;
    if (!head.endsWith('\r\n\r\nhello')) return;
    socket.off('data', read).write('HTTP/1.1 101 UPGRADED\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n\r\n');
    socket.pipe(socket);
  });
});

const portico = await start([
  ...(await serviceFor('plain', plain)),
  ...(await serviceFor('recorder', recorder)),
  ...(await serviceFor('hijacker', hijacker)),
  site('plain', 'plain', { 'proxy-body-size': '8m' }),
  site('buffered', 'plain', { 'proxy-request-buffering': 'on' }),
  site('small', 'plain', { 'proxy-body-size': '1k' }),
  site('recorder', 'recorder', { 'proxy-body-size': '0' }),
  site('hijacker', 'hijacker'),
]);
after(() => portico.stop());

function offer(host: string, rest: string, upgrade = 'websocket') {
  const socket = net.connect(portico.target.http, LOOPBACK).on('error', () => {});
  let answer = '';
  socket.on('data', (part) => (answer += part));
  socket.write(`POST / HTTP/1.1\r\nHost: ${host}.test\r\nConnection: Upgrade\r\nUpgrade: ${upgrade}\r\n${rest}`);
  return { socket, gets: (expected: RegExp) => until(20_000, () => assert.match(answer, expected), 20) };
}

const CHUNKED = 'Transfer-Encoding: chunked\r\n\r\n';
const SMUGGLED = 'GET /admin HTTP/1.1\r\nHost: x\r\n\r\n';

it('the body and the Upgrade header reach a backend that does not upgrade', async () => {
  for (const host of ['plain', 'buffered']) {
    for (const upgrade of ['websocket', 'tcp']) {
      await offer(host, 'Content-Length: 5\r\n\r\nhello', upgrade).gets(new RegExp(`got 5 with ${upgrade}$`));
      await offer(host, `${CHUNKED}2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n`, upgrade).gets(/got 5 with/);
    }
  }
  const large = 'x'.repeat(3_000_000);
  await offer('plain', `Content-Length: 3000000\r\n\r\n${large}`).gets(/got 3000000 with/);
  await offer('plain', `${CHUNKED}${(3_000_000).toString(16)}\r\n${large}\r\n0\r\n\r\n`).gets(/got 3000000 with/);
});

it('a 200 in answer to a WebSocket request keeps its body', async () => {
  await offer('plain', '\r\n').gets(/^HTTP\/1.1 200 .*got 0 with websocket$/s);
});

it("the route's body limit holds", async () => {
  await offer('small', 'Content-Length: 3000000\r\n\r\n').gets(/^HTTP\/1.1 413/);
  await offer('small', `${CHUNKED}800\r\n${'x'.repeat(0x800)}\r\n0\r\n\r\n`).gets(/^HTTP\/1.1 413/);
});

it('a backend that reads the body and then agrees gets a tunnel', async () => {
  const { socket, gets } = offer('hijacker', 'Content-Length: 5\r\n\r\nhello', 'tcp');
  await gets(/^HTTP\/1.1 101/);
  socket.write('ping');
  await gets(/ping$/);
  socket.destroy();
});

it('nothing after the body reaches a backend that has not agreed', async () => {
  const arrives = (ending: string) => until(20_000, () => assert.ok(received.endsWith(ending), received), 20);
  for (const upgrade of ['websocket', 'backup']) {
    offer('recorder', `X-Last: ${upgrade}\r\n\r\n${SMUGGLED}`, upgrade);
    await until(20_000, () => assert.ok(received.includes(`X-Last: ${upgrade}`)));
  }

  offer('recorder', `Content-Length: 5\r\n\r\nhello${SMUGGLED}`);
  await arrives('hello');

  const late = offer('recorder', 'Content-Length: 5\r\n\r\nwor');
  await arrives('wor');
  late.socket.write(`ld${SMUGGLED}`);
  await late.gets(/^HTTP\/1.1 413/);

  for (const framing of ['0\r\n\r\n', '0\n\n', '0;a\r\n\r\n', '1\r\nab\r\n0\r\n\r\n', '0\r\nTrailer: 1\r\n\r\n']) {
    await offer('recorder', `${CHUNKED}${framing}${SMUGGLED}`).gets(/^HTTP\/1.1 413/);
  }
  assert.doesNotMatch(received, /admin/);
});
