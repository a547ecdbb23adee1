import http, { type ClientRequest, type IncomingMessage } from 'node:http';
import https from 'node:https';
import { urlToHttpOptions } from 'node:url';
import { ApiError, hasStatus } from './api-error.ts';
import type { Credentials } from './credentials.ts';

export interface ApiRequest {
  method: string;
  path: string;
  headers: Record<string, string>;
  body?: string;
  /** How long the server may take to begin its answer. */
  timeoutMs: number;
  /** How long it may then fall silent. */
  idleMs: number;
  signal?: AbortSignal;
  onAccepted?(): void;
  /** Receives the body of a successful answer. If it throws, the request fails with that error. */
  onText(text: string): void;
}

/** Below the idle limit of common load balancers, which drop a connection without a word. */
const KEEP_ALIVE_MS = 30_000;
const MAX_ERROR_LENGTH = 64 * 1024;

/** The server had closed a kept-alive connection before the request reached it. */
class StaleConnection extends Error {}

/** HTTP to one API server, over one pool of kept-alive connections. */
export class Transport {
  readonly server: URL;
  readonly #credentials: Credentials;
  readonly #protocol: typeof http | typeof https;
  readonly #agent: http.Agent;

  constructor(server: URL, credentials: Credentials) {
    this.server = server;
    this.#credentials = credentials;
    this.#protocol = server.protocol === 'http:' ? http : https;
    this.#agent = new this.#protocol.Agent({ keepAlive: true, timeout: KEEP_ALIVE_MS, noDelay: true });
  }

  /** Resolves when the whole answer has been passed to `onText`. */
  async send(request: ApiRequest): Promise<void> {
    try {
      await this.#attempt(request);
    } catch (error) {
      if (hasStatus(error, 401)) this.#credentials.expire();
      else if (!(error instanceof StaleConnection)) throw error;
      await this.#attempt(request);
    }
  }

  close(): void {
    this.#agent.destroy();
  }

  async #attempt(request: ApiRequest): Promise<void> {
    const identity = await this.#credentials.current();
    request.signal?.throwIfAborted();
    const { hostname, port } = urlToHttpOptions(this.server);
    // Like kubectl, send no credentials in the clear.
    const credentialHeaders = this.#protocol === https ? identity.headers : {};
    const outgoing = this.#protocol.request({
      agent: this.#agent,
      ...identity,
      hostname,
      port,
      method: request.method,
      path: this.server.pathname.replace(/\/$/, '') + request.path,
      headers: { 'User-Agent': 'portico', ...credentialHeaders, ...request.headers },
    });
    await this.#exchange(outgoing, request);
  }

  async #exchange(outgoing: ClientRequest, request: ApiRequest): Promise<void> {
    const outcome = deferred();
    const giveUpAfter = (ms: number): NodeJS.Timeout =>
      setTimeout(() => {
        this.#dropIdleConnections();
        outcome.reject(Object.assign(new Error(`no answer for ${ms / 1000} s`), { code: 'ETIMEDOUT' }));
      }, ms);
    let timer = giveUpAfter(request.timeoutMs);
    const abort = (): void => outcome.reject(request.signal?.reason);
    request.signal?.addEventListener('abort', abort);

    let answered = false;
    outgoing.on('error', (error: NodeJS.ErrnoException) => {
      const stale = !answered && outgoing.reusedSocket && error.code === 'ECONNRESET' && request.method === 'GET';
      outcome.reject(stale ? new StaleConnection(error.message) : error);
    });
    outgoing.on('response', (response) => {
      answered = true;
      clearTimeout(timer);
      timer = giveUpAfter(request.idleMs);
      response.on('data', () => timer.refresh());
      readAnswer(response, request, outcome);
    });
    outgoing.end(request.body);

    try {
      await outcome.promise;
    } catch (error) {
      // This spares the connection if the answer was read to its end.
      outgoing.destroy();
      throw error;
    } finally {
      clearTimeout(timer);
      request.signal?.removeEventListener('abort', abort);
    }
  }

  /** When one connection has gone silent, the idle ones probably have too, and each would cost another timeout. */
  #dropIdleConnections(): void {
    for (const socket of Object.values(this.#agent.freeSockets).flat()) socket?.destroy();
  }
}

interface Deferred {
  promise: Promise<void>;
  resolve(): void;
  reject(error: unknown): void;
}

function deferred(): Deferred {
  let settlers: Omit<Deferred, 'promise'> | undefined;
  const promise = new Promise<void>((resolve, reject) => {
    settlers = { resolve, reject };
  });
  return { promise, ...(settlers as Omit<Deferred, 'promise'>) };
}

function readAnswer(response: IncomingMessage, request: ApiRequest, outcome: Deferred): void {
  const status = response.statusCode ?? 0;
  // A chunk may end inside a character.
  response.setEncoding('utf8');
  response.on('error', outcome.reject);
  if (status >= 300) {
    let body = '';
    response.on('data', (text: string) => {
      if (body.length < MAX_ERROR_LENGTH) body += text;
    });
    response.on('end', () => outcome.reject(new ApiError(status, refusalMessage(status, body))));
    return;
  }
  request.onAccepted?.();
  response.on('data', (text: string) => {
    try {
      request.onText(text);
    } catch (error) {
      outcome.reject(error);
      response.destroy();
    }
  });
  response.on('end', outcome.resolve);
}

function refusalMessage(status: number, body: string): string {
  try {
    const { message } = JSON.parse(body) as { message?: unknown };
    if (typeof message === 'string') return message;
  } catch {
    // Something in front of the API server has answered.
  }
  return `HTTP ${status} ${body.slice(0, 200).trim()}`;
}
