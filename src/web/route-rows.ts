import { summariseMatch } from '../answers/explain/describe-match.ts';
import type {
  IdleCanary,
  MatchSummary,
  PolicySummary,
  ProblemSummary,
  RuleSummary,
} from '../answers/explain/explanation.ts';
import { handshakingHost } from '../answers/explain/handshake.ts';
import { summarisePolicies } from '../answers/explain/policies.ts';
import type { Routing } from '../answers/explain/routing.ts';
import { summariseIdleShare, summariseRule } from '../answers/explain/summaries.ts';
import { ingressesOfHost } from '../answers/ingresses/rules.ts';
import { loginsOf } from '../model/access.ts';
import { mayBlock } from '../model/firewall.ts';
import type { HeaderEdit } from '../model/headers.ts';
import { CATCH_ALL, spellHostName } from '../model/host.ts';
import { handshakeOfHost } from '../model/model.ts';
import type { Severity } from '../model/problem.ts';
import { backendsOf, type Route } from '../model/route.ts';
import { type CertificateState, listenerTlsOf, stateOfHost } from './certificate-rows.ts';
import { caseOf, distinctRoutesOf, type RouteCase } from './route-cases.ts';
import { type RouteGroup, redirectsToHttps } from './route-groups.ts';

const MAX_CASES = 8;
const MAX_INGRESSES = 3;

/** What the rows of requests and of streams have in common. */
export interface RowFrame {
  /** Absent for rules without a host. */
  host?: string;
  /** `namespace/name`. These two are absent for the Ingresses' rows, and the port for the shared Gateway's. */
  gateway?: string;
  port?: number;
  tls?: 'terminate' | 'passthrough';
  /** Where TLS is terminated. */
  certificate?: CertificateState;
  /** How many errors and warnings its object has. */
  problems: number;
  errors: number;
  notices: number;
}

export type ProblemsOf = (object: string) => ProblemSummary[];

export interface RouteRow extends RowFrame {
  match: MatchSummary;
  /** Absent for what no one object has asked for. */
  rule?: RuleSummary;
  /** In place of `rule`: the oldest few Ingresses of the host, whose settings have made the route. */
  hostIngresses?: string[];
  features: string[];
  policies?: PolicySummary[];
  cases: RouteCase[];
  /** How many cases are left out before the last. */
  moreCases: number;
  split?: string;
  idleCanary?: IdleCanary;
}

const FEATURES: [string, (route: Route) => unknown][] = [
  ['HTTPS redirect', redirectsToHttps],
  ['rate limit', ({ rateLimit }) => rateLimit],
  ['IP list', ({ access }) => access?.addresses ?? access?.blocked ?? access?.confinedTo],
  ['firewall', ({ firewall }) => mayBlock(firewall)],
  ['firewall, detecting', ({ firewall }) => firewall && !mayBlock(firewall)],
  ['OpenID sign-in', ({ access }) => access?.oidc],
  ['JWT', ({ access }) => access?.jwt],
  ['basic auth', ({ access }) => loginsOf(access).some(({ basic }) => basic)],
  ['external auth', ({ access }) => loginsOf(access).some(({ external }) => external)],
  ['rewrite', ({ action }) => action.kind === 'forward' && action.rewrite],
  ['sticky', ({ action }) => action.kind === 'forward' && action.affinity],
  ['mirror', ({ action }) => action.kind === 'forward' && action.mirrors],
  ['error pages', ({ errorPages, fallbacks }) => errorPages ?? fallbacks],
];

const isCors = ({ name }: HeaderEdit): boolean => name === 'vary' || name.startsWith('access-control-');

/** Every route of an Ingress has some of these, so they are marked only on a Gateway. */
const FILTERS: typeof FEATURES = [
  ['request headers', ({ action }) => action.kind === 'forward' && action.requestHeaders.length > 0],
  ['response headers', ({ responseHeaders }) => !responseHeaders.every(isCors)],
  ['CORS', ({ responseHeaders }) => responseHeaders.some(({ name }) => name === 'access-control-allow-origin')],
  ['host rewrite', ({ action }) => action.kind === 'forward' && action.authority],
  ['timeout', ({ action }) => action.kind === 'forward' && action.deadlines],
  ['retries', ({ action }) => action.kind === 'forward' && action.retries.backoffSeconds],
  ['backend TLS', (route) => backendsOf(route).some(({ settings }) => settings.tls)],
];

export function featuresOf({ routes, gatewayPort, sharedGateway }: RouteGroup): string[] {
  return [...FEATURES, ...(gatewayPort || sharedGateway ? FILTERS : [])]
    .filter(([, has]) => routes.some(has))
    .map(([name]) => name);
}

/** How the requests are split with a canary, in words that name the canary's Ingress. */
export function splitOf(routes: Route[]): string | undefined {
  const action = routes.at(-1)?.action;
  return action?.kind === 'forward' ? action.cause : undefined;
}

export function idleCanaryOf({ routes }: RouteGroup): IdleCanary | undefined {
  return routes.map(summariseIdleShare).find(Boolean);
}

export function policiesOf({ routes }: RouteGroup): PolicySummary[] | undefined {
  return routes.map(summarisePolicies).findLast(Boolean);
}

export function countProblems(problems: readonly ProblemSummary[]): Pick<RowFrame, 'problems' | 'errors' | 'notices'> {
  const count = (severity: Severity): number => problems.filter((problem) => problem.severity === severity).length;
  return { problems: count('error') + count('warning'), errors: count('error'), notices: count('notice') };
}

export function shownHost(name: string): string | undefined {
  return name === CATCH_ALL ? undefined : spellHostName(name);
}

function tlsOf(
  routing: Routing,
  { host, gatewayPort }: RouteGroup,
  now: number,
): Pick<RowFrame, 'tls' | 'certificate'> {
  const { model } = routing;
  if (gatewayPort) return listenerTlsOf(model, handshakeOfHost(model, host), host.name, now);
  const handshaking = host.serverName ? host : handshakingHost(model, host.name);
  const tls = handshaking && handshakeOfHost(model, handshaking)?.kind;
  return { tls, certificate: handshaking && tls === 'terminate' ? stateOfHost(routing, handshaking, now) : undefined };
}

export function routeRowOf(routing: Routing, group: RouteGroup, now: number, problemsOf: ProblemsOf): RouteRow {
  const { host, first, gatewayPort, sharedGateway } = group;
  const rule = summariseRule(first);
  const cases = distinctRoutesOf(group);
  // The last case is the usual one, so it is always shown.
  const shown = cases.length > MAX_CASES ? [...cases.slice(0, MAX_CASES - 1), ...cases.slice(-1)] : cases;
  const hostIngresses = (): string[] => (gatewayPort ? [] : ingressesOfHost(routing, host.name));
  return {
    host: shownHost(host.name),
    gateway: gatewayPort?.port.fleet ?? sharedGateway,
    port: gatewayPort?.number,
    ...tlsOf(routing, group, now),
    match: summariseMatch(first),
    rule,
    hostIngresses: rule ? undefined : hostIngresses().slice(0, MAX_INGRESSES),
    features: featuresOf(group),
    policies: policiesOf(group),
    ...countProblems(rule ? problemsOf(rule.object) : []),
    cases: shown.map((route) => caseOf(routing.model, route)),
    moreCases: cases.length - shown.length,
    split: splitOf(cases),
    idleCanary: idleCanaryOf(group),
  };
}
