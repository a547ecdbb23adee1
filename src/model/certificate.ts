import type { KeyPair } from './backend.ts';
import { wildcardOver } from './match.ts';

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

/** Whom clients' certificates must come from. Unless one `isRequired`, routes decide what a missing or invalid one means. */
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
  /** The handshake fails without a valid certificate. */
  isRequired?: boolean;
}

export function covers(certificate: Pick<Certificate, 'names'>, host: string): boolean {
  const wildcard = wildcardOver(host);
  return certificate.names.some((name) => name === host || name === wildcard);
}
