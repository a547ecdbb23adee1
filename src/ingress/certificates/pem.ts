import { X509Certificate } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { ValueError } from '../options/option.ts';

const FIX = 'Store it as PEM.';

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
export function readCertificates(text: string, key: string): { pem: string; first: X509Certificate } {
  const blocks = pemBlocks(text, /^CERTIFICATE$/);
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

// A bundle may hold hundreds of certificates, and every route that trusts it asks for it.
const bundles = new LRUCache<string, string>({ max: 64, memoMethod: (text) => readCertificates(text, 'ca.crt').pem });

/** The `ca.crt` of a Secret. Throws as `readCertificates` does. */
export function readAuthorities(data: Record<string, string>): string {
  return bundles.memo(data['ca.crt'] ?? '');
}

/** The children of the DER element that fills `bytes`, or nothing if the lengths do not add up. */
function derTags(bytes: Buffer): number[] {
  const extent = (at: number): [start: number, end: number] => {
    const first = bytes[at + 1] ?? 0;
    const count = first & 0x80 ? first & 0x7f : 0;
    const isReadable = count >= 1 && count <= 4 && at + 2 + count <= bytes.length;
    const length = isReadable ? bytes.readUIntBE(at + 2, count) : first;
    return [at + 2 + count, at + 2 + count + length];
  };
  const tags: number[] = [];
  let [at, end] = extent(0);
  for (; at < end && tags.length < 4; at = extent(at)[1]) tags.push(bytes[at] ?? 0);
  return at === end && end === bytes.length ? tags : [];
}

/** Two sequences and a bit string: what is signed, how, and the signature. */
const SIGNED_STRUCTURE = '48,48,3';

export function readRevocations(text: string, key: string): string {
  const blocks = pemBlocks(text, /^X509 CRL$/);
  const isWhole = (block: string): boolean =>
    derTags(Buffer.from(block.replace(/-----.*-----/g, ''), 'base64')).join() === SIGNED_STRUCTURE;
  if (blocks.length === 0 || !blocks.every(isWhole)) {
    throw new ValueError(`has no whole revocation list in ${key}`, FIX);
  }
  return blocks.join('');
}
