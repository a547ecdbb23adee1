// Opens a client's connection to the proxy: TCP, then perhaps a PROXY header, then perhaps TLS.
import { once } from 'node:events';
import net from 'node:net';
import tls from 'node:tls';
import { type Signing, signed } from './certificates.ts';
import { assertPrivateNetwork, CLIENT, PROXY } from './network.ts';

const SILENCE_MS = 30_000;
const CLIENT_PORT = 40000;
const PROXY_V2_SIGNATURE = Buffer.from('\r\n\r\n\0\r\nQUIT\n');

/** Where a proxy listens. */
export interface Target {
  address: string;
  http: number;
  https: number;
}

export interface ConnectOptions {
  from?: string;
  port?: number;
  http2?: boolean;
  clientCert?: Signing;
  proxyProtocol?: { client: string; port?: number; version?: 1 | 2 };
}

/** The header with which a load balancer announces the IPv4 address `client`, who connected to its `port`. */
function proxyHeader(client: string, port: number, version = 1): Buffer {
  if (version === 1) return Buffer.from(`PROXY TCP4 ${client} ${PROXY.address} ${CLIENT_PORT} ${port}\r\n`);
  const addresses = `${client}.${PROXY.address}`.split('.').map(Number);
  const ports = [CLIENT_PORT, port].flatMap((number) => [number >> 8, number & 255]);
  const [proxyCommand, tcpOverIPv4] = [0x21, 0x11];
  const length = addresses.length + ports.length;
  return Buffer.from([...PROXY_V2_SIGNATURE, proxyCommand, tcpOverIPv4, 0, length, ...addresses, ...ports]);
}

/** The addresses of a client of the private network's proxy, which it reaches in the family of its own address. */
export function privateRoute(from = CLIENT): { host: string; localAddress: string } {
  assertPrivateNetwork();
  return { host: net.isIPv6(from) ? PROXY.ipv6Address : PROXY.address, localAddress: from };
}

function endWhenSilent(socket: net.Socket): void {
  socket.setTimeout(SILENCE_MS, () => socket.destroy(new Error(`no answer in ${SILENCE_MS / 1000} s`)));
}

/** With a `servername`, even an empty one, the connection uses TLS. */
export async function connect(target: Target, options: ConnectOptions, servername?: string): Promise<net.Socket> {
  const { from, proxyProtocol, clientCert } = options;
  const secure = servername !== undefined;
  const { cert, key } = clientCert ? signed(clientCert) : {};
  const route = target === PROXY ? privateRoute(from) : { host: target.address, localAddress: from };
  const socket = net.connect({ ...route, port: options.port ?? (secure ? target.https : target.http), noDelay: true });
  await once(socket, 'connect');
  if (proxyProtocol) {
    const { client, port = secure ? 443 : 80, version } = proxyProtocol;
    socket.write(proxyHeader(client, port, version));
  }
  if (!secure) {
    endWhenSilent(socket);
    return socket;
  }
  const ALPNProtocols = [options.http2 ? 'h2' : 'http/1.1'];
  const encrypted = tls.connect({ socket, servername, cert, key, ALPNProtocols, rejectUnauthorized: false });
  endWhenSilent(encrypted);
  await once(encrypted, 'secureConnect');
  return encrypted;
}
