// Sends one HTTP request exactly as written: no path is normalised and no redirect followed.
import { once } from 'node:events';
import http from 'node:http';
import http2 from 'node:http2';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { TLSSocket } from 'node:tls';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import { type ConnectOptions, connect, type Target } from './connect.ts';
import { filler, MAX_HEADER_BYTES, type Seen, seenIn } from './echo.ts';
import { PROXY } from './network.ts';

export interface Request extends ConnectOptions {
  url: string;
  method?: string;
  headers?: Record<string, string | number | string[]>;
  headerBytes?: Record<string, number>;
  bodyBytes?: number;
  /** In place of a made-up one. */
  body?: string;
  chunked?: boolean;
  login?: string;
  sni?: string;
  websocket?: boolean;
  /** Leaves the response's `socket` open, for the caller to close. */
  keepOpen?: boolean;
}

interface Answer {
  status: number;
  headers: http.IncomingHttpHeaders;
  trailers?: http.IncomingHttpHeaders;
  body: string;
}

export interface Response extends Answer {
  /** What the echo pod reports, if one answered. */
  seen?: Seen;
  /** Of the certificate presented. */
  fingerprint?: string;
  socket: Socket;
}

interface Message {
  scheme: string;
  method: string;
  host: string;
  path: string;
  headers: http.OutgoingHttpHeaders;
  body: Buffer;
  chunked?: boolean;
}

const WEBSOCKET_HEADERS = {
  connection: 'Upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': 'AAAAAAAAAAAAAAAAAAAAAA==',
};

/** A body that is cut short, or is not in the encoding it claims, reads as empty. */
async function bodyOf(stream: Readable, headers: http.IncomingHttpHeaders): Promise<string> {
  try {
    const bytes = await buffer(stream);
    if (headers['content-encoding'] === 'gzip') return gunzipSync(bytes).toString();
    if (headers['content-encoding'] === 'br') return brotliDecompressSync(bytes).toString();
    return bytes.toString();
  } catch {
    return '';
  }
}

function overHttp1(socket: Socket, { method, host, path, headers, body, chunked }: Message): Promise<Answer> {
  const framing = chunked ? { 'transfer-encoding': 'chunked' } : {};
  const request = http.request({
    createConnection: () => socket,
    method,
    path,
    maxHeaderSize: MAX_HEADER_BYTES,
    headers: { host, connection: 'keep-alive', ...framing, ...headers },
  });
  return new Promise((resolve, reject) => {
    request.on('response', async (response) => {
      const text = await bodyOf(response, response.headers);
      resolve({
        status: Number(response.statusCode),
        headers: response.headers,
        trailers: response.trailers,
        body: text,
      });
    });
    request.on('upgrade', (response) => {
      resolve({ status: 101, headers: response.headers, body: String(response.headers['x-echo'] ?? '') });
    });
    request.on('error', reject).end(body);
  });
}

async function overHttp2(socket: Socket, { scheme, method, host, path, headers, body }: Message): Promise<Answer> {
  const session = http2.connect(`${scheme}://${host}`, { createConnection: () => socket });
  // The stream reports the same error.
  session.on('error', () => {});
  const stream = session.request({ ':method': method, ':path': path, ':authority': host, ...headers });
  if (!stream.writableEnded) stream.end(body);
  const trailers = {};
  stream.on('trailers', (received) => Object.assign(trailers, received));
  const unanswered = new AbortController();
  stream.on('close', () => unanswered.abort());
  const [answer] = await once(stream, 'response', { signal: unanswered.signal });
  return { status: answer[':status'], headers: answer, trailers, body: await bodyOf(stream, answer) };
}

function headersOf(request: Request): http.OutgoingHttpHeaders {
  const headers: http.OutgoingHttpHeaders = request.websocket ? { ...WEBSOCKET_HEADERS } : {};
  const length = request.body === undefined ? request.bodyBytes : Buffer.byteLength(request.body);
  if (length && !request.chunked) headers['content-length'] = length;
  if (request.login) headers.authorization = `Basic ${Buffer.from(request.login).toString('base64')}`;
  for (const [name, value] of Object.entries(request.headers ?? {})) headers[name.toLowerCase()] = value;
  for (const [name, bytes] of Object.entries(request.headerBytes ?? {})) headers[name] = filler(bytes);
  return headers;
}

function messageOf(request: Request): Message {
  const [, scheme, host, rest = ''] = /^(https?):\/\/([^/?]*)(.*)$/.exec(request.url) ?? [];
  if (scheme === undefined || host === undefined) throw new Error(`${request.url} is not an http or https URL`);
  return {
    scheme,
    method: request.method ?? 'GET',
    host,
    path: rest.startsWith('/') ? rest : `/${rest}`,
    headers: headersOf(request),
    body: request.body === undefined ? Buffer.alloc(request.bodyBytes ?? 0, 'x') : Buffer.from(request.body),
    chunked: request.chunked,
  };
}

/** Sends the request to `target` on a new connection. The URL's host is only named, never looked up. */
export async function send(request: Request, target: Target = PROXY): Promise<Response> {
  const message = messageOf(request);
  const servername = request.sni ?? message.host.replace(/\.?(:\d+)?$/, '');
  const socket = await connect(target, request, message.scheme === 'https' ? servername : undefined);
  try {
    const fingerprint = socket instanceof TLSSocket ? socket.getPeerCertificate().fingerprint256 : undefined;
    const answer = await (request.http2 ? overHttp2 : overHttp1)(socket, message);
    return { ...answer, seen: seenIn(answer.body), fingerprint, socket };
  } finally {
    socket.on('error', () => {});
    if (!request.keepOpen) socket.destroy();
  }
}
