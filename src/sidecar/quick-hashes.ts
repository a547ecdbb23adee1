import { createHash, timingSafeEqual } from 'node:crypto';
import type { HashScheme } from '../support/password-hashes.ts';

const SHA1_BYTES = 20;

/** Checks the schemes that are too cheap to need a thread. `undefined` for the others. */
export function checkQuickHash(scheme: HashScheme, hash: string, password: Buffer): boolean | undefined {
  if (scheme !== 'plain' && scheme !== 'sha1' && scheme !== 'salted-sha1') return undefined;
  const stored = hash.slice(hash.indexOf('}') + 1);
  if (scheme === 'plain') return sameSecret(password, stored);
  const bytes = Buffer.from(stored, 'base64');
  const digest = createHash('sha1').update(password).update(bytes.subarray(SHA1_BYTES)).digest();
  return sameSecret(digest, bytes.subarray(0, SHA1_BYTES));
}

/** Compares digests, so that the time taken tells neither the length nor the place of a difference. */
export function sameSecret(left: Buffer | string, right: Buffer | string): boolean {
  return timingSafeEqual(createHash('sha256').update(left).digest(), createHash('sha256').update(right).digest());
}
