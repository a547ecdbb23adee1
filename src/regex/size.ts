import { LRUCache } from 'lru-cache';
import { membersOf } from './sets.ts';
import { RegexError, RegexTooLarge, type Token, tokenize } from './tokens.ts';

// Compiling a pattern can take seconds, so its syntax and its size are judged from its tokens alone.

/** The sizes within one group: of its last item, which a repeat would multiply, and of all that comes before. */
interface Level {
  before: number;
  last?: number;
}

const totalOf = ({ before, last = 0 }: Level): number => before + last;

/** RE2 writes a counted repeat out in full, with a branch before each optional copy. */
function repeatedSize(size: number, repeat: string): number {
  const [, least, most] = /^\{(\d+)(?:,(\d+)?)?\}/.exec(repeat) ?? [];
  if (least === undefined) return size + 1;
  const [required, copies] = [Number(least), Number(most ?? least)];
  if (copies < required) throw new RegexError('has a repeat whose minimum is above its maximum');
  return size * Math.max(1, copies) + (copies - required);
}

/** About how many instructions RE2 makes of the tokens. Throws a `RegexError` if RE2 would refuse their syntax. */
export function programSize(tokens: readonly Token[], maxDepth = Number.POSITIVE_INFINITY): number {
  const outer: Level[] = [];
  let level: Level = { before: 0 };
  for (const token of tokens) {
    if (token.kind === 'open') {
      if (outer.push(level) > maxDepth) throw new RegexTooLarge(`nests more than ${maxDepth} groups`);
      level = { before: token.group === 'capture' ? 2 : 0 };
    } else if (token.kind === 'close') {
      const around = outer.pop();
      if (!around) throw new RegexError('has a ) that closes nothing');
      level = { before: totalOf(around), last: Math.max(1, totalOf(level)) };
    } else if (token.kind === 'repeat') {
      if (level.last === undefined) throw new RegexError('has a repeat with nothing to repeat');
      level = { before: level.before + repeatedSize(level.last, token.source) };
    } else if (token.kind === 'bar' || token.kind === 'flags') {
      level = { before: totalOf(level) + 1 };
    } else {
      if (token.kind === 'set') membersOf(token.source);
      level = { before: totalOf(level), last: 1 };
    }
  }
  if (outer.length > 0) throw new RegexError('has a ( that is never closed');
  return totalOf(level);
}

// One pattern may stand on every route of a host, or on every host.
const countedSizes = new LRUCache<string, number>({
  maxSize: 1_000_000,
  sizeCalculation: (_, source) => source.length,
  memoMethod: (source) => Math.max(source.length, programSize(tokenize(source))),
});

/** For a pattern that is known to be valid. Without a counted repeat, its length is a good enough measure. */
export function sizeOfSource(source: string): number {
  return /\{\d/.test(source) ? countedSizes.memo(source) : source.length;
}
