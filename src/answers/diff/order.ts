// The first route that matches takes a request, so the order of a host's routes can change its fate.

import { matchesPath } from '../../model/match.ts';
import type { PathMatch, Route } from '../../model/route.ts';
import { equal } from '../../support/equal.ts';
import { paired } from './change.ts';

/** By what they match, in the order in which they are tried. */
type Routes = ReadonlyMap<string, Route>;
type Reordering = [old: Route[], next: Route[]];

function sharedWith(others: Routes, routes: Routes): [string, Route][] {
  return [...routes].filter(([key]) => others.has(key));
}

/** Regexes contend with each other, and so do the cases of one path. */
function contestsIn(routes: readonly [string, Route][]): Map<string, [string, Route][]> {
  const contests = new Map<string, [string, Route][]>();
  for (const [key, route] of routes) {
    const contest = route.path.kind === 'pattern' ? 'regexes' : JSON.stringify(route.path);
    contests.set(contest, [...(contests.get(contest) ?? []), [key, route]]);
  }
  return contests;
}

function mayOverlap(one: PathMatch, other: PathMatch): boolean {
  if (one.kind === 'pattern' || other.kind === 'pattern') return true;
  return matchesPath(one, other.path) || matchesPath(other, one.path);
}

/** The longer path usually wins. But on a Gateway a closer hostname comes before it, and age decides among gRPC calls. */
function firstSwap(old: readonly [string, Route][], next: readonly [string, Route][]): Reordering[] {
  const places = new Map(next.map(([key], at) => [key, at]));
  const placed = old.map(([key, route]) => ({ route, place: places.get(key) ?? 0 }));
  if (placed.every(({ place }, at) => place === at)) return [];
  for (const [at, { route, place }] of placed.entries()) {
    const overtaker = placed
      .slice(at + 1)
      .find((other) => other.place < place && mayOverlap(route.path, other.route.path));
    if (overtaker)
      return [
        [
          [route, overtaker.route],
          [overtaker.route, route],
        ],
      ];
  }
  return [];
}

/** The routes that both sides have, and whose new order may send some request elsewhere. */
export function reorderings(oldRoutes: Routes, newRoutes: Routes): Reordering[] {
  const [old, next] = [sharedWith(newRoutes, oldRoutes), sharedWith(oldRoutes, newRoutes)];
  const contested = paired(contestsIn(old), contestsIn(next)).flatMap(([, before = [], after = []]): Reordering[] => {
    const [was, is] = [new Map(before), new Map(after)];
    return equal([...was.keys()], [...is.keys()]) ? [] : [[[...was.values()], [...is.values()]]];
  });
  return contested.length > 0 ? contested : firstSwap(old, next);
}
