// A gRPC call that streams both ways for as long as a test lasts, to a pod that sends every message back.
import { once } from 'node:events';
import http2 from 'node:http2';
import { connect, type Target } from './connect.ts';
import { GRPC_ECHO_PATH } from './echo.ts';

/** One empty message, in gRPC's framing. */
const MESSAGE = Buffer.alloc(5);

export class GrpcStream {
  readonly #session: http2.ClientHttp2Session;
  readonly #stream: http2.ClientHttp2Stream;

  static async to(url: string, target: Target): Promise<GrpcStream> {
    const { protocol, hostname } = new URL(url);
    const socket = await connect(target, { http2: true }, protocol === 'https:' ? hostname : undefined);
    const stream = new GrpcStream(http2.connect(url, { createConnection: () => socket.setTimeout(0) }));
    if (!(await stream.stillEchoes())) throw new Error(`${url} does not stream`);
    return stream;
  }

  private constructor(session: http2.ClientHttp2Session) {
    this.#session = session.on('error', () => {});
    const headers = { ':method': 'POST', ':path': GRPC_ECHO_PATH, 'content-type': 'application/grpc', te: 'trailers' };
    this.#stream = session.request(headers).on('error', () => {});
  }

  async stillEchoes(): Promise<boolean> {
    if (this.#stream.closed) return false;
    this.#stream.write(MESSAGE);
    const [echoed] = await once(this.#stream, 'data', { signal: AbortSignal.timeout(10_000) }).catch(() => []);
    return echoed?.equals(MESSAGE) === true;
  }

  close(): void {
    this.#session.destroy();
  }
}
