import { X509Certificate } from 'node:crypto';
import { oncePerObject } from '../../support/once-per-object.ts';
import { tooLong, ValueError } from '../value-error.ts';
import { type DerElement, derElements } from './der.ts';

const FIX = 'Store it as PEM.';

/** Each certificate takes about half a millisecond to read. The bundle of all public CAs has about 150. */
const MAX_CERTIFICATES = { 'tls.crt': 32, 'ca.crt': 250 };
const MAX_REVOCATION_LISTS = 250;

/** The blocks with a matching label, written afresh: Envoy refuses a byte-order mark, and stray text may confuse it. */
export function pemBlocks(text: string, label: RegExp): string[] {
  const blocks = [...text.matchAll(/-----BEGIN ([A-Z0-9 ]{1,40})-----([^-]*)/g)];
  return blocks
    .filter(([, name = '']) => label.test(name))
    .map(([, name, body = '']) => {
      const lines = body.replace(/\s+/g, '').replace(/.{1,64}/g, '$&\n');
      return `-----BEGIN ${name}-----\n${lines}-----END ${name}-----\n`;
    });
}

/** Throws a `ValueError` whose message completes "the Secret ...". */
export function readCertificates(
  text: string,
  key: keyof typeof MAX_CERTIFICATES,
): { pem: string; first: X509Certificate } {
  const blocks = pemBlocks(text, /^CERTIFICATE$/);
  if (blocks.length > MAX_CERTIFICATES[key])
    throw tooLong(`has more than ${MAX_CERTIFICATES[key]} certificates in ${key}`);
  let certificates: X509Certificate[];
  try {
    certificates = blocks.map((block) => new X509Certificate(block));
  } catch {
    throw new ValueError(`has a damaged certificate in ${key}`, FIX);
  }
  const [first] = certificates;
  if (!first) throw new ValueError(`has no PEM certificate in ${key}`, FIX);
  return { pem: blocks.join(''), first };
}

/** The `ca.crt` of a Secret, which every route that trusts it asks for. Throws as `readCertificates` does. */
export const readAuthorities = oncePerObject(
  (data: Record<string, string>): string => readCertificates(data['ca.crt'] ?? '', 'ca.crt').pem,
);

export function derOf(block: string): Buffer {
  return Buffer.from(block.replace(/-----.*-----/g, ''), 'base64');
}

/** The types of the children of the one DER element in the block. */
function derTypes(block: string): DerElement['type'][] {
  const [whole, ...rest] = derElements(derOf(block), 2);
  return rest.length > 0 ? [] : derElements(whole?.content, 4).map(({ type }) => type);
}

/** What is signed, how, and the signature. */
const SIGNED_STRUCTURE = 'SEQUENCE,SEQUENCE,BIT STRING';

/** The `ca.crl` of a Secret, if it has one. */
export const readRevocations = oncePerObject((data: Record<string, string>): string | undefined => {
  if (!data['ca.crl']) return undefined;
  const blocks = pemBlocks(data['ca.crl'], /^X509 CRL$/);
  if (blocks.length > MAX_REVOCATION_LISTS) throw tooLong(`has more than ${MAX_REVOCATION_LISTS} lists in ca.crl`);
  const isWhole = (block: string): boolean => derTypes(block).join() === SIGNED_STRUCTURE;
  if (blocks.length === 0 || !blocks.every(isWhole))
    throw new ValueError('has no whole revocation list in ca.crl', FIX);
  return blocks.join('');
});
