import { hash } from 'node:crypto';

/** 64 bits of SHA-256, in hex: enough to tell contents apart, and short enough for names. */
export function shortHash(content: string | Uint8Array): string {
  return hash('sha256', content, 'buffer').toString('hex', 0, 8);
}
