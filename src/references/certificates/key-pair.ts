import { createPrivateKey, type KeyObject, type X509Certificate } from 'node:crypto';
import type { Certificate } from '../../model/certificate.ts';
import { ValueError } from '../value-error.ts';
import { derElements, firstContent } from './der.ts';
import { type CertificateDetails, certificateDetails } from './details.ts';
import { pemBlocks, readCertificates } from './pem.ts';

interface Unusable {
  /** It completes "the Secret ...". */
  unusable: string;
  unreadable?: true;
}

export type CheckedKeyPair = { certificate: Certificate } | Unusable;

export const UNREADABLE_PAIR: CheckedKeyPair = { unusable: 'cannot be read', unreadable: true };

/** What routing needs to know of a key pair. It outlasts a renewal. */
export type Coverage = { names: string[] } | Unusable;

export function coverageOf(pair: CheckedKeyPair): Coverage {
  return 'certificate' in pair ? { names: pair.certificate.names } : pair;
}

/** Node accepts more curves than Envoy does. */
const CURVES = ['prime256v1', 'secp384r1', 'secp521r1'];

function unusable(reason: string): ValueError {
  return new ValueError(reason, '');
}

function checkRsa(key: KeyObject): void {
  const { modulusLength = 0, publicExponent = 0n } = key.asymmetricKeyDetails ?? {};
  if (modulusLength < 2048 || modulusLength > 8192) throw unusable(`has an RSA key of ${modulusLength} bits`);
  const [version] = derElements(firstContent(key.export({ type: 'pkcs1', format: 'der' })), 1);
  const hasTwoPrimes = version?.content[0] === 0;
  if (!hasTwoPrimes || publicExponent >= 2n ** 33n) throw unusable('has an RSA key of an unusual form');
}

function checkEllipticCurve({ namesCurve, maySign }: CertificateDetails, key: KeyObject): void {
  if (!namesCurve || !CURVES.includes(key.asymmetricKeyDetails?.namedCurve ?? '')) {
    throw unusable('has a key on a curve other than P-256, P-384 or P-521');
  }
  if (!maySign) {
    throw unusable('has a certificate whose key usage lacks digitalSignature');
  }
}

function readKey(text: string): { pem: string; key: KeyObject } {
  const [pem] = pemBlocks(text, /^(RSA |EC )?PRIVATE KEY$/);
  try {
    return { pem: pem ?? '', key: createPrivateKey(pem ?? '') };
  } catch {
    throw unusable('has no unencrypted PEM key in tls.key');
  }
}

function namesOf(leaf: X509Certificate): string[] {
  const alternatives = [...(leaf.subjectAltName ?? '').matchAll(/(?:^|, )DNS:([^,"]+)/g)];
  const common = [...(leaf.subject ?? '').matchAll(/^CN=(.+)$/gm)];
  return [...new Set([...alternatives, ...common].map(([, name = '']) => name.toLowerCase()))];
}

function read(data: Record<string, string>): Certificate {
  const { pem: chain, first: leaf } = readCertificates(data['tls.crt'] ?? '', 'tls.crt');
  const { pem, key } = readKey(data['tls.key'] ?? '');
  if (!leaf.checkPrivateKey(key)) throw unusable('has a key that does not belong to its first certificate');
  const details = certificateDetails(leaf);
  if (key.asymmetricKeyType === 'rsa') checkRsa(key);
  else if (key.asymmetricKeyType === 'ec') checkEllipticCurve(details, key);
  else if (key.asymmetricKeyType !== 'ed25519') throw unusable(`has a key of type ${key.asymmetricKeyType}`);
  if (details.demandsStapling) throw unusable('has a certificate that demands OCSP stapling');
  const names = namesOf(leaf);
  if (names.length === 0 && !leaf.subjectAltName) throw unusable('has a certificate with neither CN nor SAN');
  const [notBefore, notAfter] = [Date.parse(leaf.validFrom) / 1000, Date.parse(leaf.validTo) / 1000];
  return { chain, key: pem, names, notBefore, notAfter };
}

/** Lets through only what Envoy will load. */
export function checkKeyPair(data: Record<string, string>): CheckedKeyPair {
  try {
    return { certificate: read(data) };
  } catch (error) {
    return { unusable: error instanceof ValueError ? error.message : 'has a certificate that cannot be read' };
  }
}
