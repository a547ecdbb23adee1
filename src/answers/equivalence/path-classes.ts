// All paths fall into classes that no route's literal path tells apart: each exact path, and for each prefix the other
// paths that have no longer one.

import { mayMatchPath } from '../../regex/match.ts';
import { passesTest } from '../explain/traced-request.ts';
import { type Candidate, type LiteralPath, narrowed, type PlacedCandidate } from './candidates.ts';
import { mayStartAlike, type RouteTest, startOfPattern } from './tests.ts';

const keyOf = ({ path, isExact }: LiteralPath): string => (isExact ? '=' : '^') + path;

export function pathClassesOf(candidates: readonly PlacedCandidate[]): LiteralPath[] {
  const paths = candidates.flatMap(({ paths }) => paths).filter(({ path }) => path.startsWith('/'));
  return [...new Map([...paths, { path: '/', isExact: false }].map((path) => [keyOf(path), path])).values()];
}

/** The outcome of a test of the path, if it is the same for the whole class. */
function settleFor({ path, isExact }: LiteralPath): (test: RouteTest) => boolean | undefined {
  const lower = path.toLowerCase();
  return ({ condition, start }) => {
    if (!('subject' in condition) || condition.subject.fact !== 'path') return undefined;
    if (!mayStartAlike(start, lower)) return false;
    const { test } = condition;
    if (isExact) return ('matches' in test ? mayMatchPath(test.matches, path) : true) && passesTest(test, path);
    if (!('matches' in test)) return undefined;
    const literal = startOfPattern(test.matches);
    const isJustPrefix = [`^${literal}`, `^${literal}.*`].includes(test.matches.source);
    return isJustPrefix && (test.matches.ignoreCase ? lower.startsWith(start) : path.startsWith(literal))
      ? true
      : undefined;
  };
}

/** Finds the candidates for a class without going through all of a host's. */
export function indexByPath(candidates: readonly PlacedCandidate[]): (paths: LiteralPath) => Candidate[] {
  const byPath = new Map<string, PlacedCandidate[]>();
  for (const candidate of candidates) {
    for (const key of candidate.paths.map(keyOf)) {
      if (!byPath.get(key)?.push(candidate)) byPath.set(key, [candidate]);
    }
  }
  return (paths) => {
    const prefixes = Array.from({ length: paths.path.length + 1 }, (_, length) => paths.path.slice(0, length));
    const keys = [...prefixes.map((path) => keyOf({ path, isExact: false })), ...(paths.isExact ? [keyOf(paths)] : [])];
    const found = keys.flatMap((key) => byPath.get(key) ?? []).sort((left, right) => left.position - right.position);
    return narrowed(found, settleFor(paths));
  };
}
