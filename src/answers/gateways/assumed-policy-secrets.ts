// A RoutePolicy without its Secret closes its routes. Yet manifests seldom hold Secrets, and few users may read them.

import { createPublicKey } from 'node:crypto';
import { type ObjectRef, ownerKey } from '../../model/owner.ts';
import { objectKey } from '../../objects/keys.ts';
import type { Objects } from '../../objects/objects.ts';
import type { PolicyField, RoutePolicySpec } from '../../objects/route-policy/schema.ts';
import { assumedCertificateData } from './assumed-certificates.ts';

type Reference = PolicyField<'basicAuth'>['secretRef'] & { kind?: string };

type Wanted = [reference: Reference | undefined, data: () => Record<string, string>];

/** No password has it. */
const ASSUMED_HASH = `{SHA}${'A'.repeat(27)}=`;

function assumedKeySet(): Record<string, string> {
  const key = createPublicKey(assumedCertificateData()['tls.crt'] ?? '').export({ format: 'jwk' });
  return { jwks: JSON.stringify({ keys: [key] }) };
}

function ofIdentity({ jwt, oidc }: RoutePolicySpec): Wanted[] {
  return [
    ...(jwt?.providers ?? []).flatMap(({ localJWKS, remoteJWKS }): Wanted[] => [
      [localJWKS?.valueRef, assumedKeySet],
      [remoteJWKS?.caCertificateRef, assumedCertificateData],
    ]),
    [oidc?.clientSecret, () => ({ 'client-secret': 'assumed' })],
    [oidc?.provider.caCertificateRef, assumedCertificateData],
  ];
}

function secretsOf(spec: RoutePolicySpec): Wanted[] {
  const { basicAuth, clientCertificate, backendTLS } = spec;
  const users: Record<string, string> =
    basicAuth?.format === 'KeyPerUser' ? { assumed: ASSUMED_HASH } : { auth: `assumed:${ASSUMED_HASH}` };
  return [
    [basicAuth?.secretRef, () => users],
    [clientCertificate?.caSecretRef, assumedCertificateData],
    [backendTLS?.secretRef, assumedCertificateData],
    ...ofIdentity(spec),
  ];
}

/** Fills in the Secrets that policies name, and that are lacking and `isWanted`. Returns their `ownerKey`s. */
export function assumePolicySecrets(objects: Objects, isWanted: (source: ObjectRef) => boolean): string[] {
  const assumed = new Map<string, Record<string, string>>();
  for (const { namespace, spec } of objects.routePolicies.values()) {
    for (const [reference, data] of secretsOf(spec)) {
      const key =
        reference && reference.kind !== 'ConfigMap' && objectKey(reference.namespace ?? namespace, reference.name);
      if (!key || objects.secrets.get(key) || !isWanted({ kind: 'Secret', key })) continue;
      assumed.set(key, { ...assumed.get(key), ...data() });
    }
  }
  for (const [key, data] of assumed) objects.secrets.set(key, { data });
  return [...assumed.keys()].map((key) => ownerKey({ kind: 'Secret', key }));
}
