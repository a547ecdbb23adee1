import { encodePath } from '../model/text.ts';
import { compile } from './match.ts';
import { type Token, tokenize } from './tokens.ts';

// A pattern is written for a decoded path, and meets the path as `encodePath` spells it.

const ASCII = Array.from({ length: 0x7f }, (_, code) => String.fromCharCode(code + 1));
const ESCAPED = ASCII.filter((character) => encodePath(character) !== character);

/** The escapes of a set's members. A set that holds `%` is taken to be a wide one, which matches them piecemeal. */
function escapedMembers(source: string): string[] {
  try {
    const set = compile({ source });
    return set.matches('%') ? [] : ESCAPED.filter((character) => set.matches(character)).map(encodePath);
  } catch {
    // The whole pattern will be refused, with the reason.
    return [];
  }
}

export function forEncodedPath(token: Token): Token[] {
  if (token.kind === 'literal' && encodePath(token.character) !== token.character) {
    return tokenize(`(?:${encodePath(token.character)})`);
  }
  const escapes = token.kind === 'set' ? escapedMembers(token.source) : [];
  return escapes.length === 0 ? [token] : tokenize(`(?:${[token.source, ...escapes].join('|')})`);
}
