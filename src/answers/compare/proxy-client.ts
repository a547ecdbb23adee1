import type { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { connect } from 'node:net';
import { TLSSocket } from 'node:tls';
import { messageOf, UserError } from '../../support/errors.ts';
import type { ProxyAddress, Scheme } from './address.ts';
import { RequestPace } from './pace.ts';
import type { Probe } from './probes.ts';

const MAX_HEADER_BYTES = 256 * 1024;

export interface Head {
  status: number;
  headers: http.IncomingHttpHeaders;
  certificate?: X509Certificate;
}

export type ProxyAnswer = Head | { failure: string };

export interface ClientOptions {
  requestsPerSecond: number;
  timeoutSeconds: number;
}

function reasonOf(error: unknown): string {
  const { code, name } = error as NodeJS.ErrnoException;
  return name === 'AbortError' ? 'timed out' : (code ?? messageOf(error));
}

/** Sends requests to one proxy and to nothing else: a rule's host is only named, and no redirect is followed. */
export class ProxyClient {
  readonly #address: ProxyAddress;
  readonly #options: ClientOptions;
  readonly #pace: RequestPace;

  constructor(address: ProxyAddress, options: ClientOptions) {
    this.#address = address;
    this.#options = options;
    this.#pace = new RequestPace(options.requestsPerSecond);
  }

  /** `flag` is how the user named this proxy. */
  async assertReachable(scheme: Scheme, flag: string): Promise<void> {
    const { host, ports } = this.#address;
    const socket = connect({ host, port: Number(ports[scheme]) });
    try {
      await once(socket, 'connect', { signal: this.#deadline() });
    } catch (error) {
      const fault = `Cannot connect to ${host}, port ${ports[scheme]}, for ${scheme.toUpperCase()} (${reasonOf(error)}).`;
      throw new UserError(`${fault} Correct ${flag}; http://HOST:PORT or https://HOST:PORT compares one scheme alone.`);
    } finally {
      socket.destroy();
    }
  }

  /** Each request has a connection of its own, which is closed before the body is read. */
  async send({ method, scheme, host, path }: Probe): Promise<ProxyAnswer> {
    await this.#pace.turn();
    const request = (scheme === 'https' ? https : http).request({
      host: this.#address.host,
      port: this.#address.ports[scheme],
      servername: host,
      // The certificate is compared, not trusted, and nothing secret is sent.
      rejectUnauthorized: false,
      agent: false,
      method,
      path,
      headers: { host, 'user-agent': 'portico-compare', accept: '*/*' },
      maxHeaderSize: MAX_HEADER_BYTES,
    });
    try {
      const [response] = await once(request.end(), 'response', { signal: this.#deadline() });
      const { statusCode = 0, headers, socket } = response as http.IncomingMessage;
      const certificate = socket instanceof TLSSocket ? socket.getPeerX509Certificate() : undefined;
      return { status: statusCode, headers, certificate };
    } catch (error) {
      return { failure: reasonOf(error) };
    } finally {
      request.on('error', () => {}).destroy();
    }
  }

  #deadline(): AbortSignal {
    return AbortSignal.timeout(this.#options.timeoutSeconds * 1000);
  }
}
