// A listener without its certificate serves nothing, which hides all its routes. Yet manifests seldom hold Secrets,
// and few users may read those of a cluster.

import type { KeyPair } from '../../model/backend.ts';
import type { Certificate } from '../../model/certificate.ts';
import { type ObjectRef, ownerKey } from '../../model/owner.ts';
import type { Objects } from '../../objects/objects.ts';
import { createSelfSigned } from '../../pki/self-signed.ts';
import type { Inventory } from '../survey/inventory.ts';
import { someOf } from '../terminal.ts';
import { certificateSourcesIn } from './objects.ts';

const ASSUMED_NAME = 'assumed.invalid';

/** The same for all, so that the two sides of a diff agree. */
let standIn: KeyPair | undefined;

export function assumedCertificateData(): Record<string, string> {
  standIn ??= createSelfSigned(ASSUMED_NAME, ASSUMED_NAME);
  return { 'tls.crt': standIn.chain, 'tls.key': standIn.key, 'ca.crt': standIn.chain };
}

export function isAssumedCertificate({ names }: Certificate): boolean {
  return names.includes(ASSUMED_NAME);
}

export function lacksSource({ secrets, configMaps }: Objects, { kind, key }: ObjectRef): boolean {
  return !(kind === 'Secret' ? secrets : configMaps).get(key);
}

/** Whether a Secret or ConfigMap that was not found may exist all the same. */
export function mayExist({ cluster, refused }: Pick<Inventory, 'cluster' | 'refused'>, source: ObjectRef): boolean {
  return cluster === undefined || refused.has(ownerKey(source));
}

/** Fills in the Secrets and ConfigMaps that are named, lacking and `isWanted`, and returns their `ownerKey`s. */
export function assumeCertificates(objects: Objects, isWanted: (source: ObjectRef) => boolean): string[] {
  const lacking = certificateSourcesIn(objects).filter(
    (source) => ['Secret', 'ConfigMap'].includes(source.kind) && lacksSource(objects, source) && isWanted(source),
  );
  for (const { kind, key } of lacking) {
    (kind === 'Secret' ? objects.secrets : objects.configMaps).set(key, { data: assumedCertificateData() });
  }
  return lacking.map(ownerKey);
}

export function assumedCertificatesNote(assumed: readonly string[]): string[] {
  if (assumed.length === 0) return [];
  const names = someOf([...new Set(assumed)].sort());
  return [`${names} could not be seen, so sound contents are assumed. Without them, traffic is refused.`];
}
