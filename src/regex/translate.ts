import type { Pattern } from '../model/text.ts';
import { forEncodedPath } from './encoded.ts';
import { membersOf } from './sets.ts';
import { programSize } from './size.ts';
import { closeOf, hasAlternatives, RegexError, RegexTooLarge, spell, type Token, tokenize } from './tokens.ts';

export const MAX_REGEX_LENGTH = 4096;
export const MAX_CLASSES = 100;
const MAX_GROUP_DEPTH = 32;
const MAX_LOOK_AROUNDS = 16;
/** A path's characters may each become an escape, and its classes a choice among escapes. */
const MAX_PROGRAM_SIZE = 10_000;
/** Counted repeats multiply a program's size, and Envoy's programs can be a hundred times larger than this measure. */
const MAX_REPEATED_PROGRAM_SIZE = 1000;

/** A look-around, as a second pattern that the same text must match, or must not. */
export interface Constraint {
  pattern: Pattern;
  negate: boolean;
}

export interface Translation {
  pattern: Pattern;
  constraints: Constraint[];
  groups: number;
}

export interface RegexOptions {
  ignoreCase?: boolean;
  /** The pattern is for a decoded path, and will meet an encoded one. */
  forPath?: boolean;
}

/** Turns a PCRE pattern into RE2 patterns that accept the same texts, or throws a `RegexError`. */
export function translateRegex(pcre: string, { ignoreCase, forPath }: RegexOptions = {}): Translation {
  const written = tokensWithinLimits(pcre);
  const tokens = forPath ? written.flatMap(forEncodedPath) : written;
  if (tokens.length > written.length) checkSize(tokens);
  const constraints: Constraint[] = [];
  for (let at = tokens.findIndex(isLook); at >= 0; at = tokens.findIndex(isLook)) {
    const { condition, negate } = extractLook(tokens, at);
    constraints.push({ pattern: checked(condition, ignoreCase), negate });
  }
  const groups = tokens.filter((token) => token.kind === 'open' && token.group === 'capture').length;
  return { pattern: checked(tokens, ignoreCase), constraints, groups };
}

function tokensWithinLimits(pcre: string): Token[] {
  if (pcre.length > MAX_REGEX_LENGTH) throw new RegexTooLarge(`is longer than ${MAX_REGEX_LENGTH} characters`);
  const tokens = tokenize(pcre);
  const classes = new Set(tokens.filter(({ kind }) => kind === 'set').map(({ source }) => source));
  if (classes.size > MAX_CLASSES) throw new RegexTooLarge(`has more than ${MAX_CLASSES} different character classes`);
  if (tokens.filter(isLook).length > MAX_LOOK_AROUNDS) {
    throw new RegexTooLarge(`has more than ${MAX_LOOK_AROUNDS} look-arounds`);
  }
  checkSize(tokens);
  return tokens;
}

function checkSize(tokens: Token[]): void {
  const size = programSize(tokens, MAX_GROUP_DEPTH);
  const isCounted = tokens.some(({ kind, source }) => kind === 'repeat' && source.startsWith('{'));
  if (isCounted && size > MAX_REPEATED_PROGRAM_SIZE) throw new RegexTooLarge('repeats too much');
  if (size > MAX_PROGRAM_SIZE) throw new RegexTooLarge(`comes to more than ${MAX_PROGRAM_SIZE} instructions`);
}

function isLook(token: Token): boolean {
  return token.kind === 'open' && /ahead|behind/.test(token.group);
}

