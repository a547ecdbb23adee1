import type { Pattern } from '../model/text.ts';
import { search } from './match.ts';
import { quote, type Token, tokenize } from './tokens.ts';

const PRINTABLE = Array.from({ length: 0x7f - 0x21 }, (_, offset) => String.fromCharCode(0x21 + offset));

/**
 * Adapts a pattern for a text of printable ASCII to the same text followed by `separator` and anything, such as a path
 * with its query. The result must match the whole, and nothing in it looks past the separator.
 */
export function confine(pattern: Pattern, separator: '?' | ':'): string {
  const other = `[^${separator}]`;
  const rest = `(?:${quote(separator)}.*)?$`;
  const adapt = (token: Token): string => {
    if (token.kind === 'end') return rest;
    if (token.kind !== 'set' && token.kind !== 'literal') return token.source;
    if (token.source === '.') return other;
    const matches = (character: string): boolean => search({ source: token.source }, character) !== undefined;
    if (!matches(separator)) return token.source;
    if (token.source.startsWith('[^')) return `${token.source.slice(0, -1).replace(/(?<!\\)-$/, '\\-')}${separator}]`;
    const kept = PRINTABLE.filter((character) => character !== separator && matches(character));
    // NUL keeps the set from being empty, and never occurs in a header.
    return `[\\x00${kept.join('').replace(/[^a-zA-Z0-9_]/g, '\\$&')}]`;
  };
  const flags = pattern.ignoreCase ? '(?i)' : '';
  return `${flags}${other}*?(?:${tokenize(pattern.source).map(adapt).join('')}).*`;
}
