// Steady keep-alive requests and open WebSockets, to show that a change or a failure drops nothing.
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../src/support/errors.ts';
import { send } from './client.ts';
import type { Target } from './connect.ts';
import { assertPrivateNetwork, PROXY } from './network.ts';
import { until } from './wait.ts';

const CONNECTIONS_PER_URL = 3;
// Under ingress-nginx's limit of 1,000 requests a connection, which a subject may rightly enforce.
const REQUESTS_PER_CONNECTION = 900;
const ANSWER_MS = 10_000;
const PING_MS = 500;
/** After the change, each connection sends about this many more requests, so that a late effect shows. */
const TRAILING_REQUESTS = 100;

export interface Losses {
  /** The number of failed requests, by URL and cause. */
  failed: Record<string, number>;
  closedConnections: number;
  lostWebSockets: number;
}

export const NO_LOSSES: Losses = { failed: {}, closedConnections: 0, lostWebSockets: 0 };

const loginIn = ({ username, password }: URL): string | undefined => (username ? `${username}:${password}` : undefined);

/** A WebSocket to an echo pod, kept busy with pings. */
class OpenWebSocket {
  readonly #socket: Socket;
  readonly #pings: NodeJS.Timeout;
  #received = '';

  constructor(socket: Socket) {
    this.#socket = socket.setTimeout(0);
    socket.on('data', (bytes) => {
      this.#received += bytes;
    });
    this.#pings = setInterval(() => socket.write('.'), PING_MS);
  }

  async stillEchoes(): Promise<boolean> {
    this.#socket.write('!');
    const settled = (): void => {
      if (this.#socket.readable && !this.#received.includes('!')) throw new Error('no echo');
    };
    await until(ANSWER_MS, settled, 10).catch(() => {});
    return this.#received.includes('!');
  }

  close(): void {
    clearInterval(this.#pings);
    this.#socket.destroy();
  }
}

class Traffic {
  readonly losses = structuredClone(NO_LOSSES);
  requests = 0;
  readonly #target: Target;
  readonly #webSockets: OpenWebSocket[] = [];
  readonly #loops: Promise<void>[] = [];
  #running = true;

  constructor(target: Target) {
    this.#target = target;
  }

  async add(url: string): Promise<void> {
    const { status, socket } = await send(
      { url: url.replace(/\/\/[^/]*@/, '//'), login: loginIn(new URL(url)), websocket: true, keepOpen: true },
      this.#target,
    );
    this.#webSockets.push(new OpenWebSocket(socket));
    if (status !== 101) throw new Error(`${url} answers a WebSocket with ${status}`);
    for (let count = 0; count < CONNECTIONS_PER_URL; count++) this.#loops.push(this.#loop(new URL(url)));
  }

  async awaitRequests(perConnection: number): Promise<void> {
    const goal = this.requests + perConnection * this.#loops.length;
    const reached = (): void => {
      if (this.requests < goal) throw new Error(`the traffic has stalled: ${JSON.stringify(this.losses)}`);
    };
    await until(60_000, reached, 10);
  }

  async checkWebSockets(): Promise<void> {
    const alive = await Promise.all(this.#webSockets.map((webSocket) => webSocket.stillEchoes()));
    this.losses.lostWebSockets = alive.filter((echoes) => !echoes).length;
  }

  async stop(): Promise<void> {
    this.#running = false;
    for (const webSocket of this.#webSockets) webSocket.close();
    await Promise.all(this.#loops);
  }

  async #loop(url: URL): Promise<void> {
    const client = url.protocol === 'https:' ? https : http;
    while (this.#running) {
      const agent = new client.Agent({ keepAlive: true, maxSockets: 1, rejectUnauthorized: false });
      for (let sent = 0; this.#running && sent < REQUESTS_PER_CONNECTION; sent++) {
        const request = client.get({
          agent,
          host: this.#target.address,
          port: client === https ? this.#target.https : this.#target.http,
          servername: url.hostname,
          path: url.pathname + url.search,
          headers: { host: url.host },
          auth: loginIn(url),
          timeout: ANSWER_MS,
        });
        await this.#judge(request, url);
        if (sent > 0 && !request.reusedSocket) this.losses.closedConnections++;
        await sleep(1);
      }
      agent.destroy();
    }
  }

  async #judge(request: http.ClientRequest, url: URL): Promise<void> {
    request.on('timeout', () => request.destroy(new Error('no answer')));
    // An error after the response has begun is reported by the response too.
    request.on('error', () => {});
    try {
      const [response] = await once(request, 'response');
      await finished(response.resume());
      if (response.statusCode !== 200) throw new Error(`status ${response.statusCode}`);
    } catch (error) {
      const cause = `${url}: ${messageOf(error)}`;
      this.losses.failed[cause] = (this.losses.failed[cause] ?? 0) + 1;
    }
    this.requests++;
  }
}

/** Runs `change` under traffic to `urls`, which must lead to echo pods and may hold a login, and returns what was lost. */
export async function underTraffic(
  urls: string[],
  change: () => Promise<unknown>,
  target: Target = PROXY,
): Promise<{ requests: number; losses: Losses }> {
  if (target === PROXY) assertPrivateNetwork();
  const traffic = new Traffic(target);
  try {
    for (const url of urls) await traffic.add(url);
    await traffic.awaitRequests(2);
    await change();
    await traffic.awaitRequests(TRAILING_REQUESTS);
    await traffic.checkWebSockets();
  } finally {
    await traffic.stop();
  }
  return { requests: traffic.requests, losses: traffic.losses };
}