/** Removes the look-around at `at` from the tokens, and returns what it demands of the whole text. */
function extractLook(tokens: Token[], at: number): { condition: Token[]; negate: boolean } {
  const { group } = tokens[at] as Token & { kind: 'open' };
  const look = tokens.splice(at, closeOf(tokens, at) - at + 1);
  const negate = group.startsWith('not-');
  const inner = look.slice(1);
  const isSimple = !inner.some(isLook) && tokens[at]?.kind !== 'repeat' && !hasAlternatives(tokens);
  // Taking a capture group out would renumber the ones after it.
  const captures = (token: Token): boolean => token.kind === 'open' && token.group === 'capture';
  const renumbers = inner.some(captures) && tokens.slice(at).some(captures);
  if (renumbers) tokens.splice(at, 0, ...inner.filter(captures).flatMap(() => tokenize('()')));

  if (isSimple && group.endsWith('behind') && spell(tokens.slice(at)) === '$') {
    return { condition: [...look, { kind: 'end', source: '$' }], negate };
  }
  const unclosed = isSimple && group.endsWith('ahead') ? groupsOpenAtFixedPlace(tokens, at) : undefined;
  if (unclosed === undefined) throw new RegexError('uses a look-around at a place that is not fixed');
  return { condition: [...tokens.slice(0, at), ...look, ...tokenize(')'.repeat(unclosed))], negate };
}

const SLASH_OR_END = '(/|$)';

/** If the tokens before `end` can match in one way only, the number of groups that they leave open. */
function groupsOpenAtFixedPlace(tokens: Token[], end: number): number | undefined {
  if (tokens[0]?.kind !== 'start') return undefined;
  let unclosed = 0;
  for (let at = 1; at < end; at++) {
    const token = tokens[at] as Token;
    if (token.kind === 'repeat' && !token.fixed && !isEndedBefore(end, tokens, at)) {
      return undefined;
    }
    if (token.kind !== 'open') continue;
    const close = closeOf(tokens, at);
    if (tokens[close + 1]?.kind === 'repeat') return undefined;
    const isFixedChoice = spell(tokens.slice(at, close + 1)) === SLASH_OR_END;
    if (!isFixedChoice && hasAlternatives(tokens.slice(at + 1, close))) return undefined;
    if (close >= end) unclosed++;
  }
  return unclosed;
}

/** The position of what must come right after the repeat at `at`. */
function successorOf(tokens: Token[], at: number): number {
  let next = at + 1;
  while (tokens[next]?.kind === 'close' && tokens[next + 1]?.kind !== 'repeat') next++;
  return next;
}

/** Whether the repeat at `at` is followed by something that it cannot swallow, so that giving back never helps. */
function neverBacktracks(tokens: Token[], at: number): boolean {
  const repeated = tokens[at - 1];
  if (repeated?.kind !== 'set' && repeated?.kind !== 'literal') return false;
  const next = successorOf(tokens, at);
  const following = tokens[next];
  if (following === undefined || following.kind === 'end') return true;
  if (following.kind !== 'literal' || tokens[next + 1]?.kind === 'repeat') return false;
  // Flags within the pattern may switch case either way.
  const spellings = [following.character.toLowerCase(), following.character.toUpperCase()];
  if (repeated.kind === 'literal') return !spellings.includes(repeated.character);
  const isAscii = following.character <= '\x7f';
  return isAscii && spellings.every((character) => !membersOf(repeated.source).includes(character));
}

function isEndedBefore(end: number, tokens: Token[], at: number): boolean {
  return successorOf(tokens, at) < end && neverBacktracks(tokens, at);
}

function checked(tokens: Token[], ignoreCase?: boolean): Pattern {
  for (const [at, token] of tokens.entries()) {
    if (token.kind === 'repeat' && token.possessive && !neverBacktracks(tokens, at)) {
      throw new RegexError('uses a possessive quantifier that changes what it matches');
    }
    if (token.kind === 'open' && token.group === 'atomic') {
      const inner = tokens.slice(at + 1, closeOf(tokens, at));
      if (inner.some(({ kind }) => kind === 'bar' || kind === 'repeat')) throw new RegexError('uses an atomic group');
    }
  }
  return ignoreCase ? { source: spell(tokens), ignoreCase } : { source: spell(tokens) };
}
