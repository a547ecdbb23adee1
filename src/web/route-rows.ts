import { summariseMatch } from '../answers/explain/describe-match.ts';
import type { IdleCanary, MatchSummary, ProblemSummary, RuleSummary } from '../answers/explain/explanation.ts';
import { handshakingHost } from '../answers/explain/handshake.ts';
import type { Routing } from '../answers/explain/routing.ts';
import { summariseIdleShare, summariseRule } from '../answers/explain/summaries.ts';
import { ingressesOfHost } from '../answers/ingresses/rules.ts';
import { CATCH_ALL } from '../model/host.ts';
import { handshakeOfHost } from '../model/model.ts';
import type { Severity } from '../model/problem.ts';
import type { Route } from '../model/route.ts';
import { type CertificateState, stateOfHost } from './certificate-rows.ts';
import { caseOf, distinctRoutesOf, type RouteCase } from './route-cases.ts';
import { type RouteGroup, redirectsToHttps } from './route-groups.ts';

const MAX_CASES = 8;
const MAX_INGRESSES = 3;

export interface RouteRow {
  /** Absent for rules without a host. */
  host?: string;
  tls?: 'terminate' | 'passthrough';
  /** Where TLS is terminated. */
  certificate?: CertificateState;
  match: MatchSummary;
  /** Absent for what no one Ingress has asked for. */
  rule?: RuleSummary;
  /** In place of `rule`: the oldest few Ingresses of the host, whose settings have made the route. */
  hostIngresses?: string[];
  features: string[];
  /** How many errors and warnings its Ingress has. */
  problems: number;
  errors: number;
  notices: number;
  cases: RouteCase[];
  /** How many cases are left out before the last. */
  moreCases: number;
  split?: string;
  idleCanary?: IdleCanary;
}

const FEATURES: [string, (route: Route) => unknown][] = [
  ['HTTPS redirect', redirectsToHttps],
  ['rate limit', ({ rateLimit }) => rateLimit],
  ['IP list', ({ access }) => access?.addresses ?? access?.blocked],
  ['basic auth', ({ access }) => access?.basic],
  ['external auth', ({ access }) => access?.external],
  ['rewrite', ({ action }) => action.kind === 'forward' && action.rewrite],
  ['sticky', ({ action }) => action.kind === 'forward' && action.affinity],
  ['mirror', ({ action }) => action.kind === 'forward' && action.mirrors],
  ['error pages', ({ errorPages, fallbacks }) => errorPages ?? fallbacks],
];

export function featuresOf({ routes }: RouteGroup): string[] {
  return FEATURES.filter(([, has]) => routes.some(has)).map(([name]) => name);
}

/** How the requests are split with a canary, in words that name the canary's Ingress. */
export function splitOf(routes: Route[]): string | undefined {
  const action = routes.at(-1)?.action;
  return action?.kind === 'forward' ? action.cause : undefined;
}

export function idleCanaryOf({ routes }: RouteGroup): IdleCanary | undefined {
  return routes.map(summariseIdleShare).find(Boolean);
}

export function routeRowOf(
  routing: Routing,
  group: RouteGroup,
  now: number,
  problemsOf: (ingress: string) => ProblemSummary[],
): RouteRow {
  const { model } = routing;
  const { host, first } = group;
  const rule = summariseRule(first);
  const problems = rule?.ingress ? problemsOf(rule.ingress) : [];
  const count = (severity: Severity): number => problems.filter((problem) => problem.severity === severity).length;
  const cases = distinctRoutesOf(group);
  // The last case is the usual one, so it is always shown.
  const shown = cases.length > MAX_CASES ? [...cases.slice(0, MAX_CASES - 1), ...cases.slice(-1)] : cases;
  const handshaking = host.serverName ? host : handshakingHost(model, host.name);
  const tls = handshaking && handshakeOfHost(model, handshaking)?.kind;
  return {
    host: host.name === CATCH_ALL ? undefined : host.name,
    tls,
    certificate: handshaking && tls === 'terminate' ? stateOfHost(routing, handshaking, now) : undefined,
    match: summariseMatch(first),
    rule,
    hostIngresses: rule ? undefined : ingressesOfHost(routing, host.name).slice(0, MAX_INGRESSES),
    features: featuresOf(group),
    problems: count('error') + count('warning'),
    errors: count('error'),
    notices: count('notice'),
    cases: shown.map((route) => caseOf(model, route)),
    moreCases: cases.length - shown.length,
    split: splitOf(cases),
    idleCanary: idleCanaryOf(group),
  };
}
