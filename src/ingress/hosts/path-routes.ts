// What comes after the client's certificate, in nginx's order: blocked headers, the server's snippets and app-root,
// and only then the choice of a path.
import type { Steps } from '../../incremental/steps.ts';
import type { HeaderEdit } from '../../model/headers.ts';
import type { Route } from '../../model/route.ts';
import { weightOf } from '../../model/weight.ts';
import { ALWAYS, onlyWhen } from '../../route-parts/conditions.ts';
import { reply } from '../../route-parts/replies.ts';
import { appRootRedirect, redirectOptions } from '../features/redirects.ts';
import { snippetOptions } from '../features/snippets.ts';
import { blockedHeaders } from '../features/source-ranges.ts';
import { withHostWideAllowance } from '../limits/host-wide-allowance.ts';
import type { IngressAllowances } from '../limits/ingress-allowances.ts';
import type { HostRule } from '../parse/host-rule.ts';
import { Context, type Environment } from '../routes/context.ts';
import { decoratedRoutes } from '../routes/decorate.ts';
import { entryRoutes, errorPageJumpRoutes, type HostVariant, restartedRoutes } from '../routes/entry-routes.ts';
import { PathRoutes } from '../routes/reuse.ts';
import type { HostInfo, PathEntry, RouteContext } from '../routes/route-context.ts';
import { noEffects } from '../snippets/effects.ts';
import { kindOf } from '../snippets/kinds.ts';
import { type Location, parseLocation } from '../snippets/locations.ts';
import { type SnippetOutcome, serverOutcomes } from '../snippets/run.ts';
import { withInherited } from '../snippets/vet.ts';
import { withMappedVariables } from '../variables/mapped-variables.ts';
import { type ClosedPaths, reportShadowedPaths } from './closed-paths.ts';
import { buildPathEntries } from './entries.ts';
import { answerAll, chooseHostOwner, wholeHost } from './whole-host.ts';

/** One attempt at building a host. */
export interface HostBuild {
  env: Environment;
  host: HostInfo;
  /** Oldest first. Canaries are left out. */
  hostRules: readonly HostRule[];
  /** `hostRules` and those of the canaries. */
  withCanaries: readonly HostRule[];
  allowances: IngressAllowances;
  closedPaths: ClosedPaths;
}

/** The `location` blocks of the server's snippets, which take no annotation of any Ingress. */
function snippetEntries(owner: Context): (PathEntry & Pick<Location, 'isNamed'>)[] {
  return [snippetOptions.server, snippetOptions.everyServer].flatMap((option) => {
    const locations = owner.use(option, (list) =>
      list
        .filter((directive) => kindOf(directive) === 'location')
        .map((directive) => parseLocation(directive, owner.env.allowance)),
    );
    return (locations ?? []).map(({ directives, beatsRegexes, ...place }) => ({
      ...place,
      snippet: { owner, option, directives: withInherited(directives, owner.value(option) ?? []), beatsRegexes },
    }));
  });
}

function appRootRoutes(env: Environment, host: HostInfo): Route[] {
  const { ingress } = chooseHostOwner(env, host.ingresses, redirectOptions.appRoot);
  const routes = withMappedVariables(wholeHost(env, host, ingress), ALWAYS, (context) => {
    const redirect = appRootRedirect(context);
    return redirect ? answerAll(env, host, redirect, ingress) : [];
  });
  return routes.map((route) => ({ ...route, path: { kind: 'exact', path: '/' } }));
}

/**
 * The routes for one outcome of the host's snippets. Each Ingress pays for its own from `allowances`. Without them the
 * routes are a further copy, for which the snippets' owner pays.
 */
function* routesBehind(variant: HostVariant, context: RouteContext, allowances?: IngressAllowances): Steps<Route[]> {
  const { env, host, outcome, entries } = variant;
  if (outcome.reply || outcome.rewrite) {
    const routes = outcome.reply
      ? (errorPageJumpRoutes(variant, context, outcome) ??
        decoratedRoutes(wholeHost(env, host), context.route(outcome.reply), outcome.effects))
      : restartedRoutes(variant, context, outcome.rewrite?.to ?? [], outcome.when);
    env.allowance.spendOnRoutes(routes);
    return routes;
  }
  // Paid for in advance, so that no Ingress is refused for what another's snippet puts on its routes.
  env.allowance.spendInAdvance(entries.length * addedWeightOf(outcome));
  return [...appRootRoutes(env, host), ...(yield* routesOfEntries(variant, allowances))];
}

