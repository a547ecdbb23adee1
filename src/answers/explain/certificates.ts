// What has become of each TLS Secret. The model does not know today's date, so that is judged here.
import type { Certificate } from '../../model/certificate.ts';
import { covers, DEFAULT_CERTIFICATE } from '../../model/certificate.ts';
import { CATCH_ALL, type Host } from '../../model/host.ts';
import { handshakeOfHost } from '../../model/model.ts';
import { FIX_FOR_UNREADABLE } from '../../references/unreadable.ts';
import { secretMeantFor } from '../ingresses/tls-entries.ts';
import type { Routing } from './routing.ts';

export type Validity = 'valid' | 'expiring' | 'expired' | 'not-yet-valid';

/** Why another certificate is served in place of a Secret's. */
export interface SecretFault {
  state: 'missing' | 'unusable' | 'mismatched';
  /** It completes "the Secret ...". */
  clause: string;
  fix: string;
}

/** A Secret that is asked for. A mismatched one has both a certificate and a fault. */
export interface SecretUse {
  secret: string;
  certificate?: Certificate;
  fault?: SecretFault;
}

const EXPIRY_WARNING_MS = 14 * 24 * 60 * 60 * 1000;

export function validityOf({ notBefore, notAfter }: Certificate, now: number): Validity {
  if (notAfter * 1000 <= now) return 'expired';
  if (notBefore * 1000 > now) return 'not-yet-valid';
  return notAfter * 1000 - now > EXPIRY_WARNING_MS ? 'valid' : 'expiring';
}

/** RFC 3339. */
export function timeOf(seconds: number): string {
  return new Date(seconds * 1000).toISOString();
}

export function useOfSecret({ keyPairs }: Routing, secret: string): SecretUse {
  const pair = keyPairs.get(secret);
  if (!pair) {
    return { secret, fault: { state: 'missing', clause: 'does not exist', fix: 'Create it, or correct the name.' } };
  }
  if ('certificate' in pair) return { secret, certificate: pair.certificate };
  const fix = pair.unreadable ? FIX_FOR_UNREADABLE : 'Issue it again.';
  return { secret, fault: { state: 'unusable', clause: pair.unusable, fix } };
}

/** The Secret that a host asks for, whether or not it gets it. Nothing if it is content with the default certificate. */
export function useOfHost(routing: Routing, host: Host): SecretUse | undefined {
  const { name } = host;
  const handshake = handshakeOfHost(routing.model, host);
  if (handshake?.kind !== 'terminate') return undefined;
  if (handshake.certificate !== DEFAULT_CERTIFICATE) return useOfSecret(routing, handshake.certificate);
  const meant = name === CATCH_ALL ? undefined : secretMeantFor(routing, name);
  const use = meant === undefined ? undefined : useOfSecret(routing, meant);
  if (!use?.certificate || covers(use.certificate, name)) return use;
  const fix = 'Issue it with that name as a SAN.';
  return { ...use, fault: { state: 'mismatched', clause: 'does not cover the host', fix } };
}

/** The Secret of `--default-ssl-certificate`. */
export function useOfDefault(routing: Routing): SecretUse | undefined {
  return routing.defaultSecret === undefined ? undefined : useOfSecret(routing, routing.defaultSecret);
}

/** What is served in place of a Secret with a fault. */
export function defaultSourceOf({ model }: Routing): 'default' | 'generated' {
  return typeof model.certificates.get(DEFAULT_CERTIFICATE) === 'object' ? 'default' : 'generated';
}
