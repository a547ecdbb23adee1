import type { TlsParameters } from './backend.ts';
import type { ClientCa } from './certificate.ts';
import { keyInFleet } from './fleet.ts';
import type { StreamShare } from './port.ts';

/** What happens to a TLS connection. */
export type Handshake =
  | {
      kind: 'terminate';
      /** An id in `Model.certificates`. */
      certificate: string;
      /** The proxy presents whichever suits the client's name and key types. */
      moreCertificates?: string[];
      /** For the condition `madeForOtherThan`. It has no spaces. */
      id?: string;
      /** With it, the decrypted bytes go there unread. Otherwise they are requests for the port's hosts. */
      stream?: StreamShare[];
      clientCa?: ClientCa;
      ciphers?: string[];
      versions?: Pick<TlsParameters, 'minVersion' | 'maxVersion'>;
      preferClientCiphers?: true;
    }
  | { kind: 'passthrough'; shares: StreamShare[] };

export type Termination = Extract<Handshake, { kind: 'terminate' }>;

export function certificateIdsOf({ certificate, moreCertificates = [] }: Termination): string[] {
  return [certificate, ...moreCertificates];
}

/** Where the connection goes, unless it carries requests. */
export function streamOf(handshake: Handshake): StreamShare[] | undefined {
  return handshake.kind === 'passthrough' ? handshake.shares : handshake.stream;
}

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
