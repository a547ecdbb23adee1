// One entry's routes, with the features in the order in which nginx applies them.
import type { HeaderEdit } from '../../model/headers.ts';
import type { Condition, Route } from '../../model/route.ts';
import { literalOf, type Text } from '../../model/text.ts';
import { ROUTE_WEIGHT } from '../../model/weight.ts';
import { onlyWhen } from '../../route-parts/conditions.ts';
import { reply } from '../../route-parts/replies.ts';
import { equal } from '../../support/equal.ts';
import { encodePath } from '../../support/url-paths.ts';
import { buildGuards, type Guards } from '../features/access.ts';
import { forwardedAuthority, originalHostHeaders } from '../features/client-address.ts';
import { withCors } from '../features/cors.ts';
import { inspected } from '../features/firewall.ts';
import { globalRequestHeaders } from '../features/headers.ts';
import { absolute, annotatedRedirect, httpsRedirect } from '../features/redirects.ts';
import { buildRewrite, type RewriteOutcome, rewrites, rewriteTo } from '../features/rewrite.ts';
import { withGuardsOfPolicies, withSettingsOfPolicies } from '../features/route-policies.ts';
import { snippetOptions } from '../features/snippets.ts';
import { upstreamOptions } from '../features/upstream.ts';
import { type ClosedPaths, reportClosedBy } from '../hosts/closed-paths.ts';
import { startFaultSearch } from '../hosts/fault-search.ts';
import { TOO_LARGE } from '../limits/shape.ts';
import { routeKey } from '../parse/host-rule.ts';
import { inherit } from '../snippets/effects.ts';
import { unlessAnnotated } from '../snippets/overlay.ts';
import { entryAfterRewrite } from '../snippets/restart.ts';
import { runSnippet, type SnippetOutcome, thenRun } from '../snippets/run.ts';
import { withMappedVariables } from '../variables/mapped-variables.ts';
import { pathIn, withQuery, withSetQuery } from '../variables/url-text.ts';
import { Closed, type Culprit, type Environment } from './context.ts';
import { decorate, decoratedRoutes } from './decorate.ts';
import { type HostInfo, type PathEntry, RouteContext } from './route-context.ts';
import { authorOf, routesAfterSnippets } from './snippet-backends.ts';

/** The most routes that one path may come to, so that no Ingress can make its host unreasonably large. */
const MAX_ROUTES_PER_PATH = 500;
/** How many closed paths of one Ingress and host are searched for further faults. They mostly have the same ones. */
const MAX_SEARCHED_PATHS = 100;

/**
 * A host, as seen by the requests that share one outcome of the client certificate check and one of the host's
 * snippets.
 */
export interface HostVariant {
  env: Environment;
  host: HostInfo;
  entries: readonly PathEntry[];
  /** The `location @name` of its snippets. */
  named: readonly PathEntry[];
  /** What backends and auth services are told about the client's certificate. */
  callerHeaders: readonly HeaderEdit[];
  /** The outcome of the host's snippets. */
  outcome: SnippetOutcome;
  closedPaths: ClosedPaths;
}

/** The routes of requests that no snippet has answered: redirects first, then the backend behind its guards. */
function proxiedRoutes(
  variant: HostVariant,
  context: RouteContext,
  outcome: SnippetOutcome,
  rewritten?: Text,
): Route[] {
  const { effects } = outcome;
  const inherited = variant.outcome.effects;
  const { callerHeaders } = variant;
  const guards = withGuardsOfPolicies(context, buildGuards(context, { effects, inherited, callerHeaders }));
  const { pass, fallback } = outcome;
  const isOwnLocation = outcome.unserved || context.entry.snippet;
  const redirect = isOwnLocation ? undefined : annotatedRedirect(context);
  if (redirect) return [context.route(redirect)];
  const toHttps = context.entry.snippet ? [] : httpsRedirect(context);
  if (fallback) return [...toHttps, ...fallbackRoutes(variant, context, outcome, guards)];
  if (isOwnLocation && !pass) return guards.protect([context.route(reply(404, "a snippet's location has no backend"))]);

  const change = pathChangeOf(context, outcome, rewritten);
  if ('redirect' in change) return [context.route(change.redirect)];
  const { rewrite, headers } = change;
  const requestHeaders = [
    ...originalHostHeaders(context),
    ...globalRequestHeaders(context),
    ...headers,
    ...inherited.requestHeaders,
    ...callerHeaders,
    ...guards.requestHeaders,
    ...effects.requestHeaders,
  ];
  const authority =
    effects.authority ??
    (context.entry.snippet && pass && [pass.host]) ??
    context.use(upstreamOptions.vhost, (parts) => context.text(parts)) ??
    forwardedAuthority(context);
  const delivery = { requestHeaders, rewrite, authority };
  return [...toHttps, ...routesAfterSnippets(context, outcome, variant.entries, delivery, guards)];
}

const REQUEST_PATH: Text = [{ fact: 'path' }];

