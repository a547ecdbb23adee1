// The key pairs and the authorities that Gateways, ListenerSets and BackendTLSPolicies refer to.

import type { Reader } from '../incremental/reader.ts';
import type { ObjectRef } from '../model/owner.ts';
import type { Reference } from '../objects/gateway-api/types.ts';
import { isNamespacedKey } from '../objects/keys.ts';
import { readAuthorities } from '../references/certificates/pem.ts';
import { isUnreadable } from '../references/unreadable.ts';
import { ValueError } from '../references/value-error.ts';
import type { GatewayFault } from './faults.ts';
import { keyOfReferent, missingGrant } from './grants.ts';
import type { GatewayLookups } from './lookups.ts';

/** A reference, and where it stands. */
export interface HeldReference {
  holder: ObjectRef;
  reference: Reference;
  field: string;
}

/** The key of a Secret that holds a usable key pair. `reason` is that of any fault but a missing grant. */
export function resolveKeyPair(
  read: Reader,
  { grants, references }: GatewayLookups,
  { holder, reference, field }: HeldReference,
  reason: GatewayFault['reason'],
): string | GatewayFault {
  const fix = 'Name a Secret of the type kubernetes.io/tls, with a certificate and its key.';
  const forbidden = missingGrant(read, grants, holder, reference, field);
  if (forbidden) return forbidden;
  if (reference.group !== '' || reference.kind !== 'Secret') {
    return { reason, field, message: `It names a ${describeKind(reference)}, which holds no key pair.`, fix };
  }
  const key = keyOfReferent(holder, reference);
  const coverage = isNamespacedKey(key) ? read.get(references.coverage, key) : undefined;
  if (coverage && 'names' in coverage) return key;
  return { reason, field, message: `The Secret ${key} ${coverage?.unusable ?? 'does not exist'}.`, fix };
}

export function describeKind({ group, kind }: Pick<Reference, 'group' | 'kind'>): string {
  return group === '' ? kind : `${kind} of ${group}`;
}

/** PEM. `kindReason` is that of a reference to something other than a ConfigMap or a Secret. */
export function resolveAuthorities(
  read: Reader,
  { grants, objects }: GatewayLookups,
  { holder, reference, field }: HeldReference,
  kindReason: GatewayFault['reason'],
): string | GatewayFault {
  const { group, kind } = reference;
  const fix = 'Name a ConfigMap or a Secret that has PEM certificates under ca.crt.';
  if (group !== '' || (kind !== 'ConfigMap' && kind !== 'Secret')) {
    return { reason: kindReason, field, message: `It names a ${describeKind(reference)}, which holds no CA.`, fix };
  }
  const forbidden = missingGrant(read, grants, holder, reference, field);
  if (forbidden) return forbidden;
  const key = keyOfReferent(holder, reference);
  const invalid = (clause: string): GatewayFault => ({
    reason: 'InvalidCACertificateRef',
    field,
    message: `The ${kind} ${key} ${clause}.`,
    fix,
  });
  const found = isNamespacedKey(key) && read.get(kind === 'Secret' ? objects.secrets : objects.configMaps, key);
  if (!found) return invalid(isUnreadable(read, objects, kind, key) ? 'cannot be read' : 'does not exist');
  try {
    return readAuthorities(found.data);
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return invalid(error.message);
  }
}

/** Parts what the two functions above return. */
export function partResolved(results: readonly (string | GatewayFault)[]): { found: string[]; faults: GatewayFault[] } {
  return {
    found: [...new Set(results.filter((result) => typeof result === 'string'))],
    faults: results.filter((result) => typeof result !== 'string'),
  };
}

/** The model's ids for Gateways' certificates differ from those of Ingresses, which fall back on a default. */
export const GATEWAY_CERTIFICATE = 'gateway/';
