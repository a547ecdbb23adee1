import type { Pattern } from '../model/text.ts';
import { holdsBeyondAscii } from './sets.ts';
import { tokenize } from './tokens.ts';

// PCRE reads bytes and RE2 reads UTF-8. A header can hold a byte that is not UTF-8, which RE2's classes never match.

/** The pattern with dots that match any byte. Only Envoy's RE2 can run it. */
export function withDotsForBytes(pattern: Pattern): Pattern {
  if (!pattern.source.includes('.')) return pattern;
  const pieces = tokenize(pattern.source).map(({ source }) => (source === '.' ? '\\C' : source));
  return { ...pattern, source: pieces.join('') };
}

/** Whether the pattern has a class such as `[^a]` or `\S`, for which there is no such remedy. */
export function missesOddBytes({ source }: Pattern): boolean {
  return tokenize(source).some((token) => token.kind === 'set' && holdsBeyondAscii(token.source));
}
