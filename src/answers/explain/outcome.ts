import type { Host } from '../../model/host.ts';
import { matchesPath } from '../../model/match.ts';
import type { Model } from '../../model/model.ts';
import type { Condition, Forward, Route } from '../../model/route.ts';
import { describeConditions } from './describe-conditions.ts';
import { fallbackFor, interceptedBy, withErrorPage } from './error-pages.ts';
import type { Check, Explanation, ForwardOutcome, ReplyOutcome, RequestOutcome } from './explanation.ts';
import { passGuards } from './guards.ts';
import { hasRule, isAbout, routeFor, ruleKey } from './matching.ts';
import { GuardSources } from './policies.ts';
import type { Routing } from './routing.ts';
import { endpointsOf, nameOfBackend, summariseShares } from './summaries.ts';
import type { TracedRequest } from './traced-request.ts';

/** A route that the request would have taken, had it met these conditions. */
interface Missed {
  action: Route['action'];
  when: string;
}

/** Whether the condition is about the connection, the host or a restart, so that no header or cookie could meet it. */
function isBeyondRequest(condition: Condition): boolean {
  return !('subject' in condition) || isAbout('host', condition) || isAbout('restart', condition);
}

/** The earlier routes of the same rule or of the whole host. */
function missedBefore(winner: Route, routes: readonly Route[], request: TracedRequest): Missed[] {
  return routes.slice(0, routes.indexOf(winner)).flatMap((route) => {
    const isRelated = ruleKey(route) === ruleKey(winner) || !hasRule(route);
    if (!isRelated || !matchesPath(route.path, request.path)) return [];
    const unmet = route.when.filter((condition) => !request.meets(condition, route));
    if (unmet.some(isBeyondRequest)) return [];
    return [{ action: route.action, when: describeConditions(unmet) }];
  });
}

function avoidedReplies(missed: Missed[], taken: Route['action']): Check[] {
  const details = new Map<string, string>();
  for (const { action, when } of missed) {
    if (action.kind !== 'reply' || action.cause === taken.cause) continue;
    details.set(`${action.status} ${action.cause}`, `${action.status} only if ${when} (${action.cause})`);
  }
  return [...details.values()].map((detail) => ({ kind: 'condition', result: 'passed', detail }));
}

function assumedDraws({ when }: Route): Check[] {
  const draws = when.filter((condition) => 'chance' in condition);
  return draws.map((draw) => ({ kind: 'condition', result: 'assumed', detail: describeConditions([draw]) }));
}

function otherSplits(missed: Missed[], taken: Forward): ForwardOutcome['otherwise'] {
  const splits = new Map<string, ForwardOutcome['otherwise'][number]>();
  for (const { action, when } of missed) {
    if (action.kind !== 'forward' || action.cause === undefined || action.cause === taken.cause) continue;
    const backends = action.shares.map(({ backend }) => nameOfBackend(backend));
    splits.set(`${action.cause} ${backends}`, { when, backends });
  }
  return [...splits.values()];
}

export function pathSent(route: Route, { rewrite }: Forward, request: TracedRequest): string {
  if (!rewrite) return request.target;
  const path = request.fill(rewrite.path, route) || '/';
  return rewrite.dropQuery ? path : path + request.fact('queryMark') + request.fact('query');
}

/** What the proxy answers while none of the backends has a ready pod. */
export function replyWithoutPods(model: Model, { shares }: Forward): ReplyOutcome | undefined {
  const backends = shares.map(({ backend }) => backend);
  if (backends.some((backend) => backend.target.kind === 'anyHost' || endpointsOf(model, backend).length > 0)) {
    return undefined;
  }
  return {
    kind: 'reply',
    status: 503,
    cause: `the Service ${backends.map(nameOfBackend).join(', ')} has no ready pod`,
  };
}

function act(model: Model, route: Route, request: TracedRequest, missed: Missed[]): ReplyOutcome | ForwardOutcome {
  const { action } = route;
  if (action.kind === 'reply') {
    const { status, cause, location } = action;
    return { kind: 'reply', status, cause, location: location && request.fill(location, route) };
  }
  const unavailable = replyWithoutPods(model, action);
  if (unavailable) return unavailable;
  return {
    kind: 'forward',
    path: pathSent(route, action, request),
    host: (action.authority && request.fill(action.authority, route)) || request.fact('authority'),
    backends: summariseShares(model, action.shares),
    cause: action.cause,
    mirror: action.mirrors?.map(({ backend }) => nameOfBackend(backend)).join(', '),
    otherwise: otherSplits(missed, action),
  };
}

type Followed = Pick<Explanation, 'checks' | 'outcome' | 'replaced'>;

/** Follows the request through the route's guards to its answer, before any error page replaces that. */
function serve({ model, routePolicies }: Routing, { routes }: Host, route: Route, request: TracedRequest): Followed {
  const missed = missedBefore(route, routes, request);
  const { checks, refusal } = passGuards(route, request, new GuardSources(route, routePolicies));
  const outcome = refusal ?? act(model, route, request, missed);
  return { checks: [...avoidedReplies(missed, route.action), ...assumedDraws(route), ...checks], outcome };
}

/** The request starts again at `target`, behind that route's guards. Its answer is not replaced a second time. */
function restart(
  routing: Routing,
  host: Host,
  first: TracedRequest,
  target: string,
  statusIfSuccessful?: number,
): Followed {
  const request = first.restartedAt(target);
  if (!request) return { checks: [], outcome: { kind: 'reply', status: 404, cause: `${target} is no safe path` } };
  const route = routeFor(host, request);
  const { checks, outcome } = serve(routing, host, route, request.withClientFrom(route.clientSource));
  const isSuccess = outcome.kind === 'reply' && outcome.status < 300;
  return { checks, outcome: isSuccess && statusIfSuccessful ? { ...outcome, status: statusIfSuccessful } : outcome };
}

/** What `route`, one of the host's, does with the request. */
export function followRoute(routing: Routing, host: Host, route: Route, request: TracedRequest): Followed {
  const { checks, outcome } = serve(routing, host, route, request);
  if (outcome.kind === 'forward') return { checks, outcome: { ...outcome, intercepted: interceptedBy(route) } };
  if (outcome.kind !== 'reply') return { checks, outcome };

  const { status, cause } = outcome;
  const fallback = fallbackFor(route, status);
  if (!fallback) return { checks, outcome: withErrorPage(outcome, route) };
  if (fallback.kind === 'redirect') {
    const location = request.fill(fallback.location, route);
    const redirect: RequestOutcome = {
      kind: 'reply',
      status: fallback.status,
      cause: "a snippet's error_page",
      location,
    };
    return { checks, outcome: redirect, replaced: { status, cause } };
  }
  const { statusIfSuccessful } = fallback;
  const restartsAt = request.fill(fallback.target, route);
  const again = restart(routing, host, request, restartsAt, statusIfSuccessful);
  const replaced = { status, cause, restartsAt, statusIfSuccessful };
  return { checks: [...checks, ...again.checks], outcome: again.outcome, replaced };
}
