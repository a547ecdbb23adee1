// A host's routes are tried in order, and Gateway API chooses by the path first. So they are regrouped by path.

import { matchesPath } from '../../../model/match.ts';
import { type Condition, EVERY_PATH, type PathMatch, type Route } from '../../../model/route.ts';
import { search } from '../../../regex/match.ts';
import { equal } from '../../../support/equal.ts';
import { groupBy } from '../../../support/group-by.ts';
import { asCaseOf, type RankedPath, rankedPathOf, tiesWith, wouldPass } from './precedence.ts';

export type ListenerScheme = 'http' | 'https';

export interface PathCases {
  path: PathMatch;
  /** The first whose conditions hold takes the request. */
  routes: Route[];
  /** Gateway API ranks an earlier path alike, and only the order of their rules keeps that one first. */
  isTied?: boolean;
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
function bareCasesOf(routes: readonly Route[], path: PathMatch, known: ReadonlyMap<string, unknown>): PathCases[] {
  if (path.kind !== 'startsWith' || !/.\/$/.test(path.path)) return [];
  const bare = { kind: 'exact', path: path.path.slice(0, -1) } as const;
  if (known.has(keyOfPath(bare))) return [];
  const takers = reachable(routes.filter((route) => matchesPath(route.path, bare.path)));
  return [{ path: bare, routes: takers.map((route) => asCaseOf(bare, route)) }];
}

/** No normalised path has two slashes in a row, or a dot segment. The CRD refuses both. */
function canMatch(path: PathMatch): boolean {
  return (
    path.kind === 'pattern' || !(path.kind === 'startsWith' ? /\/\.{0,2}\// : /\/\.{0,2}\/|\/\.\.?$/).test(path.path)
  );
}

interface Placed {
  route: Route;
  /** Among the host's routes. */
  place: number;
}

interface PathGroup extends RankedPath {
  routes: Placed[];
}

/**
 * A route that comes earlier, and that Gateway API would try later, is repeated under the path that would pass it. Such
 * are the tests of the whole host, and a snippet's locations. Throws `Inexpressible`.
 */
export function casesByPath(routes: readonly Route[]): PathCases[] {
  const end = routes.findIndex(({ path, when }) => equal(path, EVERY_PATH) && when.length === 0);
  const placed = routes.slice(0, end < 0 ? undefined : end + 1).map((route, place) => ({ route, place }));
  const byPath = groupBy(
    placed.filter(({ route }) => canMatch(route.path)),
    ({ route }) => keyOfPath(route.path),
  );
  const wide = byPath.get(keyOfPath(EVERY_PATH)) ?? [];
  byPath.delete(keyOfPath(EVERY_PATH));

  const groups: PathGroup[] = [];
  const cases: PathCases[] = [];
  const isTied = (path: RankedPath): boolean => groups.some((earlier) => tiesWith(path, earlier));
  for (const own of byPath.values()) {
    const [{ route: first }] = own as [Placed];
    const group = { ...rankedPathOf(first.path), routes: own };
    const passed = groups.filter((earlier) => wouldPass(group, earlier)).flatMap((earlier) => earlier.routes);
    const all = [...wide, ...passed, ...own].sort((left, right) => left.place - right.place);
    const tried = all.slice(0, all.indexOf(own.at(-1) as Placed) + 1).map(({ route }) => asCaseOf(first.path, route));
    cases.push(...bareCasesOf(routes, first.path, byPath), {
      path: first.path,
      routes: reachable(tried),
      isTied: isTied(group),
    });
    groups.push(group);
  }
  return [
    ...cases,
    { path: EVERY_PATH, routes: reachable(wide.map(({ route }) => route)), isTied: isTied(rankedPathOf(EVERY_PATH)) },
  ];
}
