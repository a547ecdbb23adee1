import { describeConditions } from '../answers/explain/describe-conditions.ts';
import type { BackendSummary, RuleSummary } from '../answers/explain/explanation.ts';
import { namedHandshake } from '../answers/explain/handshake.ts';
import { isAbout, routesByRule } from '../answers/explain/matching.ts';
import { endpointsOf, summariseRule, summariseShares } from '../answers/explain/summaries.ts';
import { CATCH_ALL, type Host } from '../model/host.ts';
import type { Model } from '../model/model.ts';
import { ownerKey, severityOf } from '../model/problem.ts';
import type { Route, Share } from '../model/route.ts';
import { byText, type Listing } from './paging.ts';

const MAX_CASES = 8;
const MAX_PODS = 3;

/** The routes of one rule. */
interface Rule {
  host: Host;
  first: Route;
  routes: Route[];
}

type Destination =
  | { status: number; cause: string }
  | { backends: (Omit<BackendSummary, 'pods'> & { pods: string[]; podCount: number })[] };

interface RouteRow {
  /** Absent for rules without a host. */
  host?: string;
  tls?: 'terminate' | 'passthrough';
  /** Absent for what holds for the whole host. */
  rule?: RuleSummary;
  features: string[];
  /** How many errors and warnings its Ingress has. */
  problems: number;
  /** `when` is empty for the requests that no earlier case takes. */
  cases: ({ when: string } & Destination)[];
  moreCases: number;
  split?: string;
}

/** So common that it is shown as a feature, and not as a case. */
function redirectsToHttps({ when, action }: Route): boolean {
  const isAboutScheme = when.some((condition) => isAbout('scheme', condition));
  return isAboutScheme && action.kind === 'reply' && action.location?.[0] === 'https://';
}

/** It names the canary's Ingress. */
function splitOf(routes: Route[]): string | undefined {
  const action = routes.at(-1)?.action;
  return action?.kind === 'forward' ? action.cause : undefined;
}

const FEATURES: [string, (route: Route) => unknown][] = [
  ['HTTPS redirect', redirectsToHttps],
  ['rate limit', ({ rateLimit }) => rateLimit],
  ['IP list', ({ access }) => access?.addresses ?? access?.blocked],
  ['basic auth', ({ access }) => access?.basic],
  ['external auth', ({ access }) => access?.external],
  ['rewrite', ({ action }) => action.kind === 'forward' && action.rewrite],
  ['sticky', ({ action }) => action.kind === 'forward' && action.affinity],
  ['mirror', ({ action }) => action.kind === 'forward' && action.mirror],
];

const sharesOf = ({ action }: Route): Share[] => (action.kind === 'forward' ? action.shares : []);

/** Every host ends in a 404, and the catch-all has a health check. Nobody wrote those. */
function isImplied(host: Host, routes: Route[]): boolean {
  const last = routes.at(-1);
  if (last?.origin.service !== '' || last.action.kind !== 'reply') return false;
  return last.action.status === 404 || (host.name === CATCH_ALL && last.action.status === 200);
}

function rulesOf(host: Host): Rule[] {
  return routesByRule(host.routes)
    .filter((routes) => !isImplied(host, routes))
    .map((routes) => ({ host, first: routes[0], routes }));
}

function destinationOf(model: Model, { action }: Route): Destination {
  if (action.kind === 'reply') return { status: action.status, cause: action.cause };
  const backends = summariseShares(model, action.shares).map(({ pods = [], ...backend }) => {
    return { ...backend, pods: pods.slice(0, MAX_PODS), podCount: pods.length };
  });
  return { backends };
}

function rowOf(model: Model, { host, first, routes }: Rule): RouteRow {
  const rule = summariseRule(first);
  const problems = rule && model.problems.get(ownerKey({ kind: 'Ingress', key: rule.ingress }));
  const cases = routes.filter((route) => !redirectsToHttps(route));
  // The last case is the usual one, so it is always shown.
  const shown = cases.length > MAX_CASES ? [...cases.slice(0, MAX_CASES - 1), ...cases.slice(-1)] : cases;
  return {
    host: host.name === CATCH_ALL ? undefined : host.name,
    tls: (host.handshake ?? namedHandshake(model, host.name))?.kind,
    rule,
    features: FEATURES.filter(([, has]) => routes.some(has)).map(([name]) => name),
    problems: problems?.filter((problem) => severityOf(problem) !== 'notice').length ?? 0,
    cases: shown.map((route) => ({ when: describeConditions(route.when), ...destinationOf(model, route) })),
    moreCases: cases.length - shown.length,
    split: splitOf(routes),
  };
}

function textOf(model: Model, { host, first: { origin }, routes }: Rule): string {
  let text = `${host.name}${origin.path} ${origin.namespace}/${origin.ingress} ${origin.service} ${splitOf(routes) ?? ''}`;
  for (const { backend } of routes.flatMap(sharesOf)) {
    text += ` ${backend.id}`;
    for (const { address, port } of endpointsOf(model, backend)) text += ` ${address}:${port}`;
  }
  return text;
}

/** By host, and within a host in the order in which the rules are tried. */
export function routeListing(model: Model): Listing<Rule, RouteRow> {
  const hosts = [...model.hosts.values()].sort((left, right) => byText(left.name, right.name));
  return { items: hosts.flatMap(rulesOf), textOf: (rule) => textOf(model, rule), rowOf: (rule) => rowOf(model, rule) };
}
