// One client's connection that stays open across requests, and across changes to the configuration.
import { once } from 'node:events';
import http from 'node:http';
import type { Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { type ConnectOptions, connect, type Target } from './connect.ts';
import { type Seen, seenIn } from './echo.ts';

export interface Reply {
  status: number;
  /** The proxy says that it closes the connection. */
  closes: boolean;
  seen?: Seen;
}

export class OpenConnection {
  readonly #agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
  readonly #host: string;

  /** `url` gives the scheme and the host. */
  static async to(url: string, target: Target, options: ConnectOptions = {}): Promise<OpenConnection> {
    const { protocol, hostname } = new URL(url);
    return new OpenConnection(await connect(target, options, protocol === 'https:' ? hostname : undefined), hostname);
  }

  constructor(socket: Socket, host: string) {
    this.#host = host;
    this.#agent.createConnection = () => socket.setTimeout(0);
  }

  async get(headers: http.OutgoingHttpHeaders = {}): Promise<Reply> {
    const [response] = await once(
      http.get({ agent: this.#agent, headers: { host: this.#host, ...headers } }),
      'response',
    );
    const seen = seenIn(await text(response));
    return { status: response.statusCode, closes: response.headers.connection === 'close', seen };
  }
}
