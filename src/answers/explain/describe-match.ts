import { unescape as decodePath } from 'node:querystring';
import { Allowance } from '../../ingress/limits/allowance.ts';
import { regexPath } from '../../ingress/variables/conditions.ts';
import type { Route } from '../../model/route.ts';
import type { Pattern } from '../../model/text.ts';
import { readable } from '../../regex/encoded.ts';
import { RegexError } from '../../regex/tokens.ts';
import { withoutLongTokens } from '../../support/tokens.ts';
import type { MatchSummary } from './explanation.ts';

function translatesTo(pcre: string, { source, ignoreCase = false }: Pattern): boolean {
  try {
    const { match } = regexPath(pcre, ignoreCase, new Allowance());
    return match.kind === 'pattern' && match.pattern.source === source;
  } catch (error) {
    if (error instanceof RegexError) return false;
    throw error;
  }
}

function ownMatchOf({ path: match, origin }: Route): MatchSummary {
  switch (match.kind) {
    case 'exact':
      return { kind: 'exact', path: decodePath(match.path) };
    case 'segments':
      return { kind: 'prefix', path: decodePath(match.path) };
    case 'startsWith':
      return { kind: match.path.endsWith('/') ? 'prefix' : 'starts-with', path: decodePath(match.path) };
    case 'pattern': {
      // A rule's regex is anchored for it; a snippet's is not. Envoy's spelling is harder to read, so it comes last.
      const isAsWritten = [`^${origin.path}`, origin.path].some((pcre) => translatesTo(pcre, match.pattern));
      return {
        kind: 'regex',
        path: isAsWritten ? origin.path : readable(match.pattern.source),
        ignoreCase: match.pattern.ignoreCase,
      };
    }
  }
}

/** The paths that a route takes. They are not always its rule's: the rule `/app/` also has a route for `/app`. */
export function summariseMatch(route: Route): MatchSummary {
  const match = ownMatchOf(route);
  // A snippet's location may be guarded by nothing but its secret path.
  return route.origin.service === '' ? { ...match, path: withoutLongTokens(match.path) } : match;
}

export function takesEveryPath({ kind, path }: MatchSummary): boolean {
  return kind === 'prefix' && path === '/';
}
