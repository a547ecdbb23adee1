import { LRUCache } from 'lru-cache';
import { WITHIN_A_LINE } from './line-breaks.ts';
import { RegexError, RegexTooLarge, type Token } from './tokens.ts';
import { ALPHABET, mirrored, type Node, type Sequence, setOf, spellTree, treeOf } from './tree.ts';

// RE2 has no look-arounds. One of bounded length can be written out instead, character by character: `a(?!bc)` matches
// the texts that `a(?:[^b]|b(?:[^c]|$)|$)` does. A look-behind is a look-ahead in the mirror.

const MAX_STEPS = 2000;
const MAX_DEPTH = 250;

/** A look-ahead that is under way: what is left of its alternatives. */
interface Pending {
  options: readonly Sequence[];
  negate: boolean;
}

const ANY = setOf(ALPHABET.join(''));
const END: Node = { kind: 'end', source: '$' };

function looksAhead(node: Node): boolean {
  if (node.kind === 'repeat') return looksAhead(node.body);
  if (node.kind === 'choice') return node.options.some((option) => option.some(looksAhead));
  return node.kind === 'look' && !node.behind;
}

function isAnything(node: Node | undefined): boolean {
  if (node?.kind === 'choice') return node.options.every((option) => option.length === 1 && isAnything(option[0]));
  if (node?.kind !== 'repeat' || node.least > 0 || Number.isFinite(node.most)) return false;
  return node.body.kind === 'set' && ['.', WITHIN_A_LINE.source].includes(node.body.source);
}

/** A search does not care what follows, so a final `.*` or `.*$` says nothing. */
function withoutOpenEnd(sequence: Sequence): Sequence {
  const last = sequence.length - (sequence.at(-1)?.kind === 'end' ? 2 : 1);
  return isAnything(sequence[last]) ? sequence.slice(0, last) : sequence;
}

/** In a path, `.*$` fails only on a line break before the last character. A look-ahead cannot follow it that far. */
function withoutRestOfLine(sequence: Sequence): Sequence {
  const [rest, lineBreak, end] = sequence.slice(-3);
  const isBreak = lineBreak?.kind === 'repeat' && lineBreak.body.kind === 'set' && lineBreak.body.members === '\n';
  return isAnything(rest) && isBreak && end?.kind === 'end' ? sequence.slice(0, -3) : withoutOpenEnd(sequence);
}

/** The ways to begin a choice or a repeat. */
function unfolded(node: Node): readonly Sequence[] | undefined {
  if (node.kind === 'choice') return node.options;
  if (node.kind !== 'repeat') return undefined;
  const once = [node.body, { ...node, least: Math.max(0, node.least - 1), most: node.most - 1 }];
  return [...(node.most > 0 ? [once] : []), ...(node.least === 0 ? [[]] : [])];
}

function choiceOf(found: (Sequence | undefined)[]): Sequence | undefined {
  const options = found.filter((option) => option !== undefined);
  return options.length > 1 ? [{ kind: 'choice', options }] : options[0];
}

const after = (node: Node, rest: Sequence | undefined): Sequence | undefined => rest && [node, ...rest];

/** Its methods give nothing for what no text can match. */
class Expansion {
  #steps = 0;
  #depth = 0;

