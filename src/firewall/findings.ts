import { ValueError } from '../references/value-error.ts';
import { likelySpelling } from '../support/spelling.ts';

/** What is wrong with one directive. */
export interface RuleFinding {
  line: number;
  /** It completes "Line 3 ...". */
  clause: string;
  fix: string;
  /** A fault keeps the rules from doing their job. The others are left out at little or no loss. */
  kind: 'fault' | 'ignored' | 'needless';
}

/** Tells of a part of the current directive that is left out. */
export type LeaveOut = (clause: string, fix: string) => void;

/** Rules may hold secrets, so only a plain word is ever quoted. */
export function quotedWord(word: string): string {
  return /^[\w.-]{1,40}$/.test(word) ? `"${word}"` : 'something';
}

/** The name in `known` that `written` spells, in any case. */
export function knownName(what: string, written: string, known: readonly string[]): string {
  const name = known.find((other) => other.toLowerCase() === written.toLowerCase());
  if (name) return name;
  const lowerCase = known.map((other) => other.toLowerCase());
  const meant = known[lowerCase.indexOf(likelySpelling(written, lowerCase) ?? '')];
  const fix = meant ? `Did you mean ${meant}?` : 'Remove it. docs/firewall.md says what can be used.';
  throw new ValueError(`has ${quotedWord(written)}, which is no known ${what}`, fix);
}

export const namesIn = (text: string): string[] => text.trim().split(/\s+/);

export function reachesOutside(name: string): ValueError {
  return new ValueError(
    `has ${name}, but rules may not read a file, run a program or use the network`,
    'Write the data into the rule, or remove the rule.',
    'Unsupported',
  );
}
