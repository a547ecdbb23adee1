import { unescape as decodePath } from 'node:querystring';
import type { Route } from '../../model/route.ts';
import { readable } from '../../regex/encoded.ts';
import { withoutLongTokens } from '../../support/tokens.ts';
import type { MatchSummary } from './explanation.ts';
import { hasRule } from './matching.ts';

function ownMatchOf({ path: match }: Route): MatchSummary {
  switch (match.kind) {
    case 'exact':
      return { kind: 'exact', path: decodePath(match.path) };
    case 'segments':
      return { kind: 'prefix', path: decodePath(match.path) };
    case 'startsWith':
      return { kind: match.path.endsWith('/') ? 'prefix' : 'starts-with', path: decodePath(match.path) };
    case 'pattern':
      return {
        kind: 'regex',
        path: match.written ?? readable(match.pattern.source),
        ignoreCase: match.pattern.ignoreCase,
      };
  }
}

/** The paths that a route takes. They are not always its rule's: the rule `/app/` also has a route for `/app`. */
export function summariseMatch(route: Route): MatchSummary {
  const match = ownMatchOf(route);
  // A snippet's location may be guarded by nothing but its secret path.
  return hasRule(route) ? match : { ...match, path: withoutLongTokens(match.path) };
}

export function takesEveryPath({ kind, path }: MatchSummary): boolean {
  return kind === 'prefix' && path === '/';
}
