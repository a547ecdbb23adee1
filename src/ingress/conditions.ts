import { LRUCache } from 'lru-cache';
import type { Condition, PathMatch } from '../model/route.ts';
import type { Text, Variable } from '../model/text.ts';
import { weightOf } from '../model/weight.ts';
import { type Constraint, type Translation, translateRegex } from '../regex/translate.ts';
import type { Allowance } from './limits/allowance.ts';

function constraintConditions(subject: Variable, constraints: Constraint[]): Condition[] {
  return constraints.map(({ pattern, negate }) => ({ subject, test: { matches: pattern }, ...(negate && { negate }) }));
}

/** All of these hold when the regex matches. */
export function regexConditions(subject: Variable, { pattern, constraints }: Translation): Condition[] {
  return [{ subject, test: { matches: pattern } }, ...constraintConditions(subject, constraints)];
}

const GROUPS = [1, 2, 3, 4, 5, 6, 7, 8, 9];

/** `$1` to `$9` after a match; those that the regex lacks are empty. */
export function capturesOf(groups: number, group: (index: number) => Text): Record<string, Text> {
  return Object.fromEntries(GROUPS.map((index) => [index, index <= groups ? group(index) : []]));
}

export function requestCaptures(of: Variable, { pattern, groups }: Translation): Record<string, Text> {
  return capturesOf(groups, (group) => [{ fact: 'capture', of, pattern, group }]);
}

export interface RegexPath {
  match: PathMatch;
  /** What its look-arounds demand besides. */
  when: readonly Condition[];
  captures: Readonly<Record<string, Text>>;
}

// A change to one path builds its whole host again, and translating the others' regexes would be most of that work.
const regexPaths = new LRUCache<string, RegexPath>({
  max: 5000,
  maxSize: 5_000_000,
  sizeCalculation: ({ match, when }, key) => key.length + Math.ceil(weightOf([match, when])),
});

function translatePath(pcre: string, ignoreCase: boolean): RegexPath {
  const translation = translateRegex(pcre, { ignoreCase, forPath: true });
  return {
    match: { kind: 'pattern', pattern: translation.pattern },
    when: constraintConditions({ fact: 'path' }, translation.constraints),
    captures: requestCaptures({ fact: 'path' }, translation),
  };
}

/** Throws a `RegexError`. A cached regex costs as much as a new one, so that no verdict depends on the cache. */
export function regexPath(pcre: string, ignoreCase: boolean, allowance: Allowance): RegexPath {
  allowance.spendOnRegex(pcre);
  const key = `${ignoreCase} ${pcre}`;
  let path = regexPaths.get(key);
  if (!path) {
    path = translatePath(pcre, ignoreCase);
    regexPaths.set(key, path);
  }
  allowance.spend(weightOf([path.match, path.when]));
  return path;
}
