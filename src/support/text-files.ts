import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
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
  const text = decodeUtf16(bytes) ?? decodeUtf8(bytes);
  const unmarked = text.includes('\uFEFF') ? text.replace(/^\uFEFF+/gm, '') : text;
  return unmarked.includes('\r') ? unmarked.replace(/\r\n?/g, '\n') : unmarked;
}

/** Without a byte-order mark, UTF-16 shows in the zero byte of its first character, which is ASCII. */
function decodeUtf16(bytes: Buffer): string | undefined {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || second === 0) return bytes.toString('utf16le');
  if ((first === 0xfe && second === 0xff) || first === 0) return new TextDecoder('utf-16be').decode(bytes);
  return undefined;
}

/** Another encoding does no harm in a comment. In a value, it would be a guess. */
function decodeUtf8(bytes: Buffer): string {
  const text = bytes.toString();
  if (isUtf8(bytes)) return text;
  const withoutComments = text.replace(/(^|[ \t])#.*|^[ \t]*\/\/.*/gm, '');
  const damage = withoutComments.indexOf('\uFFFD');
  if (damage === -1) return text;
  throw new TextFault(lineAt(withoutComments, damage), 'is not valid UTF-8. Save the file as UTF-8.');
}
