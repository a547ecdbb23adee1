// What Envoy's heap holds for each peer that has stopped reading, and for each upload under way.
import http from 'node:http';
import http2 from 'node:http2';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import tls from 'node:tls';
import { serviceFor, site, start } from '../../test/integration/options/fixture.ts';
import { LOOPBACK } from '../../test/rig/loopback.ts';
import { report, upTo } from '../lib/report.ts';

const PEERS = 100;
const SETTLING_MS = 6000;
const PIECE = Buffer.alloc(65_536, 'x');

type Peer = { destroy(): void };

/** A download never ends. An upload is read, unless its path is /unread. */
function serve(request: http.IncomingMessage, response: http.ServerResponse): void {
  request.on('error', () => {});
  if (request.url !== '/unread') request.resume();
  if (request.method !== 'GET') return;
  const fill = (): void => {
    while (response.write(PIECE));
  };
  response.on('drain', fill);
  fill();
}

const { target } = await start([
  ...(await serviceFor('files', http.createServer(serve))),
  ...(await serviceFor('streams', http2.createServer({ maxSessionMemory: 1000 }).on('request', serve))),
  site('files', 'files', { 'proxy-body-size': '0' }),
  site('streams', 'streams', { 'backend-protocol': 'GRPC' }),
]);

async function heapKb(): Promise<number> {
  const { allocated } = (await (await fetch(`http://${LOOPBACK}:${target.admin}/memory`)).json()) as {
    allocated: string;
  };
  return Number(allocated) / 1024;
}

function sending(socket: net.Socket, head: string, pieces = 0): Peer {
  socket.on('error', () => {}).write(`${head}\r\nHost: files.test\r\n\r\n`);
  for (const _piece of upTo(pieces)) socket.write(PIECE);
  return socket;
}

const plain = (): net.Socket => net.connect(target.http, LOOPBACK);
const secure = (): net.Socket => tls.connect(target.https, LOOPBACK, { rejectUnauthorized: false });
const upload = (path: string): Peer => sending(plain(), `PUT ${path} HTTP/1.1\r\nContent-Length: 99000000`, 160);

const session = http2.connect(`https://${LOOPBACK}:${target.https}`, {
  rejectUnauthorized: false,
  maxSessionMemory: 1000,
});
const stream = (host: string): Peer => session.request({ ':authority': host }).on('error', () => {});

const KINDS: Record<string, () => Peer> = {
  download: () => sending(plain(), 'GET / HTTP/1.1'),
  'download over TLS': () => sending(secure(), 'GET / HTTP/1.1'),
  'HTTP/2 stream': () => stream('files.test'),
  'HTTP/2 stream on both sides': () => stream('streams.test'),
  upload: () => upload('/'),
  'unread upload': () => upload('/unread'),
};

for (const [name, open] of Object.entries(KINDS)) {
  const before = await heapKb();
  const peers = upTo(PEERS).map(open);
  await sleep(SETTLING_MS);
  report(`peers ${name}`, { kbEach: ((await heapKb()) - before) / PEERS });
  for (const peer of peers) peer.destroy();
  await sleep(SETTLING_MS / 2);
}
process.exit(0);