  /** The sequence without look-aheads, for the texts that also satisfy those under way. */
  of(sequence: Sequence, underWay: readonly Pending[]): Sequence | undefined {
    const pending: Pending[] = [];
    for (const look of underWay) {
      const options = look.options.flatMap((option) => this.#beginnings(option));
      const hasMatched = options.some((option) => option.length === 0);
      if (!hasMatched && options.length > 0) pending.push({ ...look, options });
      else if (hasMatched === look.negate) return undefined;
    }
    const plain = pending.length > 0 ? 0 : sequence.findIndex(looksAhead);
    if (plain < 0) return sequence;
    const rest = this.#counted(() => this.#step(withoutOpenEnd(sequence.slice(plain)), pending));
    return rest && [...sequence.slice(0, plain), ...rest];
  }

  #step([first, ...rest]: Sequence, pending: readonly Pending[]): Sequence | undefined {
    if (!first) return pending.length === 0 ? [] : choiceOf([this.of([ANY], pending), this.of([END], pending)]);
    const ways = unfolded(first);
    if (ways) return choiceOf(ways.map((way) => this.of([...way, ...rest], pending)));
    if (first.kind === 'look' && !first.behind) {
      return this.of(rest, [...pending, { options: first.options.map(withoutRestOfLine), negate: first.negate }]);
    }
    if (first.kind === 'set') return this.#consume(first.members, rest, pending);
    if (first.kind !== 'end') return after(first, this.of(rest, pending));
    const holdsAtEnd = ({ options, negate }: Pending): boolean => options.some((one) => this.#canEnd(one)) !== negate;
    return pending.every(holdsAtEnd) ? after(first, this.of(rest, [])) : undefined;
  }

  /** The characters that the look-aheads cannot tell apart go on together. */
  #consume(members: string, rest: Sequence, pending: readonly Pending[]): Sequence | undefined {
    const takes = ([first]: Sequence, character: string): boolean =>
      first?.kind === 'set' && first.members.includes(character);
    const all = pending.flatMap(({ options }) => options);
    const parts = new Map<string, string>();
    for (const character of members) {
      const key = all.map((option) => Number(takes(option, character))).join('');
      parts.set(key, (parts.get(key) ?? '') + character);
    }
    const ways = [...parts.values()].map((part) => {
      const advanced = pending.map(({ options, negate }) => ({
        options: options.filter((option) => takes(option, part.charAt(0))).map((option) => option.slice(1)),
        negate,
      }));
      return after(setOf(part), this.of(rest, advanced));
    });
    return choiceOf(ways);
  }

  /** Alternatives to the sequence that are empty, or begin with a character or the end. */
  #beginnings(sequence: Sequence): Sequence[] {
    const [first, ...rest] = sequence;
    return this.#counted(() => {
      if (!first || first.kind === 'set' || first.kind === 'end') return [sequence];
      const ways = unfolded(first);
      if (!ways) throw new RegexError('has an anchor or a look-around within a look-around');
      return ways.flatMap((way) => this.#beginnings([...way, ...rest]));
    });
  }

  #canEnd(sequence: Sequence): boolean {
    return this.#beginnings(sequence).some(
      ([first, ...rest]) => !first || (first.kind === 'end' && this.#canEnd(rest)),
    );
  }

  #counted<T>(work: () => T): T {
    if (++this.#depth > MAX_DEPTH)
      throw new RegexError('uses a look-around of any length at a place that is not fixed');
    if (++this.#steps > MAX_STEPS) throw new RegexTooLarge('has look-arounds that come to too much when written out');
    const result = work();
    this.#depth--;
    return result;
  }
}

const NOTHING = '[^\\s\\S]';

function expand(tokens: readonly Token[], ignoreCase: boolean): string {
  const expansion = new Expansion();
  const tree = choiceOf(treeOf(tokens, ignoreCase)) ?? [];
  const withoutBehinds = expansion.of(mirrored(tree), []);
  const plain = withoutBehinds && expansion.of(mirrored(withoutBehinds), []);
  return plain ? spellTree(plain) : NOTHING;
}

// A snippet is translated again for each of its paths.
const results = new LRUCache<string, string | RegexError>({ max: 200 });

/** A pattern without look-arounds or groups that accepts the same texts. */
export function withoutLooks(tokens: readonly Token[], ignoreCase: boolean): string {
  const key = ignoreCase + tokens.map((token) => token.source + (token.kind === 'open' ? token.group : '')).join(' ');
  let result = results.get(key);
  try {
    result ??= expand(tokens, ignoreCase);
  } catch (error) {
    if (!(error instanceof RegexError)) throw error;
    result = error;
  }
  results.set(key, result);
  if (result instanceof RegexError) throw result;
  return result;
}
