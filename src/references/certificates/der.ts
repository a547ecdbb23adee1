/** One element of a DER structure. */
export interface DerElement {
  tag: number;
  content: Buffer;
}

export const SEQUENCE = 48;

/** The elements that follow one another in `bytes`, `most` of them at most. It is empty if a length does not fit. */
export function derElements(bytes: Buffer | undefined, most: number): DerElement[] {
  const elements: DerElement[] = [];
  for (let at = 0; bytes && at < bytes.length && elements.length < most; ) {
    const first = bytes[at + 1] ?? 0x80;
    const lengthBytes = first & 0x80 ? first & 0x7f : 0;
    const start = at + 2 + lengthBytes;
    if (first === 0x80 || lengthBytes > 4 || start > bytes.length) return [];
    const end = start + (lengthBytes > 0 ? bytes.readUIntBE(at + 2, lengthBytes) : first);
    if (end > bytes.length) return [];
    elements.push({ tag: bytes[at] ?? 0, content: bytes.subarray(start, end) });
    at = end;
  }
  return elements;
}
