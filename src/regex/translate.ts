import type { Pattern } from '../model/text.ts';
import { messageOf } from '../support/errors.ts';
import { forEncodedPath } from './encoded.ts';
import { compile, search } from './match.ts';
import { closeOf, hasAlternatives, RegexError, spell, type Token, tokenize } from './tokens.ts';

const MAX_REGEX_LENGTH = 4096;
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
  if (pcre.length > MAX_REGEX_LENGTH) throw new RegexError(`is longer than ${MAX_REGEX_LENGTH} characters`);
  const tokens = forPath ? tokenize(pcre).flatMap(forEncodedPath) : tokenize(pcre);
  const constraints: Constraint[] = [];
  for (let at = tokens.findIndex(isLook); at >= 0; at = tokens.findIndex(isLook)) {
    const { condition, negate } = extractLook(tokens, at);
    constraints.push({ pattern: checked(condition, ignoreCase), negate });
  }
  const groups = tokens.filter((token) => token.kind === 'open' && token.group === 'capture').length;
  return { pattern: checked(tokens, ignoreCase), constraints, groups };
}

function hasOuterBar(pcre: string): boolean {
  if (/\\Q|\(\?[#x]/.test(pcre)) return pcre.includes('|');
  let depth = 0;
  for (const character of pcre.replace(/\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]/gs, '')) {
    if (character === '(') depth++;
    if (character === ')') depth--;
    if (character === '|' && depth <= 0) return true;
  }
  return false;
}

/** A text with which every match of `^pcre` begins, even if the pattern cannot be translated. */
export function literalPrefix(pcre: string): string {
  if (pcre.length > MAX_REGEX_LENGTH ? pcre.includes('|') : hasOuterBar(pcre)) return '';
  const plain = /^[^\\.+*?()|[\]{}^$]*/.exec(pcre)?.[0] ?? '';
  const lastIsOptional = /^[*?{]/.test(pcre.slice(plain.length));
  return lastIsOptional ? [...plain].slice(0, -1).join('') : plain;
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
  return spellings.every((character) => search(checked([repeated]), character) === undefined);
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
  const pattern: Pattern = ignoreCase ? { source: spell(tokens), ignoreCase } : { source: spell(tokens) };
  let size: number;
  try {
    size = compile(pattern).programSize();
  } catch (error) {
    throw new RegexError(`does not compile (${messageOf(error).replace('error parsing regexp: ', '')})`);
  }
  const isCounted = tokens.some(({ kind, source }) => kind === 'repeat' && source.startsWith('{'));
  if (isCounted && size > MAX_REPEATED_PROGRAM_SIZE) throw new RegexError('repeats too much');
  return pattern;
}
