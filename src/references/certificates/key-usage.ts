import type { X509Certificate } from 'node:crypto';

/** The extension keyUsage in DER, and the first byte of its bits. Node does not expose it. */
const KEY_USAGE = /^(?:..)*?0603551d0f(?:0101..)?04..03....(..)/;
const DIGITAL_SIGNATURE = 0x80;

/** A certificate that states no key usage may be used for anything. */
export function maySign({ raw }: X509Certificate): boolean {
  const usage = KEY_USAGE.exec(raw.toString('hex'))?.[1];
  return usage === undefined || (Number.parseInt(usage, 16) & DIGITAL_SIGNATURE) !== 0;
}
