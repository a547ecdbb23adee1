// Entries that answer 503 in place of paths which cannot be served, so that their requests reach no broader route.
import type { PathMatch } from '../../model/route.ts';
import { literalPrefix } from '../../regex/prefix.ts';
import { quote } from '../../regex/tokens.ts';
import { ALWAYS } from '../../route-parts/conditions.ts';
import { encodePath } from '../../support/url-paths.ts';
import { hasGuard } from '../catalog.ts';
import { prefixCutter } from '../limits/closed-prefixes.ts';
import { TOO_LARGE } from '../limits/shape.ts';
import type { PathClaim } from '../parse/host-rule.ts';
import type { PathEntry } from '../routes/route-context.ts';

/** Enough to tell a path from its neighbours', and little to search through. */
const MAX_CLOSED_PREFIX_LENGTH = 200;

/** The literal text with which every match of the regex begins. */
export function closedPrefixOf(pcre: string): string {
  return [...literalPrefix(pcre).slice(0, 2 * MAX_CLOSED_PREFIX_LENGTH)].slice(0, MAX_CLOSED_PREFIX_LENGTH).join('');
}

/**
 * Closes a prefix on a host whose paths are regexes, where longer paths are tried first. A guarded path keeps its place
 * in that order, even if it then hides others. An unguarded one is sorted by its prefix, and so hides no narrower path.
 */
export function closedRegexEntry({ ingress, rule }: PathClaim, prefix: string, closedBecause: string): PathEntry {
  const match: PathMatch = { kind: 'pattern', pattern: { source: `^${quote(encodePath(prefix))}`, ignoreCase: true } };
  const path = ingress.closingAnnotations || hasGuard(ingress.values) ? rule.path : prefix;
  return { path, ingress, rule, match, when: ALWAYS, closedBecause, closedPrefix: prefix };
}

const pathsOf = (claims: PathClaim[]): string[] => claims.map(({ rule }) => rule.path);

/** Closes the paths of oversized Ingresses on a host whose paths are regexes. `kept` are the host's other paths. */
export function closedRegexes(refused: PathClaim[], kept: PathClaim[]): PathEntry[] {
  const prefixes = refused.map(({ rule }) => closedPrefixOf(rule.path));
  const cut = prefixCutter(prefixes, pathsOf(kept));
  const longest = new Map<string, PathClaim>();
  for (const [at, claim] of refused.entries()) {
    const prefix = cut(prefixes[at] ?? '');
    if (claim.rule.path.length > (longest.get(prefix)?.rule.path.length ?? 0)) longest.set(prefix, claim);
  }
  return [...longest].map(([prefix, claim]) => closedRegexEntry(claim, prefix, TOO_LARGE));
}

/** As `closedRegexes`, on a host of plain paths. `asText` makes the entry of a path that is not cut short. */
export function closedTexts(
  refused: PathClaim[],
  kept: PathClaim[],
  asText: (claim: PathClaim) => PathEntry,
): PathEntry[] {
  if (refused.length === 0) return [];
  const cut = prefixCutter(pathsOf(refused), pathsOf(kept));
  const prefixes = new Set<string>();
  return refused.flatMap((claim): PathEntry[] => {
    const path = cut(claim.rule.path);
    if (path === claim.rule.path) return [asText(claim)];
    if (prefixes.has(path)) return [];
    prefixes.add(path);
    return [
      { ...claim, path, match: { kind: 'startsWith', path: encodePath(path) }, when: ALWAYS, closedPrefix: path },
    ];
  });
}
