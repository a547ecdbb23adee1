import type { Backend, TlsParameters } from './backend.ts';
import { keyInFleet } from './fleet.ts';
import type { Origin } from './owner.ts';
import type { Termination } from './server-name.ts';

/** The names of a fleet's usual two ports. A proxy may say that it has other numbers for these. */
export const HTTP_PORT = 'http';
export const HTTPS_PORT = 'https';

interface Socket {
  fleet: string;
  /** Unique in the fleet, without spaces. It is in the proxy's statistics, and changing it closes the connections. */
  name: string;
  /** The number that the proxy listens on. */
  bind: number;
  origin: Origin;
}

/** What clients connect to, which a load balancer in front may make differ from the socket. */
export interface PublicAddress {
  scheme: 'http' | 'https';
  port: number;
}

export interface HttpPort extends Socket {
  kind: 'http';
  /** See `Host.table`. */
  table: string;
  public: PublicAddress;
}

export interface TlsSettings {
  parameters: TlsParameters;
  http2: boolean;
  sessionTickets: boolean;
  /** Sessions are kept, so that a client can resume one by its id. */
  sessionCache: boolean;
  sessionSeconds?: number;
}

/** Its `ServerName`s decide what becomes of a connection. */
export interface TlsPort extends Socket {
  kind: 'tls';
  table: string;
  public: PublicAddress;
  tls: TlsSettings;
  /** For a name that no `ServerName` takes. Without one, such a connection is refused. */
  defaultHandshake?: Termination;
  /** Refuse a name that only `CATCH_ALL` or `defaultHandshake` would take. Their open connections stay. */
  refusesOtherNames: boolean;
  /** Its hosts' routes may have the condition `madeForOtherThan`. */
  notesMisdirection?: true;
  /** How long a connection that is passed through may be idle. */
  idleSeconds: number;
}

/** Every request is redirected to HTTPS. */
export interface RedirectPort extends Socket {
  kind: 'redirect';
  status: 301 | 302 | 307 | 308;
  /** Clients begin with a PROXY header. */
  proxyProtocol: boolean;
}

/** A part of the connections or datagrams. One without a backend is refused, as are all if there is no share. */
export interface StreamShare {
  backend?: Backend;
  weight: number;
}

export function backendsOfShares(shares: readonly StreamShare[] = []): Backend[] {
  return shares.flatMap(({ backend }) => backend ?? []);
}

/** Its bytes or datagrams go to a backend unread. */
export interface StreamPort extends Socket {
  kind: 'tcp' | 'udp';
  shares: StreamShare[];
  /** Clients begin with a PROXY header. */
  proxyProtocol: boolean;
  idleSeconds: number;
  /** How many pods are tried for one TCP connection. */
  attempts: number;
}

/** A port whose requests choose among hosts. */
export type WebPort = HttpPort | TlsPort;

/** One socket of a fleet. */
export type Port = WebPort | RedirectPort | StreamPort;

export function portKey({ fleet, name }: Pick<Port, 'fleet' | 'name'>): string {
  return keyInFleet(fleet, name);
}

export function isWebPort(port: Port): port is WebPort {
  return port.kind === 'http' || port.kind === 'tls';
}

export function isStreamPort(port: Port): port is StreamPort {
  return port.kind === 'tcp' || port.kind === 'udp';
}
