// Where Gateway API would try two paths in another order than the Ingresses do.

import { unescape as unescapeText } from 'node:querystring';
import { bySpecificity } from '../../../gateway/routes/matches.ts';
import { matchesPath } from '../../../model/match.ts';
import { EVERY_PATH, type PathMatch, type Route } from '../../../model/route.ts';
import type { Pattern } from '../../../regex/pattern.ts';
import { literalPrefix } from '../../../regex/prefix.ts';
import { quote } from '../../../regex/tokens.ts';
import { translateRegex } from '../../../regex/translate.ts';
import { equal } from '../../../support/equal.ts';
import { draftPathOf } from './matches.ts';

export interface RankedPath {
  specificity: number[];
  /** What all that it matches begins with, in lower case. */
  start: string;
  isExact: boolean;
}

function startOf(path: PathMatch): string {
  if (path.kind !== 'pattern') return path.path;
  const { source } = path.pattern;
  return source.startsWith('^') ? literalPrefix(source.slice(1)) : '';
}

export function rankedPathOf(path: PathMatch): RankedPath {
  return {
    specificity: draftPathOf(path).specificity,
    start: startOf(path).toLowerCase(),
    isExact: path.kind === 'exact',
  };
}

function mayShareRequests(later: RankedPath, earlier: RankedPath): boolean {
  return !earlier.isExact && (later.start.startsWith(earlier.start) || earlier.start.startsWith(later.start));
}

/** Whether `later` could take some of the requests that `earlier` has now. */
export function wouldPass(later: RankedPath, earlier: RankedPath): boolean {
  return bySpecificity(later, earlier) < 0 && mayShareRequests(later, earlier);
}

/** Whether it could if its match also tested a method, a header or a parameter. */
export function tiesWith(later: RankedPath, earlier: RankedPath): boolean {
  return bySpecificity(later, earlier) === 0 && mayShareRequests(later, earlier);
}

function patternOfPath(match: PathMatch): Pattern {
  if (match.kind === 'pattern') return match.pattern;
  const end = { exact: '\\z', segments: '(?:/|\\z)', startsWith: '' }[match.kind];
  return translateRegex(`^${quote(unescapeText(match.path))}${end}`, { forPath: true }).pattern;
}

function covers(wider: PathMatch, path: PathMatch): boolean {
  if (equal(wider, path) || equal(wider, EVERY_PATH)) return true;
  if (path.kind === 'exact') return wider.kind !== 'pattern' && matchesPath(wider, path.path);
  return wider.kind === 'startsWith' && path.kind !== 'pattern' && path.path.startsWith(wider.path);
}

/** The route as one case of `path`, where its own path is then a condition. */
export function asCaseOf(path: PathMatch, route: Route): Route {
  if (covers(route.path, path)) return route;
  return {
    ...route,
    when: [{ subject: { fact: 'path' }, test: { matches: patternOfPath(route.path) } }, ...route.when],
  };
}
