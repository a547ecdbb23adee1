import type { Reader } from '../incremental/reader.ts';
import { CATCH_ALL } from '../model/host.ts';
import type { Port, TlsSettings } from '../model/port.ts';
import { claimsFor, listenerFor, type NameClaims } from './claims.ts';
import { type GatewaySocket, opensPort } from './listeners/sockets.ts';
import { firstByRank } from './precedence.ts';
import { STREAM_IDLE_SECONDS } from './routes/timeouts.ts';

const TLS_SETTINGS: TlsSettings = {
  parameters: { minVersion: '1.2', maxVersion: '1.3' },
  http2: true,
  sessionTickets: true,
  sessionCache: true,
};

const UDP_IDLE_SECONDS = 60;
const CONNECT_ATTEMPTS = 3;

/** Also the name of its table of hosts. */
export function portNameOf({ family, bind }: GatewaySocket): string {
  return `${family}-${bind}`;
}

/** A port for TCP or UDP stays closed until a route attaches to it. Only the oldest route gets its traffic. */
export function portOf(read: Reader, claims: NameClaims, socket: GatewaySocket, key: string): Port | undefined {
  const { gateway: fleet, family, port, bind } = socket;
  if (!family || !opensPort(socket)) return undefined;
  const name = portNameOf(socket);
  const common = { fleet, name, bind, origin: { object: { kind: 'Gateway', key: fleet }, field: 'spec.listeners' } };
  if (family === 'http') return { ...common, kind: family, table: name, public: { scheme: 'http', port } };
  if (family === 'tls') {
    return {
      ...common,
      kind: family,
      table: name,
      public: { scheme: 'https', port },
      tls: TLS_SETTINGS,
      refusesOtherNames: false,
      notesMisdirection: true,
      idleSeconds: STREAM_IDLE_SECONDS,
    };
  }
  const listener = listenerFor(read, claims, key, CATCH_ALL);
  const route = listener?.isServed && firstByRank(claimsFor(read, claims, listener, CATCH_ALL).flat());
  if (!route) return undefined;
  return {
    ...common,
    kind: family,
    shares: route.shares,
    proxyProtocol: false,
    idleSeconds: family === 'udp' ? UDP_IDLE_SECONDS : STREAM_IDLE_SECONDS,
    attempts: CONNECT_ATTEMPTS,
  };
}
