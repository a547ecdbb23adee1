import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { RegexError } from './tokens.ts';

// Character classes, such as `[a-z]` or `\d`. The same few occur in most patterns, so each is compiled once.

const ASCII = Array.from({ length: 0x7f }, (_, code) => String.fromCharCode(code + 1));

const BAD_CLASS = 'has a character class with a bad range, name or escape';

/** After a `[:` that begins no name such as `[:alpha:]`, or ends a range, RE2 and PCRE disagree on where a class ends. */
function hasStrayName(source: string): boolean {
  const inner = source.replace(/^\[\^?-?/, '').replace(/\\./g, 'x');
  return inner.replace(/(?<!-)\[:\^?[a-z]+:\]/g, '').includes('[:');
}

function findMembers(source: string): string {
  if (hasStrayName(source)) throw new RegexError(BAD_CLASS);
  let program: RE2JS;
  try {
    program = RE2JS.compile(source);
  } catch {
    throw new RegexError(BAD_CLASS);
  }
  return ASCII.filter((character) => program.matches(character)).join('');
}

const members = new LRUCache<string, string>({ max: 1000, memoMethod: findMembers });

/** The ASCII characters that a class matches. Throws a `RegexError` if RE2 would refuse the class. */
export function membersOf(source: string): string {
  return members.memo(source);
}

export function holdsBeyondAscii(source: string): boolean {
  return source.startsWith('[^') !== /\\[DWS]|\[:\^/.test(source);
}

/** For a class that begins with `[^`. */
export function alsoExcluding(source: string, character: string): string {
  return `${source.slice(0, -1).replace(/(?<!\\)-$/, '\\-')}${character}]`;
}

/** An escaped character, or a class in brackets. An unclosed class takes the rest, which keeps a search linear. */
export const ESCAPE_OR_CLASS = /\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.?|[^\]\\])*(?:\]|$)/gs;

/** The classes in brackets, found without translating the pattern. */
export function classesIn(pcre: string): string[] {
  // A quoted stretch or a comment may hide a bracket, and with it where the next class begins.
  const unquoted = pcre.replace(/\\Q.*?(?:\\E|$)|\(\?#[^)]*|\\./gs, (found) => (found.length === 2 ? found : ''));
  return (unquoted.match(ESCAPE_OR_CLASS) ?? []).filter((found) => found.startsWith('['));
}
