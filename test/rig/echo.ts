// Echo servers: they answer with a description, in JSON, of what they received.
import { createHash } from 'node:crypto';
import http from 'node:http';
import http2 from 'node:http2';
import type { Server } from 'node:net';
import type { Duplex, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TLSSocket } from 'node:tls';
import { podCertificate } from './certificates.ts';

export const MAX_HEADER_BYTES = 128 * 1024;
/** A call of this method gets each of its messages back at once. */
export const GRPC_ECHO_PATH = '/test.Echo/Stream';
const WEBSOCKET_GUID = '258EAFA5-E914-47DA-95CA-C5AB0DC85B11';

type Incoming = http.IncomingMessage | http2.Http2ServerRequest;
type Outgoing = http.ServerResponse | http2.Http2ServerResponse;
type Headers = Record<string, string | number | string[]>;

export type HttpProtocol = 'http' | 'https' | 'h2c';

export interface EchoOptions {
  status?: number;
  headers?: Headers;
  headerBytes?: Record<string, number>;
  trailers?: Headers;
  /** As an authentication service, a pod turns away requests whose headers lack these texts. */
  requires?: Record<string, string>;
  refusalHeaders?: Headers;
  /** `false` keeps the request's `x-echo-status` and `x-echo-header` from steering it. */
  steered?: false;
}

export interface Seen {
  backend: string;
  pod?: string;
  sni?: string;
  method?: string;
  path?: string;
  headers?: http.IncomingHttpHeaders;
  bodyBytes: number;
  /** Of a datagram. */
  text?: string;
}

/** How one backend's pods answer, and what they have received. */
export class Echo {
  readonly name: string;
  readonly options: EchoOptions;
  last?: Seen;
  count = 0;

  constructor(name: string, options: EchoOptions = {}) {
    this.name = name;
    this.options = options;
  }

  /** Notes what arrived and returns its description. */
  record(details: Omit<Seen, 'backend'>): string {
    this.last = { backend: this.name, ...details };
    this.count++;
    return JSON.stringify(this.last);
  }

  forget(): void {
    this.last = undefined;
    this.count = 0;
  }
}

/** A made-up header value of that size, which also passes as a cookie. */
export function filler(bytes: number): string {
  return 'k='.padEnd(bytes, 'x');
}

export function seenIn(body: string): Seen | undefined {
  return body.startsWith('{"backend"') ? JSON.parse(body) : undefined;
}

function describe(request: Incoming, bodyBytes: number): Omit<Seen, 'backend'> {
  return {
    pod: request.socket.localAddress,
    sni: (request.socket as TLSSocket).servername || undefined,
    method: request.method,
    path: request.url,
    headers: { host: request.headers[':authority']?.toString(), ...request.headers },
    bodyBytes,
  };
}

function setHead(request: Incoming, response: Outgoing, options: EchoOptions): void {
  const { status = 200, headers = {}, headerBytes = {}, trailers } = options;
  const wishes = options.steered === false ? {} : request.headers;
  response.statusCode = status === 200 ? Number(wishes['x-echo-status'] ?? 200) : status;
  response.setHeader('content-type', 'application/json');
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
  for (const [name, bytes] of Object.entries(headerBytes)) response.setHeader(name, filler(bytes));
  const [, name, value = ''] = /^([^:]+):\s*(.*)$/.exec(String(wishes['x-echo-header'] ?? '')) ?? [];
  if (name) response.setHeader(name, value);
  if (trailers) response.addTrailers(trailers);
}

async function drip(response: Writable, body: string, pieces: number, gapMs: number): Promise<void> {
  const size = Math.ceil(body.length / pieces);
  for (let start = 0; start < body.length; start += size) {
    response.write(body.slice(start, start + size));
    await sleep(gapMs);
  }
  response.end();
}

async function answer(echo: Echo, request: Incoming, response: Outgoing): Promise<void> {
  if (request.url === GRPC_ECHO_PATH)
    return pipeline(request, response.writeHead(200, { 'content-type': 'application/grpc' }));
  let bodyBytes = 0;
  for await (const chunk of request) bodyBytes += chunk.length;
  const body = echo.record(describe(request, bodyBytes));

  const { requires = {}, refusalHeaders = {} } = echo.options;
  if (Object.entries(requires).some(([name, part]) => !request.headers[name]?.includes(part))) {
    response.statusCode = 401;
    for (const [name, value] of Object.entries(refusalHeaders)) response.setHeader(name, value);
    response.end();
    return;
  }

  const steering = (name: string): number => Number(request.headers[`x-echo-${name}`] ?? 0);
  if (steering('delay-ms')) await sleep(steering('delay-ms'));
  setHead(request, response, echo.options);
  if (steering('pieces')) await drip(response, body, steering('pieces'), steering('gap-ms'));
  else response.end(body);
}

/** Accepts the upgrade, and from then on sends back every byte. */
function acceptWebSocket(echo: Echo, request: Incoming, socket: Duplex): void {
  const accept = createHash('sha1').update(`${request.headers['sec-websocket-key']}${WEBSOCKET_GUID}`);
  const head = [
    'HTTP/1.1 101 Switching Protocols',
    'upgrade: websocket',
    'connection: Upgrade',
    `sec-websocket-accept: ${accept.digest('base64')}`,
    `x-echo: ${echo.record(describe(request, 0))}`,
  ];
  socket.write(`${head.join('\r\n')}\r\n\r\n`);
  socket.on('error', () => {}).pipe(socket);
}

function createServer(protocol: HttpProtocol): Server {
  if (protocol === 'h2c') return http2.createServer();
  if (protocol === 'http') return http.createServer({ maxHeaderSize: MAX_HEADER_BYTES, keepAliveTimeout: 0 });
  const { cert, key } = podCertificate();
  return http2.createSecureServer({ cert, key, allowHTTP1: true });
}

/** A server, not yet listening, that answers as the Echo found at the address that was called. */
export function createEchoServer(protocol: HttpProtocol, echoAt: (address: string) => Echo | undefined): Server {
  const echoOf = (request: Incoming): Echo => echoAt(String(request.socket.localAddress)) ?? new Echo('unknown');
  return createServer(protocol)
    .on('request', (request: Incoming, response: Outgoing) => {
      answer(echoOf(request), request, response).catch(() => response.destroy());
    })
    .on('upgrade', (request: Incoming, socket: Duplex) => acceptWebSocket(echoOf(request), request, socket));
}
