import { readable } from '../../regex/encoded.ts';
import { search } from '../../regex/match.ts';
import { type Token, tokenize } from '../../regex/tokens.ts';

const VARIANTS = 12;
const MAX_LENGTH = 2000;
/** Safe anywhere in a path, the least remarkable first. */
const CHARACTERS = [...'xyzabcdefghijklmnopqrstuvw1234567890XYZABCDEFGHIJKLMNOPQRSTUVW-_./~+=,;:@!$&*()'];

/** Spells one text that the tokens are likely to match. Each `variant` makes other choices. */
class Speller {
  readonly #tokens: Iterator<Token>;
  readonly #variant: number;

  constructor(tokens: Token[], variant: number) {
    this.#tokens = tokens.values();
    this.#variant = variant;
  }

  /** Reads up to the end of the current group. */
  group(): string {
    let pieces: string[] = [];
    const branches = [pieces];
    for (let token = this.#next(); token && token.kind !== 'close'; token = this.#next()) {
      if (token.kind === 'bar') {
        pieces = [];
        branches.push(pieces);
      } else if (token.kind === 'repeat') {
        pieces.push((pieces.pop() ?? '').repeat(this.#count(token.source)).slice(0, MAX_LENGTH));
      } else {
        pieces.push(this.#piece(token));
      }
    }
    return (branches[this.#variant % branches.length] ?? []).join('').slice(0, MAX_LENGTH);
  }

  #next(): Token | undefined {
    return this.#tokens.next().value;
  }

  #piece(token: Token): string {
    if (token.kind === 'literal') return token.character;
    if (token.kind === 'open') return this.group();
    if (token.kind !== 'set') return '';
    const members = CHARACTERS.filter((character) => search(token, character));
    return members[this.#variant % members.length] ?? '';
  }

  /** The first variants spell an optional part once, so that a rewrite has something to capture. */
  #count(repeat: string): number {
    const least = Number(/^\{(\d+)/.exec(repeat)?.[1] ?? repeat.startsWith('+'));
    return this.#variant < VARIANTS / 2 ? Math.max(least, 1) : least;
  }
}

/** Different texts that the RE2 pattern probably matches. The caller must check. */
export function* samplesOf(source: string): Generator<string> {
  const tokens = tokenize(readable(source));
  for (let variant = 0; variant < VARIANTS; variant++) yield new Speller(tokens, variant).group();
}