/** The path that the backend gets. A snippet's `proxy_pass` or `rewrite` beats `rewrite-target`. */
function pathChangeOf(context: RouteContext, outcome: SnippetOutcome, rewritten?: Text): RewriteOutcome {
  const query = outcome.defined?.args;
  const chosen = outcome.pass?.target ?? outcome.rewrite?.to ?? (rewritten === REQUEST_PATH ? undefined : rewritten);
  if (!chosen && !outcome.unserved && rewrites(context.ingress, context.entry.rule))
    return buildRewrite(context, query);
  const target = chosen ?? (query && REQUEST_PATH);
  return { rewrite: target && rewriteTo(withSetQuery(target, query)), headers: [] };
}

/**
 * The routes for the last argument of `try_files`. A request meets the guards of the location it leaves, and of the
 * next.
 */
function fallbackRoutes(
  variant: HostVariant,
  from: RouteContext,
  { fallback, when }: SnippetOutcome,
  guards: Guards,
): Route[] {
  if (!fallback) return [];
  if ('reply' in fallback) return guards.protect([from.route(fallback.reply)]);
  const named = 'named' in fallback ? variant.named.find(({ path }) => path === fallback.named) : undefined;
  if ('named' in fallback && !named) return guards.protect([from.route(reply(500, 'try_files names no location'))]);
  const to = 'to' in fallback ? fallback.to : (from.scope.defined?.uri ?? REQUEST_PATH);
  const routes = restartedRoutes(variant, from, to, when, named);
  if (!guards.isGuarded) return routes;
  const guardsIn = ({ access, rateLimit }: Route): unknown => [access, rateLimit];
  const own = guards.protect([from.route(reply(503, "try_files leads from one location's guards to other guards"))]);
  return routes.flatMap((route) => {
    if (!route.access && !route.rateLimit) return guards.protect([route]);
    if (own.length === 1 && equal(own.map(guardsIn), [guardsIn(route)])) return [route];
    const [owner, option] = authorOf(from);
    const message = 'try_files leads from a guarded location to one with other guards. Its requests get 503.';
    owner.report(option, 'RoutesClosed', message, 'Use "rewrite ... last" instead.');
    return onlyWhen(route.when, own);
  });
}

/** nginx answers 500 after this many internal redirects. */
const MAX_RESTARTS = 10;

/** The routes for the requests of `from` that meet `when`, whose path a snippet has rewritten to `to`. */
export function restartedRoutes(
  variant: HostVariant,
  from: RouteContext,
  to: Text,
  when: readonly Condition[],
  entry = entryAfterRewrite(variant.entries, pathIn(to), variant.env.allowance),
): Route[] {
  const { count, assumed } = from.entry.restarts ?? { count: 0, assumed: [] };
  if (count === MAX_RESTARTS) return [from.route(reply(500, "a snippet's rewrites lead in a circle"))];
  if (entry && !rewrites(entry.ingress, entry.rule)) {
    const restarts = { count: count + 1, assumed: [...assumed, ...when] };
    return openOrClosedRoutes(
      variant,
      { ...entry, match: from.entry.match, when: [], captures: undefined, restarts },
      to,
    );
  }
  const option = from.value(snippetOptions.configuration) ? snippetOptions.configuration : snippetOptions.server;
  const message =
    'A rewrite leads to a path whose route cannot be known beforehand. The requests that it matches get 503.';
  const fix = 'End it with "break" in a configuration-snippet, or use rewrite-target.';
  from.report(option, 'RoutesClosed', message, fix);
  return [from.route(reply(503, "a snippet's rewrite leads to a path whose route cannot be known beforehand"))];
}

/**
 * `return 418` with `error_page 418 = @name` is nginx's way to jump to a location. It is worked out beforehand, since
 * Envoy can start a request again only when it has all of it, which for an upgrade is never.
 */
export function errorPageJumpRoutes(
  variant: HostVariant,
  from: RouteContext,
  outcome: SnippetOutcome,
): Route[] | undefined {
  const { reply: answer, effects, when } = outcome;
  const to = effects.errorPages?.find(({ on }) => on === answer?.status)?.to;
  if (from.entry.restarts || answer?.body || to?.kind !== 'restart' || to.statusIfSuccessful) return undefined;
  const named = variant.named.find(({ path }) => path === literalOf(to.target));
  return named && restartedRoutes(variant, from, from.scope.defined?.uri ?? REQUEST_PATH, when, named);
}

/** Runs the entry's snippets. `isReentry` is set if a rewrite has led here. */
function outcomesOf(context: RouteContext, isReentry: boolean): SnippetOutcome[] {
  const place = isReentry ? 'reentry' : 'location';
  const { snippet } = context.entry;
  if (snippet) return runSnippet(context, snippet.owner, snippet.option, place, snippet.directives);
  const own = runSnippet(context, context, snippetOptions.configuration, place);
  return thenRun(own, context, snippetOptions.everyLocation, place);
}

