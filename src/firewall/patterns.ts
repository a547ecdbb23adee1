import { RE2JS, RE2JSException } from 're2js';
import { tooLong, ValueError } from '../references/value-error.ts';
import { programSize } from '../regex/size.ts';
import { RegexError, tokenize } from '../regex/tokens.ts';

const MAX_DEPTH = 100;
/** In RE2's instructions. Compiling takes longer than in proportion to a pattern's size. */
const MAX_PATTERN_SIZE = 10_000;
const MAX_SIZE_OF_ALL = 100_000;
/** Coraza makes a table with some kilobytes for each byte. */
const MAX_LENGTH_OF_PHRASES = 16_384;

const FIX = 'The firewall has RE2, without look-arounds and back-references. Use "!@rx" and a chain in their place.';

/**
 * With one character for each that is beyond ASCII, and for each Unicode class. The tokenizer knows neither, and
 * compiling them takes milliseconds each. A class with an unknown name is left for the firewall to refuse.
 */
function inAscii(pattern: string): string {
  const escapeOrWide =
    /\\(?:x\{[\da-fA-F]{1,5}\}|x[89a-fA-F][\da-fA-F]|[pP](?:[CLMNPSZ]|\{\^?\w{1,40}\}))|(\\.)|\P{ASCII}/gu;
  return pattern.replace(escapeOrWide, (_, plainEscape?: string) => plainEscape ?? '\\x7f');
}

/** Checks the regexes and phrases of one text of rules, up to limits on them all. re2js is a port of Coraza's engine. */
export class PatternChecker {
  #spent = 0;
  #lengthOfPhrases = 0;

  checkPhrases(phrases: string): void {
    this.#lengthOfPhrases += Buffer.byteLength(phrases);
    if (this.#lengthOfPhrases <= MAX_LENGTH_OF_PHRASES) return;
    const clause = `has phrases beyond the ${MAX_LENGTH_OF_PHRASES} bytes that all @pm may have together`;
    throw new ValueError(clause, 'Put some of them into an @rx.', 'TooLarge');
  }

  check(written: string): void {
    const pattern = inAscii(written);
    try {
      const size = programSize(tokenize(pattern), MAX_DEPTH);
      this.#spent += size;
      if (size > MAX_PATTERN_SIZE) throw tooLong('has a regex that is too large');
      if (this.#spent > MAX_SIZE_OF_ALL) throw tooLong('has a regex beyond the limit for all of them together');
      RE2JS.compile(pattern);
    } catch (error) {
      if (error instanceof RegexError) throw new ValueError(`has a regex that ${error.message}`, FIX);
      throw error instanceof RE2JSException ? new ValueError('has a regex that cannot be compiled', FIX) : error;
    }
  }
}
