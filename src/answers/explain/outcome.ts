import type { Model } from '../../model/model.ts';
import type { Forward, Route } from '../../model/route.ts';
import { describeConditions } from './describe-conditions.ts';
import type { Check, ForwardOutcome, Outcome, ReplyOutcome } from './explanation.ts';
import { passGuards } from './guards.ts';
import { isAbout, matchesPath, ruleKey } from './matching.ts';
import { endpointsOf, nameOf, summariseShares } from './summaries.ts';
import type { TracedRequest } from './traced-request.ts';

/** A route that the request would have taken, had it met these conditions. */
interface Missed {
  action: Route['action'];
  when: string;
}

/** The earlier routes of the same rule or of the whole host. */
function missedBefore(winner: Route, routes: readonly Route[], request: TracedRequest): Missed[] {
  return routes.slice(0, routes.indexOf(winner)).flatMap((route) => {
    const isRelated = ruleKey(route) === ruleKey(winner) || route.origin.service === '';
    if (!isRelated || !matchesPath(route.path, request.path)) return [];
    const unmet = route.when.filter((condition) => !request.meets(condition, route));
    if (unmet.some((condition) => isAbout('host', condition) || 'connection' in condition)) return [];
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

function otherSplits(missed: Missed[], taken: Forward): ForwardOutcome['otherwise'] {
  const splits = new Map<string, ForwardOutcome['otherwise'][number]>();
  for (const { action, when } of missed) {
    if (action.kind !== 'forward' || action.cause === undefined || action.cause === taken.cause) continue;
    const backends = action.shares.map(({ backend }) => nameOf(backend));
    splits.set(`${action.cause} ${backends}`, { when, backends });
  }
  return [...splits.values()];
}

function pathSent(route: Route, { rewrite }: Forward, request: TracedRequest): string {
  if (!rewrite) return request.fact('rawUri');
  const path = request.fill(rewrite.path, route) || '/';
  return rewrite.dropQuery ? path : path + request.fact('queryMark') + request.fact('query');
}

/** What the proxy answers while none of the backends has a ready pod. */
export function replyWithoutPods(model: Model, { shares }: Forward): ReplyOutcome | undefined {
  const backends = shares.map(({ backend }) => backend);
  if (backends.some((backend) => backend.target.kind === 'anyHost' || endpointsOf(model, backend).length > 0)) {
    return undefined;
  }
  return { kind: 'reply', status: 503, cause: `the Service ${backends.map(nameOf).join(', ')} has no ready pod` };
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
    mirror: action.mirror && nameOf(action.mirror.backend),
    otherwise: otherSplits(missed, action),
  };
}

export function withErrorPage(reply: ReplyOutcome, { errorPages }: Route): ReplyOutcome {
  if (!errorPages?.statuses.includes(reply.status)) return reply;
  if (errorPages.backend) return { ...reply, errorPage: nameOf(errorPages.backend) };
  if ([401, 403, 404].includes(reply.status)) return reply;
  return { ...reply, status: 404, cause: `${reply.cause}, and that ${reply.status} has no error page to replace it` };
}

/** What `route`, one of `routes`, does with the request. */
export function followRoute(
  model: Model,
  routes: readonly Route[],
  route: Route,
  request: TracedRequest,
): { checks: Check[]; outcome: Outcome } {
  const missed = missedBefore(route, routes, request);
  const { checks, refusal } = passGuards(route, request);
  const outcome = refusal ?? act(model, route, request, missed);
  return {
    checks: [...avoidedReplies(missed, route.action), ...checks],
    outcome: outcome.kind === 'reply' ? withErrorPage(outcome, route) : outcome,
  };
}
