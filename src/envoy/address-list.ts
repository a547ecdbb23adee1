import { celFormat, celString } from './cel.ts';

// Envoy gives up on a list of addresses that is longer than 20 or has ports, and takes the proxy in front for the
// client. Any client could so pass an allow list that includes that proxy, or escape a deny list.

// CEL refuses a regex of more than 100 instructions, which is what bounds the counts below.
const LONG_OR_WITH_PORT = '(?:,\\C*){12}|\\.\\d+:|\\[';
const LAST_TWELVE = '([ .-f]*(?:,[ .-f]*){0,11})$';
const ENTRY = ' *\\[?([\\d.]+|[[:xdigit:]:.]+)\\]?(?::\\d+)? *';
const LAST_TWO_WITHOUT_PORTS = `^(\\C*?,)??(?:${ENTRY}(,))?${ENTRY}$`;

/** Too short for 21 entries. */
const SHORT_LENGTH = 40;

/** A format for the header's list in a form that Envoy reads. */
export function readableAddressList(header: string): string {
  const list = `request.headers[${celString(header)}]`;
  const mayBeOdd = `size(${list})>${SHORT_LENGTH}||${list}.contains(':')`;
  const cut = `re.extract(${list},${celString(LAST_TWELVE)},${celString('\\1')})`;
  const bare = `re.extract(${cut},${celString(LAST_TWO_WITHOUT_PORTS)},${celString('\\1\\2\\3\\4')})`;
  return celFormat(`(${mayBeOdd})&&${list}.matches(${celString(LONG_OR_WITH_PORT)})?${bare}:${list}`);
}
