// Turns the paths of a host's Ingresses into path entries: who keeps each path, and how it is matched.
import { flatMapInSteps, type Steps } from '../../incremental/steps.ts';
import type { Problem } from '../../model/problem.ts';
import { EVERY_PATH, type PathMatch } from '../../model/route.ts';
import { ROUTE_WEIGHT } from '../../model/weight.ts';
import { RegexError, RegexTooLarge } from '../../regex/tokens.ts';
import { ALWAYS } from '../../route-parts/conditions.ts';
import { encodePath } from '../../support/url-paths.ts';
import { isGuarded } from '../catalog.ts';
import { asksForRegexes, rewriteOptions } from '../features/rewrite.ts';
import { Allowance } from '../limits/allowance.ts';
import type { IngressAllowances } from '../limits/ingress-allowances.ts';
import { MAX_CLOSED_REGEXES_WEIGHT } from '../limits/limits.ts';
import { valueIn } from '../options/values.ts';
import {
  DEFAULT_BACKEND_FIELD,
  type HostRule,
  type IngressInfo,
  type PathClaim,
  pathsByPrecedence,
  routeKey,
} from '../parse/host-rule.ts';
import type { Environment } from '../routes/context.ts';
import type { PathEntry } from '../routes/route-context.ts';
import { passesOn } from '../snippets/kinds.ts';
import { regexPath } from '../variables/conditions.ts';
import { closedPrefixOf, closedRegexEntry, closedRegexes, closedTexts } from './closed-entries.ts';
import { inMatchOrder } from './entry-order.ts';

function pathProblem(
  { ingress, rule }: PathClaim,
  rest: Pick<Problem, 'reason' | 'message' | 'fix' | 'closes'>,
): Problem {
  const field = rule.field === DEFAULT_BACKEND_FIELD ? rule.field : `${rule.field}.path`;
  return { object: ingress.values.owner, field, ...rest };
}

/** Keeps one claim for each path, and reports those that lose. */
function resolveConflicts(hostRules: readonly HostRule[], problems: Problem[]): PathClaim[] {
  const winners = new Map<string, PathClaim>();
  for (const claim of pathsByPrecedence(hostRules)) {
    const winner = winners.get(routeKey(claim.rule));
    if (!winner) {
      winners.set(routeKey(claim.rule), claim);
      continue;
    }
    if (claim.ingress.tooLarge) continue;
    const isOwn = winner.ingress.key === claim.ingress.key;
    const message = `host "${claim.host}" and path "${claim.rule.path}" is already defined in ingress ${winner.ingress.key}, which keeps it.`;
    const fix = isOwn ? 'Remove one of the two paths.' : 'Remove the path from one of them, or make this one a canary.';
    problems.push(pathProblem(claim, { reason: isOwn ? 'Overridden' : 'Conflict', message, fix }));
  }
  return [...winners.values()];
}

/** The entry of a path on a host where no Ingress asks for regexes. */
function textEntry(claim: PathClaim, redirectsSlash: boolean, problems: Problem[]): PathEntry {
  const { rule } = claim;
  if (!claim.ingress.tooLarge && /[*()[\]{}|^\\]|\$$|\.\+/.test(rule.path)) {
    const message = `${JSON.stringify(rule.path)} looks like a regex, but is matched as text.`;
    problems.push(
      pathProblem(claim, { reason: 'SuspiciousPath', message, fix: 'Set use-regex, or write a plain prefix.' }),
    );
  }
  const path = encodePath(rule.path);
  const stem = redirectsSlash ? path : path.replace(/(?<!\/)\/+$/, '');
  let match: PathMatch = { kind: 'segments', path: stem };
  if (rule.exact) match = { kind: 'exact', path };
  else if (stem.endsWith('/') || stem === '') match = path === '/' ? EVERY_PATH : { kind: 'startsWith', path };
  return { match, when: ALWAYS, path: rule.path, ingress: claim.ingress, rule };
}

/**
 * For a regex that Envoy cannot run. If it is guarded or too large, its prefix is closed, or another route would serve
 * it.
 */
