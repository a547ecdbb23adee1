import type { Backend, KeyPair, TlsParameters } from './backend.ts';
import { EVERY_PATH, NO_ORIGIN, type Route } from './route.ts';

/** The name of the host that takes every request that no other host names. */
export const CATCH_ALL = '_';

/** The id of the certificate for clients that name no host with one of its own. */
export const DEFAULT_CERTIFICATE = 'default';

export interface Certificate extends KeyPair {
  /** The DNS names that it covers: its SANs and its CN. */
  names: string[];
  /** Both in seconds since 1970. */
  notBefore: number;
  notAfter: number;
}

/** What a certificate's id stands for. `self-signed` is made at random by each controller. */
export type ServedCertificate = Certificate | 'self-signed';

/** Whom clients' certificates must come from. Routes decide what a missing or invalid one means. */
export interface ClientCa {
  id: string;
  certificates: string;
  revocations?: string;
  /** The SHA-256 of each certificate, in hex. */
  fingerprints: string[];
  /** The serial numbers in `revocations`, in hex without leading zeros. Absent if there are very many. */
  revoked?: string[];
  /** The most intermediate CAs in a chain. */
  depth: number;
}

/** What happens to a TLS connection that names the host. */
export type Handshake =
  | {
      kind: 'terminate';
      /** An id in `Model.certificates`. */
      certificate: string;
      clientCa?: ClientCa;
      ciphers?: string[];
      versions?: Pick<TlsParameters, 'minVersion' | 'maxVersion'>;
      preferClientCiphers?: true;
    }
  | { kind: 'passthrough'; backend: Backend };

export interface Host {
  /** A DNS name, `*.` and a name for any one label under it, or `CATCH_ALL`. */
  name: string;
  /** Without one, the wildcard host above it decides, and failing that the default certificate is served. */
  handshake?: Handshake;
  /** The last one matches every request. */
  routes: Route[];
}

/** Stands in for a host that a bug has kept from being built, whose guards must not be lost. */
export function closedHost(name: string): Host {
  const action = {
    kind: 'reply',
    status: 503,
    cause: "the host is closed by a bug in Portico; see the controller's log",
  } as const;
  return { name, routes: [{ origin: NO_ORIGIN, path: EVERY_PATH, when: [], action, responseHeaders: [] }] };
}

/** The wildcard host that covers a name. */
export function wildcardOver(name: string): string | undefined {
  const dot = name.indexOf('.');
  return dot > 0 && !name.startsWith('*.') ? `*${name.slice(dot)}` : undefined;
}

export function covers(certificate: Pick<Certificate, 'names'>, host: string): boolean {
  const wildcard = wildcardOver(host);
  return certificate.names.some((name) => name === host || name === wildcard);
}

/** A port whose bytes or datagrams go to a backend unread. */
export interface Stream {
  protocol: 'tcp' | 'udp';
  port: number;
  backend: Backend;
  /** Clients begin with a PROXY header. */
  proxyProtocol: boolean;
}
