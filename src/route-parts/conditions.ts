import type { Condition, Route } from '../model/route.ts';
import type { Variable } from '../model/text.ts';
import type { Constraint, TranslatedRegex } from '../regex/translate.ts';

export const ALWAYS: readonly Condition[] = [];

/** The routes, for the requests that also meet the conditions. */
export function onlyWhen(conditions: readonly Condition[], routes: Route[]): Route[] {
  if (conditions.length === 0) return routes;
  return routes.map((route) => ({ ...route, when: [...conditions, ...route.when] }));
}

export const OVER_HTTP: Condition = { subject: { fact: 'scheme' }, test: { equals: 'http' } };

export function constraintConditions(subject: Variable, constraints: Constraint[]): Condition[] {
  return constraints.map(({ pattern, negate }) => ({ subject, test: { matches: pattern }, ...(negate && { negate }) }));
}

/** All of these hold when the regex matches. */
export function regexConditions(subject: Variable, { pattern, constraints }: TranslatedRegex): Condition[] {
  return [{ subject, test: { matches: pattern } }, ...constraintConditions(subject, constraints)];
}
