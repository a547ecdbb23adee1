import type { HeaderEdit } from '../model/headers.ts';
import type { ClientCa } from '../model/host.ts';
import { EVERY_PATH, type Reply, type Route } from '../model/route.ts';
import { weightOf } from '../model/weight.ts';
import { type Closures, closuresAtStart, survey, tellCanaries, tellHidden, tellVictim } from './closures.ts';
import { Closed, Context, type Environment, meansTheSame } from './context.ts';
import { entriesOf } from './entries.ts';
import { decorate, entryRoutes, type HostView, restartedRoutes } from './entry-routes.ts';
import {
  clientCaOf,
  clientCertificateGates,
  clientCertificateOptions,
  type Gate,
  reportIdleClientOptions,
} from './features/client-certificates.ts';
import { appRootRedirect, redirectOptions } from './features/redirects.ts';
import { snippetOptions } from './features/snippets.ts';
import { blockedHeaders } from './features/source-ranges.ts';
import { ClosedForSize, withHostWideAllowance } from './limits/host-wide-allowance.ts';
import { IngressAllowances } from './limits/ingress-allowances.ts';
import { TOO_LARGE } from './limits/shape.ts';
import type { Option } from './options/option.ts';
import { ALWAYS, type Entry, type HostFacts, onlyWhen, RouteContext, reply } from './route-context.ts';
import type { IngressInfo, Site } from './site.ts';
import { noEffects } from './snippets/effects.ts';
import { kindOf } from './snippets/kinds.ts';
import { locationOf } from './snippets/locations.ts';
import { type Outcome, runSnippet, thenRun } from './snippets/run.ts';

// What holds for a whole host, in nginx's order: the client's certificate, blocked headers, the server's snippets and
// app-root, and only then the choice of a path.

/** The oldest Ingress that sets a host's annotation, even badly, decides; the others are told. */
export function holderFor(env: Environment, ingresses: readonly IngressInfo[], option: Option<unknown>): Context {
  const name = option.annotation ?? '';
  const [first, ...later] = ingresses.filter(({ values }) => name in values.byName || values.broken.includes(name));
  for (const ingress of later) {
    if (first && meansTheSame(option, first.values, ingress.values)) continue;
    const message = `This is ignored: it holds for a whole host, and the older Ingress ${first?.key} sets it too.`;
    new Context(env, ingress).report(option, 'Overridden', message, 'Set it on one Ingress of the host.');
  }
  return new Context(env, first);
}

function wholeHost(env: Environment, host: HostFacts, ingress?: IngressInfo): RouteContext {
  return new RouteContext(env, host, { match: EVERY_PATH, when: ALWAYS, path: '/', ingress });
}

function serverOutcomes(context: RouteContext): Outcome[] {
  const { main, http, everyServer, server } = snippetOptions;
  const first = runSnippet(context, context, main, 'server');
  return [http, server, everyServer].reduce((outcomes, option) => thenRun(outcomes, context, option, 'server'), first);
}

/** The `location` blocks of the server's snippets, which take no annotation of any Ingress. */
function snippetEntries(holder: Context): Entry[] {
  return [snippetOptions.server, snippetOptions.everyServer].flatMap((option) => {
    const locations = holder.use(option, (list) =>
      list
        .filter((directive) => kindOf(directive) === 'location')
        .map((directive) => locationOf(directive, holder.env.allowance)),
    );
    return (locations ?? []).flatMap((location): Entry[] => {
      if (!location) return [];
      const { directives, beatsRegexes, ...place } = location;
      return [{ ...place, snippet: { holder, option, directives, beatsRegexes } }];
    });
  });
}

export function answerAll(env: Environment, host: HostFacts, answer: Reply, ingress?: IngressInfo): Route[] {
  return [decorate(wholeHost(env, host), wholeHost(env, host, ingress).route(answer), noEffects())];
}

function appRootRoutes(env: Environment, host: HostFacts): Route[] {
  const { ingress } = holderFor(env, host.ingresses, redirectOptions.appRoot);
  const redirect = appRootRedirect(wholeHost(env, host, ingress));
  const routes = redirect ? answerAll(env, host, redirect, ingress) : [];
  return routes.map((route) => ({ ...route, path: { kind: 'exact', path: '/' } }));
}

/** `payers` are absent where the routes are a repeat, for which the host's snippets pay. */
function routesBehind(view: HostView, context: RouteContext, payers?: IngressAllowances): Route[] {
  const { env, host, outcome, entries } = view;
  if (outcome.reply || outcome.rewrite) {
    const routes = outcome.reply
      ? [decorate(wholeHost(env, host), context.route(outcome.reply), outcome.effects)]
      : restartedRoutes(view, context, outcome.rewrite?.to ?? []);
    env.allowance.spendOnRoutes(routes);
    return routes;
  }
  // Paid for in advance, so that no Ingress is refused for what another's snippet puts on its routes.
  env.allowance.spend(entries.length * addedWeightOf(outcome));
  const routesOf = (entry: Entry): Route[] =>
    payers && entry.ingress
      ? payers.charging(entry.ingress, (paying) => entryRoutes({ ...view, env: paying }, entry))
      : entryRoutes(view, entry);
  return [...appRootRoutes(env, host), ...entries.flatMap(routesOf)];
}

