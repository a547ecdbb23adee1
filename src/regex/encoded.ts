import { LRUCache } from 'lru-cache';
import { encodePath } from '../support/url-paths.ts';
import { WITHIN_A_LINE } from './line-breaks.ts';
import { alsoExcluding, holdsBeyondAscii, membersOf } from './sets.ts';
import { type Token, tokenize } from './tokens.ts';
import { ALPHABET } from './tree.ts';

// A pattern is written for a decoded path, and meets the path as `encodePath` spells it. Its line breaks have been made
// explicit, so a dot takes any character.

const HEX_DIGITS = [...'0123456789ABCDEF'];
const isEscaped = (character: string): boolean => encodePath(character) !== character;

/** Each escape that a path can hold, by its two digits. */
const ESCAPES = HEX_DIGITS.flatMap((first) => HEX_DIGITS.map((second) => first + second)).filter(
  (digits) => digits !== '00' && (digits >= '80' || isEscaped(String.fromCharCode(Number.parseInt(digits, 16)))),
);

function takesEscape(set: string, digits: string): boolean {
  if (set === '.') return true;
  if (digits >= '80') return holdsBeyondAscii(set);
  // Only PCRE counts the vertical tab among the spaces, as both do the form feed.
  const code = digits === '0B' && /\\[sS]/.test(set) ? '0C' : digits;
  return membersOf(set).includes(String.fromCharCode(Number.parseInt(code, 16)));
}

/** Alternatives that match the escapes of the set's members, and no others. */
function escapesOf(set: string): string[] {
  const whole: string[] = [];
  const partial = new Map<string, string>();
  for (const first of HEX_DIGITS) {
    const possible = ESCAPES.filter((digits) => digits.startsWith(first));
    const taken = possible.filter((digits) => takesEscape(set, digits));
    if (taken.length === 0) continue;
    if (taken.length === possible.length) whole.push(first);
    else partial.set(first, taken.map((digits) => digits.charAt(1)).join(''));
  }
  if (ESCAPES.every((digits) => takesEscape(set, digits))) return ['%..'];
  const rows = [...partial].map(([first, seconds]) => `%${first}[${seconds}]`);
  return whole.length > 0 ? [`%[${whole.join('')}].`, ...rows] : rows;
}

/** The set without the sign that begins an escape. */
function withoutPercent(set: string): string {
  if (set === '.') return '[^%]';
  if (!membersOf(set).includes('%')) return set;
  if (set.startsWith('[^')) return alsoExcluding(set, '%');
  const plain = [...membersOf(set)].filter((character) => !isEscaped(character));
  // NUL keeps the set from being empty, and never occurs in a path.
  return `[\\x00${plain.join('').replace(/\W/g, '\\$&')}]`;
}

/** What a dot comes to. It is by far the commonest set, so it is kept short. */
const ONE_WITHIN_A_LINE = '(?:[^%]|%[1-9A-F]\\w|%0[1-9B-F])';

/** One decoded byte of the set. */
function byteOf(set: string): Token[] {
  if (set === WITHIN_A_LINE.source) return tokenize(ONE_WITHIN_A_LINE);
  const escapes = escapesOf(set);
  if (escapes.length === 0) return [{ kind: 'set', source: set }];
  return tokenize(`(?:${[withoutPercent(set), ...escapes].join('|')})`);
}

const bytes = new LRUCache<string, Token[]>({ max: 1000, memoMethod: byteOf });

const CHARACTERS_OF_ESCAPES = ALPHABET.slice(0, -1).filter((one) => isEscaped(one) || /[\da-f]/i.test(one));

/** Such a set, like `[^/]`, can be repeated as it is: it then takes each escape in three pieces. */
function takesAllEscapes(set: string): boolean {
  if (set === '.') return true;
  return holdsBeyondAscii(set) && CHARACTERS_OF_ESCAPES.every((character) => membersOf(set).includes(character));
}

const isOpenRepeat = (token: Token | undefined): boolean => token?.kind === 'repeat' && /^[*+]/.test(token.source);

function encodedSet(tokens: readonly Token[], at: number, isCompact: boolean): Token[] {
  const [token, next] = [tokens[at] as Token, tokens[at + 1]];
  const isDot = token.source === WITHIN_A_LINE.source;
  // A search does not care where a final `.*` stops.
  const isOpenEnd = next?.source === '*' && at + 2 === tokens.length;
  if (isDot && (isCompact || isOpenEnd)) return tokenize('.');
  const staysAsItIs = isCompact
    ? token.source === '.' || membersOf(token.source).includes('%')
    : isOpenRepeat(next) && takesAllEscapes(token.source);
  return staysAsItIs ? [token] : bytes.memo(token.source);
}

/** To RE2, an escape's digits are part of the word that follows it. Where any text may precede, the escape is taken. */
function encodedBoundary(tokens: readonly Token[], at: number): Token[] {
  const before = tokens.slice(0, at).findLastIndex(({ kind }) => kind !== 'open' && kind !== 'flags');
  const [repeated, previous] = [tokens[before - 1], tokens[before]];
  const followsAnything = isOpenRepeat(previous) && ['.', WITHIN_A_LINE.source].includes(repeated?.source ?? '');
  const isFree = previous === undefined || previous.kind === 'bar' || followsAnything;
  const next = tokens.slice(at + 1).find(({ kind }) => kind !== 'open');
  const beginsWord = next?.kind === 'set' || (next?.kind === 'literal' && /\w/.test(next.character));
  return tokenize(isFree && beginsWord ? '(?:\\b|%..)' : '\\b');
}

/**
 * `isCompact` is for a pattern that would otherwise be too large. A set that holds `%` then takes any escape, as three
 * characters.
 */
export function forEncodedPath(tokens: readonly Token[], isCompact = false): Token[] {
  return tokens.flatMap((token, at) => {
    if (token.kind === 'literal' && isEscaped(token.character)) return tokenize(`(?:${encodePath(token.character)})`);
    if (token.source === '\\b') return encodedBoundary(tokens, at);
    return token.kind === 'set' ? encodedSet(tokens, at, isCompact) : [token];
  });
}

/** For people to read: with the dots and ends of a path's pattern as they were written. */
export function readable(source: string): string {
  return source.replaceAll(ONE_WITHIN_A_LINE, '.').replaceAll('(?:%0A)?$', () => '$');
}
