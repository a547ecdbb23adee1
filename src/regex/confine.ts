import type { Pattern } from './pattern.ts';
import { alsoExcluding, membersOf } from './sets.ts';
import { quote, type Token, tokenize } from './tokens.ts';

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
    const members = token.kind === 'literal' ? token.character : membersOf(token.source);
    if (!members.includes(separator)) return token.source;
    if (token.source.startsWith('[^')) return alsoExcluding(token.source, separator);
    const kept = members.replace(/[^\x21-\x7e]/g, '').replace(separator, '');
    // NUL keeps the set from being empty, and never occurs in a header.
    return `[\\x00${kept.replace(/[^a-zA-Z0-9_]/g, '\\$&')}]`;
  };
  const flags = pattern.ignoreCase ? '(?i)' : '';
  return `${flags}${other}*?(?:${tokenize(pattern.source).map(adapt).join('')}).*`;
}
