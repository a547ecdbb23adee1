import { createHash } from 'node:crypto';
import type { ClientCa } from '../../model/certificate.ts';
import { oncePerObject } from '../../support/once-per-object.ts';
import { derElements, SEQUENCE } from './der.ts';
import { derOf, pemBlocks } from './pem.ts';

/** Every host that uses a list carries its entries. Beyond this many, a change refuses each open connection once. */
const MAX_LISTED_SERIALS = 250;

/** The version, the algorithm, the issuer, two times, the entries and the extensions. */
const MAX_LIST_FIELDS = 7;

function serialsIn(list: string): string[] {
  const [whole] = derElements(derOf(list), 1);
  const [signed] = derElements(whole?.content, 1);
  const sequences = derElements(signed?.content, MAX_LIST_FIELDS).filter(({ tag }) => tag === SEQUENCE);
  const [_algorithm, _issuer, entries] = sequences;
  return derElements(entries?.content, MAX_LISTED_SERIALS + 1).map(({ content }) => {
    const [serial] = derElements(content, 1);
    return serial?.content.toString('hex').replace(/^0+(?=.)/, '') ?? '';
  });
}

/** What tells whether a connection that is already open would still be trusted. The Secret's data has been checked. */
export const readTrust = oncePerObject((data: Record<string, string>): Pick<ClientCa, 'fingerprints' | 'revoked'> => {
  const certificates = pemBlocks(data['ca.crt'] ?? '', /^CERTIFICATE$/);
  const serials = pemBlocks(data['ca.crl'] ?? '', /^X509 CRL$/).flatMap(serialsIn);
  return {
    fingerprints: certificates.map((pem) => createHash('sha256').update(derOf(pem)).digest('hex')).sort(),
    revoked: serials.length > MAX_LISTED_SERIALS ? undefined : serials.sort(),
  };
});
