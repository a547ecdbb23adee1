import type { X509Certificate } from 'node:crypto';
import { tooLong } from '../value-error.ts';
import { type DerElement, derElements, firstContent, objectIdentifier } from './der.ts';

/** What Envoy minds in a certificate and Node does not expose. RFC 5280, section 4.1, has the structure. */
export interface CertificateDetails {
  /** Its key usage has digitalSignature. One that states no usage may be used for anything. */
  maySign: boolean;
  demandsStapling: boolean;
  /** Its key's curve is given by name, and not by its numbers. */
  namesCurve: boolean;
}

/** A public CA's certificates have about ten. */
const MAX_EXTENSIONS = 100;
const MAX_FIELDS = 10;

const KEY_USAGE = objectIdentifier('2.5.29.15');
const TLS_FEATURE = objectIdentifier('1.3.6.1.5.5.7.1.24');
const DIGITAL_SIGNATURE = 0x80;

interface Extension {
  id: Buffer | undefined;
  value: Buffer | undefined;
}

function extensionsIn(fields: readonly DerElement[]): Extension[] {
  const list = firstContent(fields.find(({ type }) => type === '[3]')?.content);
  const extensions = derElements(list, MAX_EXTENSIONS + 1);
  if (extensions.length > MAX_EXTENSIONS) throw tooLong(`has a certificate with over ${MAX_EXTENSIONS} extensions`);
  return extensions.map(({ content }) => {
    // The flag `critical` may stand between the two.
    const parts = derElements(content, 3);
    return { id: parts[0]?.content, value: parts.at(-1)?.content };
  });
}

function allowsSigning(keyUsage: Extension): boolean {
  // A bit string begins with the number of its unused bits.
  const [_unused, bits = 0] = firstContent(keyUsage.value) ?? [];
  return (bits & DIGITAL_SIGNATURE) !== 0;
}

/** Throws if the certificate is not DER, or has too many extensions. */
export function certificateDetails({ raw }: X509Certificate): CertificateDetails {
  const fields = derElements(firstContent(firstContent(raw)), MAX_FIELDS);
  const [_signature, _issuer, _validity, _subject, publicKey] = fields.filter(({ type }) => type === 'SEQUENCE');
  if (!publicKey) throw new Error('The certificate is not DER.');
  const [_algorithm, parameters] = derElements(firstContent(publicKey.content), 2);
  const extensions = extensionsIn(fields);
  const withId = (wanted: Buffer): Extension[] => extensions.filter(({ id }) => id?.equals(wanted));
  return {
    maySign: withId(KEY_USAGE).every(allowsSigning),
    demandsStapling: withId(TLS_FEATURE).length > 0,
    namesCurve: parameters?.type === 'OBJECT IDENTIFIER',
  };
}
