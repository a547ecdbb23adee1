import http from 'node:http';
import https from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { urlToHttpOptions } from 'node:url';
import { ApiError, hasStatus } from './api-error.ts';
import type { ApiIdentity, Credentials } from './credentials.ts';
import { type ApiRequest, Exchange, StaleConnection } from './exchange.ts';

/** Below the idle limit of common load balancers, which drop a connection without a word. */
const KEEP_ALIVE_MS = 30_000;
/** After this silence the kernel probes a connection, and so finds a server that has vanished under a quiet watch. */
const TCP_PROBE_MS = 10_000;
/** As in client-go. */
const MAX_RETRIES = 10;

/** HTTP to one API server, over one pool of kept-alive connections. */
export class Transport {
  readonly server: URL;
  /** Hears of each refusal that is waited out, which the request's sender does not. */
  onRetryAfter: (refusal: ApiError) => void = () => {};
  readonly #credentials: Credentials;
  readonly #protocol: typeof http | typeof https;
  readonly #agent: http.Agent;
  readonly #exchanges = new Set<Exchange>();

  constructor(server: URL, credentials: Credentials) {
    this.server = server;
    this.#credentials = credentials;
    this.#protocol = server.protocol === 'http:' ? http : https;
    this.#agent = new this.#protocol.Agent({ keepAlive: true, timeout: KEEP_ALIVE_MS, noDelay: true });
  }

  /** Resolves when the whole answer has been passed to `onText`. A refusal with Retry-After is waited out. */
  async send(request: ApiRequest): Promise<void> {
    for (let retries = 0; ; retries++) {
      try {
        return await this.#sendOrResend(request);
      } catch (error) {
        if (!(error instanceof ApiError) || error.retryAfterMs === undefined || retries === MAX_RETRIES) throw error;
        this.onRetryAfter(error);
        await sleep(error.retryAfterMs, undefined, { signal: request.signal });
      }
    }
  }

  close(): void {
    this.#agent.destroy();
  }

  /** New credentials or a new connection may mend a failure at once. */
  async #sendOrResend(request: ApiRequest): Promise<void> {
    const identity = await this.#credentials.current();
    try {
      await this.#attempt(request, identity);
    } catch (error) {
      if (hasStatus(error, 401)) this.#credentials.refuse(identity);
      else if (!(error instanceof StaleConnection)) throw error;
      await this.#attempt(request, await this.#credentials.current());
    }
  }

  async #attempt(request: ApiRequest, { headers, auth, ...connection }: ApiIdentity): Promise<void> {
    request.signal?.throwIfAborted();
    const { hostname, port } = urlToHttpOptions(this.server);
    // Like kubectl, send no credentials in the clear.
    const isSecure = this.#protocol === https;
    const outgoing = this.#protocol.request({
      agent: this.#agent,
      ...connection,
      auth: isSecure ? auth : undefined,
      hostname,
      port,
      method: request.method,
      path: this.server.pathname.replace(/\/$/, '') + request.path,
      headers: { 'User-Agent': 'portico', ...(isSecure && headers), ...request.headers },
    });
    outgoing.setSocketKeepAlive(true, TCP_PROBE_MS);
    const exchange: Exchange = new Exchange(outgoing, request, () => this.#dropConnectionsAsSilentAs(exchange));
    this.#exchanges.add(exchange);
    await exchange.done.finally(() => this.#exchanges.delete(exchange));
  }

  /**
   * When one connection has gone silent, others probably have too. Each idle one would cost another timeout, and a
   * watch would miss changes until its own ran out.
   */
  #dropConnectionsAsSilentAs(silent: Exchange): void {
    for (const socket of Object.values(this.#agent.freeSockets).flat()) socket?.destroy();
    if (silent.isAnswered) return;
    for (const other of this.#exchanges) {
      if (other.isAnswered && other.lastHeard < silent.lastHeard) other.timeOut();
    }
  }
}
