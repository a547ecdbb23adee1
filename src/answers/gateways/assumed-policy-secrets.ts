// A RoutePolicy without its Secret closes its routes. Yet manifests seldom hold Secrets, and few users may read them.

import { type ObjectRef, ownerKey } from '../../model/owner.ts';
import { objectKey } from '../../objects/keys.ts';
import type { Objects } from '../../objects/objects.ts';
import type { PolicyField, RoutePolicySpec } from '../../objects/route-policy/schema.ts';
import { assumedCertificateData } from './assumed-certificates.ts';

type Wanted = [reference: PolicyField<'basicAuth'>['secretRef'] | undefined, data: () => Record<string, string>];

/** No password has it. */
const ASSUMED_HASH = `{SHA}${'A'.repeat(27)}=`;

function secretsOf({ basicAuth, clientCertificate, backendTLS }: RoutePolicySpec): Wanted[] {
  const users: Record<string, string> =
    basicAuth?.format === 'KeyPerUser' ? { assumed: ASSUMED_HASH } : { auth: `assumed:${ASSUMED_HASH}` };
  return [
    [basicAuth?.secretRef, () => users],
    [clientCertificate?.caSecretRef, assumedCertificateData],
    [backendTLS?.secretRef, assumedCertificateData],
  ];
}

/** Fills in the Secrets that policies name, and that are lacking and `isWanted`. Returns their `ownerKey`s. */
export function assumePolicySecrets(objects: Objects, isWanted: (source: ObjectRef) => boolean): string[] {
  const assumed = new Map<string, Record<string, string>>();
  for (const { namespace, spec } of objects.routePolicies.values()) {
    for (const [reference, data] of secretsOf(spec)) {
      const key = reference && objectKey(reference.namespace ?? namespace, reference.name);
      if (!key || objects.secrets.get(key) || !isWanted({ kind: 'Secret', key })) continue;
      assumed.set(key, { ...assumed.get(key), ...data() });
    }
  }
  for (const [key, data] of assumed) objects.secrets.set(key, { data });
  return [...assumed.keys()].map((key) => ownerKey({ kind: 'Secret', key }));
}
