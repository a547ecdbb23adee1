import { createHash } from 'node:crypto';
import type { ClientCa } from '../../model/certificate.ts';
import { oncePerObject } from '../../support/once-per-object.ts';
import { type DerElement, derElements, firstContent } from './der.ts';
import { derOf, pemBlocks } from './pem.ts';

/** Every host that uses a list carries its entries. Beyond this many, a change refuses each open connection once. */
const MAX_LISTED_SERIALS = 250;

/** The version, the algorithm, the issuer, two times, the entries and the extensions. */
const MAX_LIST_FIELDS = 7;

function entriesOf(list: string): DerElement[] {
  const fields = derElements(firstContent(firstContent(derOf(list))), MAX_LIST_FIELDS);
  const [_algorithm, _issuer, entries] = fields.filter(({ type }) => type === 'SEQUENCE');
  return derElements(entries?.content, MAX_LISTED_SERIALS + 1);
}

/** `undefined` if there are too many, of which the rest are not read. */
function serialsIn(lists: readonly string[]): string[] | undefined {
  const entries: DerElement[] = [];
  for (const list of lists) {
    entries.push(...entriesOf(list));
    if (entries.length > MAX_LISTED_SERIALS) return undefined;
  }
  const serials = entries.map(({ content }) => firstContent(content)?.toString('hex') ?? '');
  return serials.map((serial) => serial.replace(/^0+(?=.)/, '')).sort();
}

/** What tells whether a connection that is already open would still be trusted. The Secret's data has been checked. */
export const readTrust = oncePerObject((data: Record<string, string>): Pick<ClientCa, 'fingerprints' | 'revoked'> => {
  const certificates = pemBlocks(data['ca.crt'] ?? '', /^CERTIFICATE$/);
  return {
    fingerprints: certificates.map((pem) => createHash('sha256').update(derOf(pem)).digest('hex')).sort(),
    revoked: serialsIn(pemBlocks(data['ca.crl'] ?? '', /^X509 CRL$/)),
  };
});
