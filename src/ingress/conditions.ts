import type { Condition } from '../model/route.ts';
import type { Text, Variable } from '../model/text.ts';
import type { Constraint, Translation } from '../regex/translate.ts';

export function constraintConditions(subject: Variable, constraints: Constraint[]): Condition[] {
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
