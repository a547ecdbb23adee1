import type { Backend, TlsParameters } from './backend.ts';
import type { ClientCa } from './certificate.ts';
import { keyInFleet } from './fleet.ts';

/** What happens to a TLS connection. */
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

export type Termination = Extract<Handshake, { kind: 'terminate' }>;

/** What a TLS port does with the connections that ask for one name. */
export interface ServerName {
  fleet: string;
  /** The name of a `TlsPort`. */
  port: string;
  /** Spelt as a host's name is. The exact name beats the wildcard above it, and that beats `CATCH_ALL`. */
  name: string;
  handshake: Handshake;
}

/**
 * Envoy reads a port's whole list of names whenever one is added. So where this many share a handshake with the wildcard
 * above them, it is given only the wildcard.
 */
export const NAMES_FOR_A_WILDCARD = 100;

export function serverNameKey({ fleet, port, name }: Omit<ServerName, 'handshake'>): string {
  return keyInFleet(fleet, `${port} ${name}`);
}
