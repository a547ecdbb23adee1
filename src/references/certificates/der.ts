import { BaseBlock, ObjectIdentifier } from 'asn1js';

// asn1js decodes the tags and lengths, one level at a time, so depth and unread content cost nothing. Its `fromBER`
// builds the whole tree, which for a revocation list of 1 MiB takes about a second and over 100 MB.

/** One element of a DER structure, with its content still encoded. */
export interface DerElement {
  /** Such as `SEQUENCE`, or `[3]` for a field that is known by its number. Absent for types that are never read. */
  type: string | undefined;
  content: Buffer;
}

const [UNIVERSAL, CONTEXT_SPECIFIC] = [1, 3];
const FAILED = -1;
const UNIVERSAL_TYPES: Record<number, string> = { 3: 'BIT STRING', 6: 'OBJECT IDENTIFIER', 16: 'SEQUENCE' };

function typeOf({ tagClass, tagNumber, isConstructed }: BaseBlock['idBlock']): string | undefined {
  if (tagClass === CONTEXT_SPECIFIC) return `[${tagNumber}]`;
  const type = tagClass === UNIVERSAL ? UNIVERSAL_TYPES[tagNumber] : undefined;
  // Of these, DER lets only a sequence consist of parts.
  return isConstructed === (type === 'SEQUENCE') ? type : undefined;
}

/** The elements that follow one another in `bytes`, `most` of them at most. It is empty if one of them is damaged. */
export function derElements(bytes: Buffer | undefined, most: number): DerElement[] {
  const elements: DerElement[] = [];
  const { idBlock, lenBlock } = new BaseBlock();
  for (let at = 0; bytes && at < bytes.length && elements.length < most; ) {
    const afterTag = idBlock.fromBER(bytes, at, bytes.length - at);
    const start = afterTag === FAILED ? FAILED : lenBlock.fromBER(bytes, afterTag, bytes.length - afterTag);
    at = start + lenBlock.length;
    if (start === FAILED || lenBlock.isIndefiniteForm || at > bytes.length) return [];
    elements.push({ type: typeOf(idBlock), content: bytes.subarray(start, at) });
  }
  return elements;
}

/** The content of the first element in `bytes`. */
export function firstContent(bytes: Buffer | undefined): Buffer | undefined {
  return derElements(bytes, 1)[0]?.content;
}

/** The content of an element that holds this object identifier. */
export function objectIdentifier(dotted: string): Buffer {
  return Buffer.from(new ObjectIdentifier({ value: dotted }).valueBlock.toBER());
}
