// Turns nginx regexes into route conditions, path matches and the values of `$1` to `$9`.

import { LRUCache } from 'lru-cache';
import type { Condition, PathMatch } from '../../model/route.ts';
import type { Text, Variable } from '../../model/text.ts';
import { weightOf } from '../../model/weight.ts';
import { type RegexOptions, type TranslatedRegex, translateRegex } from '../../regex/translate.ts';
import { constraintConditions } from '../../route-parts/conditions.ts';
import type { Allowance, PaidRegex } from '../limits/allowance.ts';
import { UNKNOWABLE } from './template.ts';

const GROUPS = [1, 2, 3, 4, 5, 6, 7, 8, 9];

/** `$1` to `$9` and the named groups after a match; those that the regex lacks are empty. */
export function capturesOf(translation: TranslatedRegex, group: (index: number) => Text): Record<string, Text> {
  const { groups, names = [], losesGroups } = translation;
  const valueAt = (index: number): Text => (losesGroups || index > GROUPS.length ? UNKNOWABLE : group(index));
  const numbered = GROUPS.map((index) => [index, index <= groups ? valueAt(index) : []]);
  const named = names.flatMap((name, at) => (name ? [[name.toLowerCase(), valueAt(at + 1)]] : []));
  return Object.fromEntries([...numbered, ...named]);
}

export function requestCaptures(of: Variable, translation: TranslatedRegex): Record<string, Text> {
  return capturesOf(translation, (group) => [{ fact: 'capture', of, pattern: translation.pattern, group }]);
}

export interface RegexPath {
  match: PathMatch;
  /** Further conditions, which stand for the regex's look-arounds. */
  when: readonly Condition[];
  captures: Readonly<Record<string, Text>>;
}

// A change to one path builds its whole host again, and translating the others' regexes would be most of that work.
const regexPaths = new LRUCache<string, RegexPath & { isExpanded?: true }>({
  max: 5000,
  maxSize: 5_000_000,
  sizeCalculation: ({ match, when }, key) => key.length + Math.ceil(weightOf([match, when])),
});

/** Translates a regex, and pays for writing out its look-arounds if it has any. Throws a `RegexError`. */
export function translatePaying(pcre: PaidRegex, options: RegexOptions, allowance: Allowance): TranslatedRegex {
  let translation: TranslatedRegex | undefined;
  try {
    translation = translateRegex(pcre, { ...options, expandLooks: true });
    return translation;
  } finally {
    if (!translation || translation.losesGroups) allowance.spendOnExpansion(pcre);
  }
}

function pathOf(written: string, translation: TranslatedRegex): RegexPath {
  return {
    match: { kind: 'pattern', pattern: translation.pattern, written },
    when: constraintConditions({ fact: 'path' }, translation.constraints),
    captures: requestCaptures({ fact: 'path' }, translation),
  };
}

/** Throws a `RegexError`. A cached regex costs as much as a new one, so that no verdict depends on the cache. */
export function regexPath(
  written: string,
  { isAnchored, ignoreCase }: { isAnchored?: true; ignoreCase: boolean },
  allowance: Allowance,
): RegexPath {
  const pcre = allowance.spendOnRegex(isAnchored ? `^${written}` : written);
  const key = `${ignoreCase} ${isAnchored} ${written}`;
  let known = regexPaths.get(key);
  if (!known) {
    const translation = translatePaying(pcre, { ignoreCase, forPath: true }, allowance);
    known = { ...pathOf(written, translation), isExpanded: translation.losesGroups };
    regexPaths.set(key, known);
  }
  const { isExpanded, ...path } = known;
  if (isExpanded) allowance.spendOnExpansion(pcre);
  allowance.spend(weightOf([path.match, path.when]));
  return path;
}
