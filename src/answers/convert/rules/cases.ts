// A host's routes are tried in order, and Gateway API chooses by the path first. So they are regrouped by path.

import { matchesPath } from '../../../model/match.ts';
import { type Condition, EVERY_PATH, type PathMatch, type Route } from '../../../model/route.ts';
import { search } from '../../../regex/match.ts';
import { equal } from '../../../support/equal.ts';

export type ListenerScheme = 'http' | 'https';

export interface PathCases {
  path: PathMatch;
  /** The first whose conditions hold takes the request. */
  routes: Route[];
}

/** Nothing unless the condition is the same for every request that a client sends with this scheme. */
function outcomeOf(condition: Condition, scheme: ListenerScheme): boolean | undefined {
  if (!('subject' in condition)) return undefined;
  const { subject, test, negate } = condition;
  const value = { scheme, restart: '' }[subject.fact as string];
  if (value === undefined) return undefined;
  let passes = value !== '';
  if ('equals' in test) passes = test.equals === value;
  if ('matches' in test) passes = search(test.matches, value) !== undefined;
  return passes !== Boolean(negate);
}

export function routesForScheme(routes: readonly Route[], scheme: ListenerScheme): Route[] {
  return routes
    .filter(({ when }) => when.every((condition) => outcomeOf(condition, scheme) !== false))
    .map((route) => ({ ...route, when: route.when.filter((one) => outcomeOf(one, scheme) === undefined) }));
}

const keyOfPath = (path: PathMatch): string => JSON.stringify(path);

export const isEveryPath = (path: PathMatch): boolean => equal(path, EVERY_PATH);

function shadows(earlier: Route, later: Route): boolean {
  return earlier.when.every((condition) => later.when.some((other) => equal(condition, other)));
}

function reachable(routes: readonly Route[]): Route[] {
  const kept: Route[] = [];
  for (const route of routes) {
    if (!kept.some((earlier) => shadows(earlier, route))) kept.push(route);
    if (route.when.length === 0) break;
  }
  return kept;
}

/** `PathPrefix /a/` takes `/a` too, so that needs a rule of its own. */
function bareCasesOf(routes: readonly Route[], { path }: PathCases, known: ReadonlyMap<string, unknown>): PathCases[] {
  if (path.kind !== 'startsWith' || !/.\/$/.test(path.path)) return [];
  const bare = { kind: 'exact', path: path.path.slice(0, -1) } as const;
  if (known.has(keyOfPath(bare))) return [];
  return [{ path: bare, routes: reachable(routes.filter((route) => matchesPath(route.path, bare.path))) }];
}

/** A route for every path, such as a test of the whole host, is repeated under each path that comes after it. */
export function casesByPath(routes: readonly Route[]): PathCases[] {
  const byPath = new Map<string, PathCases & { wide: number }>();
  const wide: Route[] = [];
  for (const route of routes) {
    if (isEveryPath(route.path)) {
      wide.push(route);
      if (route.when.length === 0) break;
      continue;
    }
    const key = keyOfPath(route.path);
    const cases = byPath.get(key) ?? { path: route.path, routes: [], wide: 0 };
    cases.routes.push(...wide.slice(cases.wide), route);
    byPath.set(key, { ...cases, wide: wide.length });
  }
  const own = [...byPath.values()].map(({ path, routes: all }) => ({ path, routes: reachable(all) }));
  return [
    ...own.flatMap((cases) => [...bareCasesOf(routes, cases, byPath), cases]),
    { path: EVERY_PATH, routes: reachable(wide) },
  ];
}