/** Reusing this many paths takes about as long as building a few. */
const REUSED_PER_STEP = 100;

function* routesOfEntries(variant: HostVariant, allowances?: IngressAllowances): Steps<Route[]> {
  const paths = new PathRoutes(variant);
  const routes: Route[] = [];
  for (const [at, entry] of variant.entries.entries()) {
    let isReused = false;
    const routesOf = (env: Environment): Route[] => {
      const reused = paths.reused(entry, env);
      isReused = reused !== undefined;
      return reused ?? paths.built(entry, env);
    };
    routes.push(
      ...(allowances && entry.ingress ? allowances.charging(entry.ingress, routesOf) : routesOf(variant.env)),
    );
    if (!isReused || at % REUSED_PER_STEP === 0) yield;
  }
  return routes;
}

const PLAIN_OUTCOME_WEIGHT = weightOf({ when: ALWAYS, effects: noEffects() });

/** What an outcome of the host's snippets adds to the weight of each route behind it. */
function addedWeightOf(outcome: SnippetOutcome): number {
  return weightOf(outcome) - PLAIN_OUTCOME_WEIGHT;
}

function* snippetsAndPaths(build: HostBuild, owner: Context, callerHeaders: HeaderEdit[]): Steps<Route[]> {
  const { env, host, hostRules, allowances, closedPaths } = build;
  const verdict = callerHeaders.find((edit) => edit.name === 'ssl-client-verify');
  const defined = verdict?.action === 'set' ? { ssl_client_verify: verdict.value } : undefined;
  const context = wholeHost(env, host, owner.ingress).defining(defined);
  const locations = snippetEntries(new Context(env, owner.ingress));
  const unnamed = locations.filter(({ isNamed }) => !isNamed);
  const named = locations.filter(({ isNamed }) => isNamed);
  const entries = yield* buildPathEntries(env, allowances, hostRules, unnamed, host.isCatchAll);
  reportShadowedPaths(env, entries);
  const blocked = blockedHeaders(context).flatMap(({ condition, cause }) =>
    onlyWhen([condition], answerAll(env, host, reply(403, cause))),
  );

  // Each way through the host's snippets that leads on to the paths repeats all their routes. The Ingresses pay for
  // one way. That is built first, so that the snippet is not blamed for repeating an Ingress that is too large itself.
  const outcomes = serverOutcomes(context);
  const variantOf = (outcome: SnippetOutcome): HostVariant => ({
    env,
    host,
    entries,
    named,
    callerHeaders,
    outcome,
    closedPaths,
  });
  const original = outcomes.findLast((outcome) => !outcome.reply && !outcome.rewrite);
  const originalRoutes = original ? yield* routesBehind(variantOf(original), context, allowances) : [];
  if (allowances.isAnyExhausted) return [];
  // A request that is sent to a named location does not pass the host's snippets again.
  const [plainest] = outcomes.slice(-1).map(variantOf);
  const namedRoutes = plainest ? named.flatMap((entry) => entryRoutes(plainest, entry)) : [];
  const ways = [namedRoutes, blocked];
  for (const outcome of outcomes) {
    yield;
    ways.push(
      onlyWhen(outcome.when, outcome === original ? originalRoutes : yield* routesBehind(variantOf(outcome), context)),
    );
  }
  return ways.flat();
}

/**
 * All routes behind one gate. They are incomplete if an Ingress has exhausted its allowance, so the caller must check.
 */
export function pathRoutes(build: HostBuild, callerHeaders: HeaderEdit[]): Steps<Route[]> {
  const owner = chooseHostOwner(build.env, build.host.ingresses, snippetOptions.server);
  const option = owner.ingress ? snippetOptions.server : snippetOptions.everyServer;
  return withHostWideAllowance(owner, option, build.hostRules, (env) =>
    snippetsAndPaths({ ...build, env }, owner, callerHeaders),
  );
}
