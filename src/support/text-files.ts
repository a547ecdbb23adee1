import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { messageOf } from './errors.ts';

/** 50,000 Ingresses with their Services and EndpointSlices take about 40 MiB. */
export const MAX_FILE_BYTES = 64 * 1024 * 1024;

/** Text that cannot be read any further. The line is counted within that text. */
export class TextFault extends Error {
  readonly line: number;

  constructor(line: number, message: string) {
    super(message);
    this.line = line;
  }
}

const TOO_LARGE = `is larger than ${MAX_FILE_BYTES / 1024 / 1024} MiB. Split it into several files.`;

export function readFileText(path: string): string {
  if (statSync(path).size > MAX_FILE_BYTES) throw new TextFault(0, TOO_LARGE);
  return decode(readFileSync(path));
}

export async function readStreamText(stream: AsyncIterable<Buffer>): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MAX_FILE_BYTES) throw new TextFault(0, TOO_LARGE);
    chunks.push(chunk);
  }
  return decode(Buffer.concat(chunks));
}

export function asTextFault(error: unknown): TextFault {
  if (error instanceof TextFault) return error;
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT' || code === 'ENOTDIR') return new TextFault(0, 'does not exist. Check the path.');
  if (code === 'EACCES') return new TextFault(0, 'may not be read by this user. Check its permissions.');
  return new TextFault(0, `cannot be read: ${messageOf(error)}.`);
}

export function countLineBreaks(text: string, from: number, to: number): number {
  let count = 0;
  for (let at = from; at < to; at++) {
    if (text.charCodeAt(at) === 10) count++;
  }
  return count;
}

export function lineAt(text: string, offset: number): number {
  // A fault at the very end belongs to the last line that has anything on it.
  return 1 + countLineBreaks(text, 0, Math.min(offset, text.trimEnd().length));
}

/** Gives text with LF line ends and no byte-order marks, which `cat` can leave at the start of any line. */
function decode(bytes: Buffer): string {
  // The Encoding Standard's "decode": UTF-8, or UTF-16 if a byte-order mark says so.
  const text = legacyHookDecode(bytes)
    .replace(/^\uFEFF+/gm, '')
    .replace(/\r\n?/g, '\n');
  assertNotMisread(text, bytes);
  return text;
}

/** A comment of YAML or JSON. Quoted text is matched too, as group 1, since a `#` in it starts no comment. */
const QUOTED_OR_COMMENT = /("[^"\n]*"|'[^'\n]*')|(?:^|[ \t])#.*|^[ \t]*\/\/.*/gm;

/** Any other encoding leaves zeros or U+FFFD in the text. The latter does no harm in a comment. */
function assertNotMisread(text: string, bytes: Buffer): void {
  const FIX = 'Save the file as UTF-8.';
  const zero = text.indexOf('\0');
  if (zero !== -1) {
    throw new TextFault(lineAt(text, zero), `has a zero byte, as UTF-16 without a byte-order mark does. ${FIX}`);
  }
  // A sound file may hold U+FFFD itself.
  if (!text.includes('\uFFFD') || isUtf8(bytes)) return;
  const values = text.replace(QUOTED_OR_COMMENT, '$1');
  const damage = values.indexOf('\uFFFD');
  if (damage !== -1) throw new TextFault(lineAt(values, damage), `is not valid UTF-8. ${FIX}`);
}
