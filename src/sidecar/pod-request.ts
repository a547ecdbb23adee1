import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { connect, type Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { SPOOL_TARGET_HEADER } from '../support/spool.ts';

/** The default of `proxy-connect-timeout`. */
const CONNECT_TIMEOUT_MS = 5000;

const NOT_PASSED_ON = new Set(['transfer-encoding', 'connection', SPOOL_TARGET_HEADER]);

/** The request line and headers as Envoy wrote them, up to where the length will stand. */
function headOf({ method, url = '', rawHeaders }: IncomingMessage): string {
  const lines = [`${method} ${url.replace(/^\w+:\/\/[^/]*/, '')} HTTP/1.1`];
  for (let at = 0; at < rawHeaders.length; at += 2) {
    const [name = '', value] = rawHeaders.slice(at, at + 2);
    if (!NOT_PASSED_ON.has(name.toLowerCase())) lines.push(`${name}: ${value}`);
  }
  return `${lines.join('\r\n')}\r\nConnection: close\r\n`;
}

/**
 * A spooled request on its way to the pod. Its head is begun at once and finished with the body, so that a dead pod is
 * noticed while Envoy can still try another, and a pod that shuts down waits for the request. Node's HTTP client can
 * only send a head whole.
 */
export class PodRequest {
  readonly #request: IncomingMessage;
  #socket?: Socket;

  constructor(request: IncomingMessage) {
    this.#request = request;
    request.socket.once('close', () => this.#socket?.destroy());
  }

  async begin(): Promise<Socket> {
    const [, host, port] = /^\[?(.*?)\]?:(\d+)$/.exec(String(this.#request.headers[SPOOL_TARGET_HEADER])) ?? [];
    this.#socket?.destroy();
    const socket = connect({ host, port: Number(port), noDelay: true });
    this.#socket = socket;
    // The error is followed by `close`, which is handled.
    socket.on('error', () => {});
    await once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
    socket.write(headOf(this.#request), 'latin1');
    return socket;
  }

  /** Sends the rest, and passes the pod's answer to Envoy byte for byte. Resolves when the pod's connection is closed. */
  async finish(body: Readable, length: number): Promise<void> {
    const socket = this.#stillWaiting() ?? (await this.begin());
    const envoy = this.#request.socket;
    socket.write(`Content-Length: ${length}\r\n\r\n`);
    body.on('error', () => socket.destroy()).pipe(socket, { end: false });
    socket.pipe(envoy);
    await new Promise((resolve) => socket.once('close', resolve));
    body.destroy();
    envoy.end();
  }

  /** During a slow upload, the pod may have given up on the unfinished head, with or without a 408. */
  #stillWaiting(): Socket | undefined {
    const socket = this.#socket;
    return socket?.readyState === 'open' && socket.bytesRead === 0 ? socket : undefined;
  }
}