function untranslatedEntries(claim: PathClaim, error: RegexError, problems: Problem[]): PathEntry[] {
  const lead = `Envoy cannot run this path as a regex: it ${error.message}.`;
  const isTooLarge = error instanceof RegexTooLarge;
  const rest = isTooLarge
    ? ({ reason: 'TooLarge', fix: 'Simplify it. See docs/limits.md.' } as const)
    : ({ reason: 'UnsupportedPath', fix: 'Rewrite it in RE2 syntax.' } as const);
  if (!isTooLarge && !isGuarded(claim.ingress)) {
    problems.push(pathProblem(claim, { ...rest, message: `${lead} It is not served.` }));
    return [];
  }
  const prefix = closedPrefixOf(claim.rule.path);
  const why = isTooLarge ? 'So' : 'Since the Ingress has a guard,';
  const message = `${lead} ${why} every path that begins with "${prefix}" is closed in its place.`;
  problems.push(pathProblem(claim, { ...rest, message, closes: true }));
  return [closedRegexEntry(claim, prefix, 'its path is a regex that Envoy cannot run')];
}

function regexEntries(claim: PathClaim, { allowance, problems }: Environment): PathEntry[] {
  const { ingress, rule } = claim;
  const common = { path: rule.path, ingress, rule };
  if (rule.path === '/') return [{ ...common, match: EVERY_PATH, when: ALWAYS }];
  try {
    return [{ ...common, ...regexPath(rule.path, { isAnchored: true, ignoreCase: true }, allowance) }];
  } catch (error) {
    if (!(error instanceof RegexError)) throw error;
    return untranslatedEntries(claim, error, problems);
  }
}

/**
 * Closes oversized Ingresses by their own regexes, if those are few enough. A prefix would close more than they match.
 */
function* exactlyClosed(env: Environment, refused: PathClaim[]): Steps<PathEntry[] | undefined> {
  const limit = MAX_CLOSED_REGEXES_WEIGHT - refused.length * ROUTE_WEIGHT;
  const allowance = new Allowance(limit);
  return yield* allowance.attemptInSteps(
    flatMapInSteps(refused, (claim) => regexEntries(claim, { ...env, allowance })),
  );
}

/** nginx redirects `/foo` to a path `/foo/`, unless `/foo` is a path too. */
function slashRedirects(rules: PathEntry[], locations: PathEntry[]): PathEntry[] {
  const asText = locations.filter(({ match }) => match.kind !== 'pattern');
  const paths = new Set([...rules, ...asText].map(({ path }) => path));
  const proxying = asText.filter(({ snippet }) => passesOn(snippet?.directives ?? []));
  return [...rules, ...proxying].flatMap((entry): PathEntry[] => {
    const bare = entry.path.slice(0, -1);
    if (!entry.path.endsWith('/') || entry.ingress?.tooLarge || bare === '' || paths.has(bare)) return [];
    paths.add(bare);
    return [{ ...entry, match: { kind: 'exact', path: encodePath(bare) }, addsSlash: true }];
  });
}

/**
 * The `/` that takes what no rule matches. On a named host it has the oldest Ingress's annotations and default backend.
 */
function implicitRoot(oldest: IngressInfo | undefined): PathEntry {
  const root = { match: EVERY_PATH, when: ALWAYS, path: '/' };
  if (!oldest?.defaultBackend) return { ...root, ingress: oldest };
  const rule = { path: '/', exact: false, backend: oldest.defaultBackend, field: DEFAULT_BACKEND_FIELD };
  return { ...root, ingress: oldest, rule };
}

/** A host's entries, in the order in which they are tried. The last takes every path. */
export function* buildPathEntries(
  env: Environment,
  allowances: IngressAllowances,
  hostRules: readonly HostRule[],
  locations: PathEntry[],
  isCatchAll: boolean,
): Steps<PathEntry[]> {
  const winners = resolveConflicts(hostRules, env.problems);
  const asRegexes = winners.some(({ ingress, rule }) => asksForRegexes(ingress, rule));
  const redirectsSlash = valueIn(env.settings, rewriteOptions.trailingSlashRedirect);
  const asText = (claim: PathClaim): PathEntry => textEntry(claim, redirectsSlash, env.problems);
  const refused = winners.filter(({ ingress }) => ingress.tooLarge);
  const kept = winners.filter(({ ingress }) => !ingress.tooLarge);
  const asRegex = (claim: PathClaim): PathEntry[] =>
    allowances.charging(claim.ingress, (paying) => regexEntries(claim, paying));
  const served = yield* flatMapInSteps(kept, asRegexes ? asRegex : (claim) => [asText(claim)]);
  const closed = asRegexes
    ? ((yield* exactlyClosed(env, refused)) ?? closedRegexes(refused, kept))
    : closedTexts(refused, kept, asText);
  const own = [...served, ...closed];
  const redirects = redirectsSlash ? slashRedirects(asRegexes ? [] : own, locations) : [];
  const root = implicitRoot(isCatchAll ? undefined : hostRules[0]?.ingress);
  return inMatchOrder([...own, ...redirects, root], locations, asRegexes);
}
