import type { Problem } from '../model/problem.ts';
import { EVERY_PATH, type PathMatch } from '../model/route.ts';
import { encodePath } from '../model/text.ts';
import { quote, RegexError } from '../regex/tokens.ts';
import { literalPrefix } from '../regex/translate.ts';
import { regexPath } from './conditions.ts';
import type { Environment } from './context.ts';
import { asksForRegexes, rewriteOptions } from './features/rewrite.ts';
import { isGuarded } from './options/catalog.ts';
import { valueIn } from './options/values.ts';
import { ALWAYS, type Entry } from './route-context.ts';
import { DEFAULT_BACKEND_FIELD, greaterFirst, type IngressInfo, type PathRule, routeKey, type Site } from './site.ts';
import { mightGuard } from './snippets/kinds.ts';

// Which paths a host has, who keeps each, and in which order they are tried.

interface Claimed {
  ingress: IngressInfo;
  rule: PathRule;
}

function pathProblem(
  { ingress, rule }: Claimed,
  rest: Pick<Problem, 'reason' | 'message' | 'fix' | 'closes'>,
): Problem {
  const field = rule.field === DEFAULT_BACKEND_FIELD ? rule.field : `${rule.field}.path`;
  return { object: ingress.values.owner, field, ...rest };
}

/** `sites` are oldest first. An Ingress with only a default backend beats a `/` without a host, whatever its age. */
function winnersOf(sites: readonly Site[], problems: Problem[]): Claimed[] {
  const claims = sites.flatMap(({ ingress, paths, host }) => paths.map((rule) => ({ ingress, rule, host })));
  const isDefault = ({ rule }: Claimed): boolean => rule.field === DEFAULT_BACKEND_FIELD;
  const winners = new Map<string, Claimed>();
  for (const claim of [...claims.filter(isDefault), ...claims.filter((other) => !isDefault(other))]) {
    const holder = winners.get(routeKey(claim.rule));
    if (!holder) {
      winners.set(routeKey(claim.rule), claim);
      continue;
    }
    const isOwn = holder.ingress.key === claim.ingress.key;
    const message = `host "${claim.host}" and path "${claim.rule.path}" is already defined in ingress ${holder.ingress.key}, which keeps it.`;
    const fix = isOwn ? 'Remove one of the two paths.' : 'Remove the path from one of them, or make this one a canary.';
    problems.push(pathProblem(claim, { reason: isOwn ? 'Overridden' : 'Conflict', message, fix }));
  }
  return [...winners.values()];
}

