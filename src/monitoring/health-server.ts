import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { constants, createGzip } from 'node:zlib';
import { messageOf } from '../support/errors.ts';
import { type Address, listen, shut } from '../support/listen.ts';

const METRICS_TYPE = 'text/plain; version=0.0.4; charset=utf-8';
/** A scrape takes time from applying changes, and anybody in the cluster can ask for one. */
const MAX_SCRAPES = 4;
const TIMEOUT_MS = 30_000;

/** Gives the reason for failing, or nothing. */
export type HealthProbe = () => string | undefined | Promise<string | undefined>;

export interface HealthOptions {
  address: Address;
  /** By path. */
  probes: Record<string, HealthProbe>;
  /** Prometheus's text format, in pieces. */
  metrics(): AsyncGenerator<string>;
}

export interface HealthServer {
  port: number;
  close(): Promise<void>;
}

/** Serves the probes and `/metrics`, and nothing else. */
export async function startHealthServer({ address, probes, metrics }: HealthOptions): Promise<HealthServer> {
  let scrapes = 0;

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path = ''] = (request.url ?? '').split('?');
    if (request.method !== 'GET' && request.method !== 'HEAD') return say(response, 405, 'Use GET.');
    if (Object.hasOwn(probes, path)) {
      const fault = await probes[path]?.();
      return say(response, fault === undefined ? 200 : 503, fault ?? 'ok');
    }
    if (path !== '/metrics') return say(response, 404, `Try ${Object.keys(probes).join(', ')} or /metrics.`);
    if (scrapes >= MAX_SCRAPES) return say(response, 429, 'Too many scrapes are under way.');
    scrapes++;
    await sendMetrics(metrics(), request, response).finally(() => scrapes--);
  }

  const server = createServer((request, response) => {
    answer(request, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else say(response, 503, messageOf(error));
    });
  });
  server.setTimeout(TIMEOUT_MS);
  return { port: await listen(server, address, '--healthz-port'), close: () => shut(server) };
}

function say(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${text}\n`);
}

async function sendMetrics(
  pieces: AsyncGenerator<string>,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  // A failure before the first piece can still be given a status.
  const first = await pieces.next();
  const compresses = /\bgzip\b/.test(request.headers['accept-encoding'] ?? '');
  response.writeHead(200, { 'content-type': METRICS_TYPE, ...(compresses && { 'content-encoding': 'gzip' }) });
  const text = Readable.from(pieces, { objectMode: false });
  if (!first.done) text.unshift(first.value);
  await (compresses
    ? pipeline(text, createGzip({ level: constants.Z_BEST_SPEED }), response)
    : pipeline(text, response));
}
