import { LRUCache } from 'lru-cache';
import { encodePath } from '../model/text.ts';
import { membersOf } from './sets.ts';
import { type Token, tokenize } from './tokens.ts';

// A pattern is written for a decoded path, and meets the path as `encodePath` spells it.

const isEscaped = (character: string): boolean => encodePath(character) !== character;

/** A set, or the escape of one of its members. A set that holds `%` is a wide one, which matches escapes piecemeal. */
function withEscapedMembers(source: string): Token[] {
  const members = membersOf(source);
  const escapes = members.includes('%') ? [] : [...members].filter(isEscaped).map(encodePath);
  return escapes.length === 0 ? [{ kind: 'set', source }] : tokenize(`(?:${[source, ...escapes].join('|')})`);
}

const encodedSets = new LRUCache<string, Token[]>({ max: 1000, memoMethod: withEscapedMembers });

export function forEncodedPath(token: Token): Token[] {
  if (token.kind === 'literal' && isEscaped(token.character)) return tokenize(`(?:${encodePath(token.character)})`);
  return token.kind === 'set' ? encodedSets.memo(token.source) : [token];
}