function outcomeRoutes(
  variant: HostVariant,
  context: RouteContext,
  outcome: SnippetOutcome,
  rewritten?: Text,
): Route[] {
  const effects = inherit(variant.outcome.effects, outcome.effects);
  const jumped = errorPageJumpRoutes(variant, context, { ...outcome, effects });
  if (jumped) return jumped;
  const bare = outcome.reply ? [context.route(outcome.reply)] : proxiedRoutes(variant, context, outcome, rewritten);
  context.env.allowance.spend((bare.length - 1) * ROUTE_WEIGHT);
  // What a fallback leads to has its own location's headers.
  const isRestarted = outcome.fallback && !('reply' in outcome.fallback) && !outcome.reply;
  return isRestarted ? bare : bare.map((route) => decorate(context, route, effects));
}

/** The entry's routes. Throws `Closed` if a guard cannot be built. */
function openRoutes(variant: HostVariant, context: RouteContext, rewritten?: Text): Route[] {
  const { entry } = context;
  const closedBecause = entry.closedBecause ?? entry.ingress?.closedBecause;
  if (closedBecause && !context.env.isFaultSearch) throw new Closed(closedBecause);
  if (entry.addsSlash) {
    const location = absolute(context, withQuery([encodePath(entry.path)]));
    const redirect = reply(301, `the rule's path is ${entry.path}, with a final slash`, { location });
    return decoratedRoutes(context, context.route(redirect), variant.outcome.effects);
  }

  const routes = outcomesOf(context, rewritten !== undefined).flatMap((outcome) => {
    const here = context.defining(outcome.defined, outcome.overlay);
    if (outcome.rewrite?.restart && !outcome.reply) {
      const restarted = restartedRoutes(variant, here, outcome.rewrite.to, outcome.when);
      return onlyWhen(outcome.when, inspected(here, restarted));
    }
    const build = (known: RouteContext): Route[] => inspected(known, outcomeRoutes(variant, known, outcome, rewritten));
    return onlyWhen(outcome.when, withMappedVariables(here, outcome.when, build));
  });
  const answered = withCors(context, routes, (route) => decoratedRoutes(context, route, variant.outcome.effects));
  const all = withSettingsOfPolicies(context, answered);
  if (all.length <= MAX_ROUTES_PER_PATH) return all;
  const message = `Its snippets and annotations make more than ${MAX_ROUTES_PER_PATH} cases of one path. Its routes are closed.`;
  context.reportClosing(snippetOptions.configuration, 'TooLarge', message, 'Use fewer tests in the snippet.');
  throw new Closed('its snippets make too many cases');
}

function contextFor({ env, host, outcome }: HostVariant, entry: PathEntry, rewritten?: Text): RouteContext {
  const extra = rewritten ? { uri: pathIn(rewritten) } : entry.captures;
  const overlay = entry.ingress ? unlessAnnotated(outcome.overlay, entry.ingress) : outcome.overlay;
  // ingress-nginx sets this one anew in each location of an Ingress.
  const { proxy_upstream_name: _, ...others } = outcome.defined ?? {};
  const inherited = entry.snippet ? outcome.defined : others;
  return new RouteContext(env, host, entry, outcome.defined ? { ...inherited, ...extra } : extra, overlay);
}

function closedRoute(variant: HostVariant, context: RouteContext, cause: string, culprit?: Culprit): Route {
  const { ingress, rule, when } = context.entry;
  if (ingress && culprit) reportClosedBy(variant.env, ingress, 'Its requests get 503', culprit);
  if (rule)
    variant.closedPaths.culprits.set(routeKey(rule), culprit ?? { object: ingress.values.owner, part: 'the route' });
  return context.route(reply(503, `the route is closed: ${cause}`), when);
}

/** Builds a closed entry again, leniently, to report the faults behind its first. */
function searchForFaults(variant: HostVariant, entry: PathEntry, rewritten?: Text): void {
  const { ingress } = entry;
  const searched = ingress ? (variant.closedPaths.searchCounts.get(ingress.key) ?? 0) : 0;
  if (!ingress || searched >= MAX_SEARCHED_PATHS) return;
  variant.closedPaths.searchCounts.set(ingress.key, searched + 1);
  const { env, finish } = startFaultSearch(variant.env, [ingress]);
  const lenient = { ...variant, env };
  try {
    env.allowance.spendOnRoutes(openRoutes(lenient, contextFor(lenient, entry, rewritten), rewritten));
  } catch (error) {
    // Some faults leave nothing to go on with.
    if (!(error instanceof Closed)) throw error;
  }
  finish();
}

/**
 * The entry's routes, or one that answers 503 if they cannot be built. `rewritten` is the path of a rewrite to here.
 */
export function openOrClosedRoutes(variant: HostVariant, entry: PathEntry, rewritten?: Text): Route[] {
  const context = contextFor(variant, entry, rewritten);
  if (entry.ingress?.tooLarge) return [closedRoute(variant, context, TOO_LARGE)];
  try {
    return onlyWhen(entry.when, openRoutes(variant, context, rewritten));
  } catch (error) {
    if (!(error instanceof Closed)) throw error;
    searchForFaults(variant, entry, rewritten);
    return [closedRoute(variant, context, error.message, error.culprit)];
  }
}

/** The routes of one entry. Between them they take every request that it matches. */
export function entryRoutes(variant: HostVariant, entry: PathEntry): Route[] {
  const routes = openOrClosedRoutes(variant, entry);
  variant.env.allowance.spendOnRoutes(routes);
  return routes;
}
