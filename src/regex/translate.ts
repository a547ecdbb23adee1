import { forEncodedPath } from './encoded.ts';
import { withoutLooks } from './expand-looks.ts';
import { withExplicitLineBreaks } from './line-breaks.ts';
import { search } from './match.ts';
import type { Pattern } from './pattern.ts';
import { membersOf } from './sets.ts';
import { programSize } from './size.ts';
import {
  closeOf,
  type GroupKind,
  hasAlternatives,
  RegexError,
  RegexTooLarge,
  spell,
  type Token,
  tokenize,
} from './tokens.ts';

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

export interface TranslatedRegex {
  pattern: Pattern;
  constraints: Constraint[];
  groups: number;
  /** Of the groups, if any has one. */
  names?: (string | undefined)[];
  /** The pattern accepts the same texts, but has none of the groups. */
  losesGroups?: true;
}

export interface RegexOptions {
  ignoreCase?: boolean;
  /** The pattern is for a decoded path, and will meet an encoded one. */
  forPath?: boolean;
  /** Accept look-arounds at any place. That can take milliseconds, which the caller must bound. */
  expandLooks?: boolean;
}

/** Turns a PCRE pattern into RE2 patterns that accept the same texts, or throws a `RegexError`. */
export function translateRegex(pcre: string, options: RegexOptions = {}): TranslatedRegex {
  const tokens = tokensWithinLimits(pcre);
  const names = tokens.flatMap((token) => (token.kind === 'open' && token.group === 'capture' ? [token.name] : []));
  const untempered = withoutTemperedDot(tokens);
  const common = { groups: names.length, ...(names.some(Boolean) && { names }) };
  const separated = withSeparateLooks([...untempered], options);
  if (separated) return { ...separated, ...common };
  if (!options.expandLooks) throw new RegexError('uses a look-around at a place that is not fixed');
  return { pattern: expanded(untempered, options), constraints: [], ...common, losesGroups: true };
}

/** Nothing if a look-around stands at a place that is not fixed. */
function withSeparateLooks(tokens: Token[], options: RegexOptions): Omit<TranslatedRegex, 'groups'> | undefined {
  const finished = (plain: Token[]): Pattern => {
    checkBacktracking(plain);
    return patternOf(options.forPath ? withExplicitLineBreaks(plain) : plain, options);
  };
  const constraints: Constraint[] = [];
  for (let at = tokens.findIndex(isLook); at >= 0; at = tokens.findIndex(isLook)) {
    const look = extractLook(tokens, at);
    if (!look) return undefined;
    constraints.push({ pattern: finished(look.condition), negate: look.negate });
  }
  return { pattern: finished(tokens), constraints };
}

function expanded(written: Token[], { forPath, ...options }: RegexOptions): Pattern {
  checkBacktracking(written);
  const tokens = forPath ? withExplicitLineBreaks(written) : written;
  const hasFlag = tokens[0]?.source === '(?i)';
  const ignoreCase = hasFlag || options.ignoreCase === true;
  const plain = tokenize(withoutLooks(tokens.slice(hasFlag ? 1 : 0), ignoreCase));
  checkSize(plain, Number.POSITIVE_INFINITY);
  return patternOf(plain, { ignoreCase, forPath });
}

function patternOf(tokens: Token[], { ignoreCase, forPath }: RegexOptions): Pattern {
  const source = spell(forPath ? encodedWithinLimits(tokens) : tokens);
  return ignoreCase ? { source, ignoreCase } : { source };
}

function encodedWithinLimits(tokens: Token[]): Token[] {
  const exact = forEncodedPath(tokens);
  if (excessOf(exact, Number.POSITIVE_INFINITY) === undefined) return exact;
  const compact = forEncodedPath(tokens, true);
  checkSize(compact, Number.POSITIVE_INFINITY);
  return compact;
}