const PLAIN_OUTCOME_WEIGHT = weightOf({ when: ALWAYS, effects: noEffects() });

function addedWeightOf(outcome: Outcome): number {
  return weightOf(outcome) - PLAIN_OUTCOME_WEIGHT;
}

/** One attempt at building a host. */
interface Build {
  env: Environment;
  host: HostFacts;
  /** Without the canaries', oldest first. */
  sites: readonly Site[];
  /** With them. */
  all: readonly Site[];
  payers: IngressAllowances;
  closures: Closures;
}

function pathRoutes({ env: outer, host, sites, payers, closures }: Build, callerHeaders: HeaderEdit[]): Route[] {
  const owner = holderFor(outer, host.ingresses, snippetOptions.server);
  const option = owner.ingress ? snippetOptions.server : snippetOptions.everyServer;
  return withHostWideAllowance(owner, option, (env) => {
    const verdict = callerHeaders.find((edit) => edit.name === 'ssl-client-verify');
    const defined = verdict?.action === 'set' ? { ssl_client_verify: verdict.value } : undefined;
    const context = wholeHost(env, host, owner.ingress).defining(defined);
    const entries = entriesOf(env, payers, sites, snippetEntries(new Context(env, owner.ingress)), host.isCatchAll);
    tellHidden(env, entries);
    const blocked = blockedHeaders(context).flatMap(({ condition, cause }) =>
      onlyWhen([condition], answerAll(env, host, reply(403, cause))),
    );
    // Each way through the host's snippets that leads on to the paths repeats all their routes.
    const outcomes = serverOutcomes(context);
    const original = outcomes.findLast((outcome) => !outcome.reply && !outcome.rewrite);
    const routes = outcomes.flatMap((outcome) => {
      const view = { env, host, entries, callerHeaders, outcome, closures };
      return onlyWhen(outcome.when, routesBehind(view, context, outcome === original ? payers : undefined));
    });
    return [...blocked, ...routes];
  });
}

function unlessClosed(build: Build, status: number, make: (build: Build) => Route[]): Route[] {
  const { env, host, all } = build;
  try {
    return make(build);
  } catch (error) {
    if (!(error instanceof Closed)) throw error;
    const ingresses = all.map(({ ingress }) => ingress);
    for (const ingress of ingresses) {
      if (error.culprit) tellVictim(env, ingress, `Its host is closed with ${status}`, error.culprit);
    }
    if (!(error instanceof ClosedForSize)) {
      survey(env, ingresses, (lenient) =>
        make({ ...build, env: lenient, payers: new IngressAllowances(lenient, build.sites) }),
      );
    }
    return answerAll(env, host, reply(status, `the host is closed: ${error.message}`));
  }
}

const OPEN_GATE: Gate[] = [{ when: ALWAYS, headers: [] }];

export interface HostRoutes {
  routes: Route[];
  clientCa?: ClientCa;
}

function gatedRoutes(start: Build): HostRoutes {
  const claimants = start.all.map(({ ingress }) => ingress);
  let clientCa: ClientCa | undefined;
  const routes = unlessClosed(start, 403, (build) => {
    const { env, host } = build;
    const holder = holderFor(env, claimants, clientCertificateOptions.secret);
    reportIdleClientOptions(holder, claimants);
    const ca = clientCaOf(holder);
    const gates = ca ? clientCertificateGates(holder, ca) : OPEN_GATE;
    if (holder.value(clientCertificateOptions.verify) !== 'off' && !env.isSurvey) clientCa = ca;
    return gates.flatMap((gate) => {
      if ('refusal' in gate) return onlyWhen(gate.when, answerAll(env, host, gate.refusal));
      const behind = unlessClosed(build, 503, (inner) => pathRoutes(inner, gate.headers));
      if (gate.when.length === 0) return behind;
      return withHostWideAllowance(holder, clientCertificateOptions.subject, ({ allowance }) => {
        allowance.spend(behind.length * weightOf(gate.when));
        return onlyWhen(gate.when, behind);
      });
    });
  });
  return { routes, clientCa };
}

/** `all` are the sites with the canaries', whose `auth-tls-*` hold for the host. */
export function hostRoutes(
  env: Environment,
  host: HostFacts,
  sites: readonly Site[],
  all: readonly Site[],
): HostRoutes {
  const [first] = sites;
  if (first && all.length === 1 && first.ingress.tooLarge && !host.isCatchAll) {
    return { routes: [wholeHost(env, host, first.ingress).route(reply(503, `the host is closed: ${TOO_LARGE}`))] };
  }
  const closures = closuresAtStart(sites, all.length > sites.length);
  const build = { env, host, sites, all, payers: new IngressAllowances(env, sites), closures };
  const built = gatedRoutes(build);
  const withRefusals = build.payers.refuseExhausted();
  if (withRefusals) return hostRoutes(env, host, withRefusals, all);
  tellCanaries(env, all, closures.culprits);
  return built;
}
