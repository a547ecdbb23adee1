import type { HeaderEdit } from '../model/headers.ts';
import type { ClientCa } from '../model/host.ts';
import { EVERY_PATH, type Reply, type Route } from '../model/route.ts';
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
      list.filter((directive) => kindOf(directive) === 'location').map(locationOf),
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

function routesBehind(view: HostView, context: RouteContext): Route[] {
  const { env, host, outcome, entries } = view;
  if (outcome.reply) return [decorate(wholeHost(env, host), context.route(outcome.reply), outcome.effects)];
  if (outcome.rewrite) return restartedRoutes(view, context, outcome.rewrite.to);
  return [...appRootRoutes(env, host), ...entries.flatMap((entry) => entryRoutes(view, entry))];
}

/** Each way through the host's snippets repeats all its routes. This is the most that the repeats may come to. */
const MAX_REPEATED_ROUTES = 10_000;

function checkRepeats(holder: Context, repeated: number): void {
  if (repeated <= MAX_REPEATED_ROUTES) return;
  const option = holder.ingress ? snippetOptions.server : snippetOptions.everyServer;
  const message = `Its tests add more than ${MAX_REPEATED_ROUTES} routes to a host. The host is closed.`;
  holder.report(option, 'RoutesClosed', message, 'Use fewer tests in the snippet.');
  throw new Closed('its snippets make too many cases');
}

function pathRoutes(env: Environment, host: HostFacts, sites: readonly Site[], callerHeaders: HeaderEdit[]): Route[] {
  const holder = holderFor(env, host.ingresses, snippetOptions.server);
  const verdict = callerHeaders.find((edit) => edit.name === 'ssl-client-verify');
  const defined = verdict?.action === 'set' ? { ssl_client_verify: verdict.value } : undefined;
  const context = wholeHost(env, host, holder.ingress).defining(defined);
  const entries = entriesOf(env, sites, snippetEntries(holder), host.isCatchAll);
  const blocked = blockedHeaders(context).flatMap(({ condition, cause }) =>
    onlyWhen([condition], answerAll(env, host, reply(403, cause))),
  );
  let [total, largest] = [0, 0];
  const routes = serverOutcomes(context).flatMap((outcome) => {
    const behind = routesBehind({ env, host, entries, callerHeaders, outcome }, context);
    total += behind.length;
    largest = Math.max(largest, behind.length);
    checkRepeats(holder, total - largest);
    return onlyWhen(outcome.when, behind);
  });
  return [...blocked, ...routes];
}

function unlessClosed(env: Environment, host: HostFacts, status: number, build: () => Route[]): Route[] {
  try {
    return build();
  } catch (error) {
    if (!(error instanceof Closed)) throw error;
    return answerAll(env, host, reply(status, `the host is closed: ${error.message}`));
  }
}

const OPEN_GATE: Gate[] = [{ when: ALWAYS, headers: [] }];

/** `claimants` include the canaries, whose `auth-tls-*` hold for the host. */
export function hostRoutes(
  env: Environment,
  host: HostFacts,
  sites: readonly Site[],
  claimants: readonly IngressInfo[],
): { routes: Route[]; clientCa?: ClientCa } {
  let clientCa: ClientCa | undefined;
  const routes = unlessClosed(env, host, 403, () => {
    const holder = holderFor(env, claimants, clientCertificateOptions.secret);
    reportIdleClientOptions(holder, claimants);
    const ca = clientCaOf(holder);
    const gates = ca ? clientCertificateGates(holder, ca) : OPEN_GATE;
    if (holder.value(clientCertificateOptions.verify) !== 'off') clientCa = ca;
    return gates.flatMap((gate) => {
      if ('refusal' in gate) return onlyWhen(gate.when, answerAll(env, host, gate.refusal));
      const behind = unlessClosed(env, host, 503, () => pathRoutes(env, host, sites, gate.headers));
      return onlyWhen(gate.when, behind);
    });
  });
  return { routes, clientCa };
}