/** `((?!x).)*$` looks ahead at every character to the end. `(?!.*x)(.)*$` says the same by looking once. */
function withoutTemperedDot(tokens: Token[]): Token[] {
  const start = tokens.findIndex(
    (token, at) =>
      token.kind === 'open' && !isLook(token) && groupAt(tokens, at + 1) === 'not-ahead' && isTempered(tokens, at),
  );
  if (start < 0) return tokens;
  const close = closeOf(tokens, start + 1);
  const [group, look, ...sought] = tokens.slice(start, close) as [Token, Token, ...Token[]];
  // The look is now also made at the very end, where it must find nothing.
  const isPlain = !sought.some((token) => isLook(token) || token.kind === 'boundary');
  if (!isPlain || search({ source: spell(sought) }, '')) return tokens;
  // Groups within a negative look-ahead are always empty. They are kept last, for the sake of their numbers.
  const inner = sought.flatMap((token) => (token.source === '(' ? tokenize('(?:') : [token]));
  const empty = sought.filter(({ source }) => source === '(').flatMap(() => tokenize('()'));
  const once = [look, ...tokenize('.*(?:'), ...inner, ...tokenize('))')];
  return [...tokens.slice(0, start), ...once, group, ...tokens.slice(close + 1), ...empty];
}

function groupAt(tokens: Token[], at: number): GroupKind | undefined {
  const token = tokens[at];
  return token?.kind === 'open' ? token.group : undefined;
}

function isTempered(tokens: Token[], start: number): boolean {
  return /^\.\)[*+]\??\)*\$$/.test(spell(tokens.slice(closeOf(tokens, start + 1) + 1)));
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

function checkSize(tokens: Token[], maxDepth = MAX_GROUP_DEPTH): void {
  const excess = excessOf(tokens, maxDepth);
  if (excess) throw new RegexTooLarge(excess);
}

/** The limit of size that the tokens are beyond, if any. */
function excessOf(tokens: Token[], maxDepth: number): string | undefined {
  const size = programSize(tokens, maxDepth);
  const isCounted = tokens.some(({ kind, source }) => kind === 'repeat' && source.startsWith('{'));
  if (isCounted && size > MAX_REPEATED_PROGRAM_SIZE) return 'repeats too much';
  return size > MAX_PROGRAM_SIZE ? `comes to more than ${MAX_PROGRAM_SIZE} instructions` : undefined;
}

function isLook(token: Token): boolean {
  return token.kind === 'open' && /ahead|behind/.test(token.group);
}

/** Removes the look-around at `at` from the tokens, and returns what it demands of the whole text. */
function extractLook(tokens: Token[], at: number): { condition: Token[]; negate: boolean } | undefined {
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
    // Where the match can end after a final line break, what stands before that break cannot forbid it.
    const end = negate && canEndAfterLineBreak(tokens.slice(0, at)) ? tokenize('\\z') : tokens.slice(at);
    return { condition: [...look, ...end], negate };
  }
  const unclosed = isSimple && group.endsWith('ahead') ? groupsOpenAtFixedPlace(tokens, at) : undefined;
  if (unclosed === undefined) return undefined;
  return { condition: [...tokens.slice(0, at), ...look, ...tokenize(')'.repeat(unclosed))], negate };
}

function canEndAfterLineBreak(tokens: Token[]): boolean {
  const last = tokens.findLast(({ kind }) => kind === 'set' || kind === 'literal');
  if (last?.kind === 'set' && membersOf(last.source).includes('\n')) return true;
  const isFloating = tokens[0]?.kind !== 'start' && !tokens.some(isLook);
  return isFloating && search({ source: spell(tokens) }, '') !== undefined;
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

/** RE2 always backtracks, as it were. Throws where a pattern forbids that and it matters. */
function checkBacktracking(tokens: Token[]): void {
  for (const [at, token] of tokens.entries()) {
    if (token.kind === 'repeat' && token.possessive && !neverBacktracks(tokens, at)) {
      throw new RegexError('uses a possessive quantifier that changes what it matches');
    }
    if (token.kind === 'open' && token.group === 'atomic') {
      const inner = tokens.slice(at + 1, closeOf(tokens, at));
      if (inner.some(({ kind }) => kind === 'bar' || kind === 'repeat')) throw new RegexError('uses an atomic group');
    }
  }
}