function textEntry(claim: Claimed, redirectsSlash: boolean, problems: Problem[]): Entry {
  const { rule } = claim;
  if (/[*()[\]{}|^\\]|\$$|\.\+/.test(rule.path)) {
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

const MAX_CLOSED_PREFIX_LENGTH = 200;

/** What a guarded Ingress's path would have matched must not fall to a route without the guard. */
function untranslatedEntries(claim: Claimed, error: RegexError, problems: Problem[]): Entry[] {
  const { ingress, rule } = claim;
  const lead = `Envoy cannot run this path as a regex: it ${error.message}.`;
  const rest = { reason: 'UnsupportedPath', fix: 'Rewrite it in RE2 syntax.' } as const;
  if (!isGuarded(ingress)) {
    problems.push(pathProblem(claim, { ...rest, message: `${lead} It is not served.` }));
    return [];
  }
  const prefix = [...literalPrefix(rule.path)].slice(0, MAX_CLOSED_PREFIX_LENGTH).join('');
  const message = `${lead} Since the Ingress has a guard, every path that begins with "${prefix}" is closed in its place.`;
  problems.push(pathProblem(claim, { ...rest, message, closes: true }));
  const match: PathMatch = { kind: 'pattern', pattern: { source: `^${quote(encodePath(prefix))}`, ignoreCase: true } };
  const closedBecause = 'its path is a regex that Envoy cannot run';
  return [{ path: rule.path, ingress, rule, match, when: ALWAYS, closedBecause }];
}

function regexEntries(claim: Claimed, problems: Problem[]): Entry[] {
  const { ingress, rule } = claim;
  const common = { path: rule.path, ingress, rule };
  if (rule.path === '/') return [{ ...common, match: EVERY_PATH, when: ALWAYS }];
  try {
    return [{ ...common, ...regexPath(`^${rule.path}`, true) }];
  } catch (error) {
    if (!(error instanceof RegexError)) throw error;
    return untranslatedEntries(claim, error, problems);
  }
}

function byLengthThenBytes(left: Entry, right: Entry): number {
  const longer = Buffer.byteLength(right.path) - Buffer.byteLength(left.path);
  return longer || greaterFirst(left.path, right.path);
}

/** nginx redirects `/foo` to a path `/foo/`, unless `/foo` is a path too. */
function slashRedirects(entries: Entry[]): Entry[] {
  const paths = new Set(entries.map(({ path }) => path));
  return entries.flatMap((entry): Entry[] => {
    const bare = entry.path.slice(0, -1);
    if (!entry.path.endsWith('/') || bare === '' || paths.has(bare)) return [];
    paths.add(bare);
    return [{ ...entry, match: { kind: 'exact', path: encodePath(bare) }, addsSlash: true }];
  });
}

/** What takes the paths that no rule has. On a named host it carries the annotations of the oldest Ingress. */
function implicitRoot(oldest: IngressInfo | undefined): Entry {
  const backend = oldest?.defaultBackend;
  const rule = backend && { path: '/', exact: false, backend, field: DEFAULT_BACKEND_FIELD };
  return { match: EVERY_PATH, when: ALWAYS, path: '/', ingress: oldest, rule };
}

const takesEveryPath = ({ match }: Entry): boolean => match.kind === 'startsWith' && match.path === '/';

/** In nginx the Ingress's regexes hide every plain prefix location, and with it any guard. Here the guards stay. */
function outlivesRegexes({ match, snippet }: Entry): boolean {
  return match.kind !== 'startsWith' || !snippet || snippet.beatsRegexes || mightGuard(snippet.directives);
}

/** nginx's order: exact paths, then regexes, then the longest prefix. `locations` come from snippets. */
function ordered(own: Entry[], locations: Entry[], asRegexes: boolean): Entry[] {
  const all = [...locations, ...own];
  const ofKind = (list: Entry[], ...kinds: PathMatch['kind'][]): Entry[] =>
    list.filter(({ match }) => kinds.includes(match.kind));
  const prefixes = ofKind(all, 'segments', 'startsWith').sort((left, right) => right.path.length - left.path.length);
  const strong = prefixes.filter((entry) => entry.snippet?.beatsRegexes);
  const comesEarly = (entry: Entry): boolean =>
    strong.some(({ path }) => entry.path.startsWith(path)) ||
    (asRegexes && entry.snippet !== undefined && !takesEveryPath(entry));
  const sorted = [
    ...ofKind(all, 'exact'),
    ...prefixes.filter((entry) => comesEarly(entry) && !asRegexes),
    ...ofKind(locations, 'pattern'),
    ...prefixes.filter((entry) => comesEarly(entry) && asRegexes),
    ...ofKind(own, 'pattern').sort(byLengthThenBytes),
    ...prefixes.filter((entry) => !comesEarly(entry)),
  ];
  return sorted.slice(0, sorted.findIndex(takesEveryPath) + 1);
}

/** A host's entries, in the order in which they are tried. The last takes every path. */
export function entriesOf(env: Environment, sites: readonly Site[], locations: Entry[], isCatchAll: boolean): Entry[] {
  const winners = winnersOf(sites, env.problems);
  const asRegexes = winners.some(({ ingress, rule }) => asksForRegexes(ingress, rule));
  const redirectsSlash = valueIn(env.settings, rewriteOptions.trailingSlashRedirect);
  const own = asRegexes
    ? winners.flatMap((claim) => regexEntries(claim, env.problems))
    : winners.map((claim) => textEntry(claim, redirectsSlash, env.problems));
  const redirects = redirectsSlash && !asRegexes ? slashRedirects(own) : [];
  const root = implicitRoot(isCatchAll ? undefined : sites[0]?.ingress);
  return ordered([...own, ...redirects, root], asRegexes ? locations.filter(outlivesRegexes) : locations, asRegexes);
}
