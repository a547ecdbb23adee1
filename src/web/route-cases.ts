import { describeText } from '../answers/diff/details.ts';
import { describeConditions } from '../answers/explain/describe-conditions.ts';
import { fallbackFor, withErrorPage } from '../answers/explain/error-pages.ts';
import type { BackendSummary, ReplyOutcome } from '../answers/explain/explanation.ts';
import { refusesEveryone } from '../answers/explain/guards.ts';
import { isAbout } from '../answers/explain/matching.ts';
import { replyWithoutPods } from '../answers/explain/outcome.ts';
import { summariseShares } from '../answers/explain/summaries.ts';
import type { Model } from '../model/model.ts';
import type { Route } from '../model/route.ts';
import { equal } from '../support/equal.ts';
import { type RouteGroup, redirectsToHttps } from './route-groups.ts';

const MAX_PODS = 3;
const DENIED: ReplyOutcome = { kind: 'reply', status: 403, cause: 'every address is denied' };

export type ShownBackend = Omit<BackendSummary, 'pods'> & { pods: string[]; podCount: number };

/** What becomes of the requests that meet `when` and that no earlier case takes. */
export interface RouteCase extends Partial<Omit<ReplyOutcome, 'kind'>> {
  /** The conditions in words. Empty for the last case, which takes all remaining requests. */
  when: string;
  /** Where a snippet's `error_page` starts the request again, in place of answering with `status`. */
  restartsAt?: string;
  /** If `status` is set too, the proxy answers by itself and these get no request. */
  backends?: ShownBackend[];
}

type Answer = Omit<RouteCase, 'when' | 'backends'>;

function firstReplyOf(model: Model, route: Route): ReplyOutcome | undefined {
  const { action } = route;
  if (refusesEveryone(route)) return DENIED;
  if (action.kind === 'forward') return replyWithoutPods(model, action);
  const { status, cause, location } = action;
  return { kind: 'reply', status, cause, location: location && describeText(location) };
}

/** The proxy's own answer, if the route comes to one. */
export function answerOf(model: Model, route: Route): Answer | undefined {
  const reply = firstReplyOf(model, route);
  if (!reply) return undefined;
  const fallback = fallbackFor(route, reply.status);
  if (fallback?.kind === 'restart') {
    return { status: reply.status, cause: reply.cause, restartsAt: describeText(fallback.target) };
  }
  if (fallback) {
    const cause = `a snippet's error_page, in place of ${reply.status}: ${reply.cause}`;
    return { status: fallback.status, cause, location: describeText(fallback.location) };
  }
  const { kind, ...answer } = withErrorPage(reply, route);
  return answer;
}

export function withFewPods({ pods = [], ...backend }: BackendSummary): ShownBackend {
  return { ...backend, pods: pods.slice(0, MAX_PODS), podCount: pods.length };
}

export function caseOf(model: Model, route: Route): RouteCase {
  const { when, action } = route;
  const common = { when: describeConditions(when), ...answerOf(model, route) };
  if (action.kind === 'reply') return common;
  return { ...common, backends: summariseShares(model, action.shares).map(withFewPods) };
}

/** Whether every request that meets the conditions of `narrow` meets those of `wide`. */
function includes(wide: Route, narrow: Route): boolean {
  return wide.when.every((condition) => narrow.when.some((other) => equal(condition, other)));
}

/** Whether `copies` do what `originals` do, for the requests that meet some further conditions. */
function areCopies(copies: Route[], originals: Route[]): boolean {
  const [lastCopy, lastOriginal] = [copies.at(-1), originals.at(-1)];
  if (!lastCopy || !lastOriginal) return false;
  const further = lastCopy.when.length - lastOriginal.when.length;
  return copies.every((copy, at) => {
    const original = originals[at];
    if (!original || copy.when.length !== original.when.length + further) return false;
    const endsAlike = equal([copy.action, copy.access], [original.action, original.access]);
    return endsAlike && includes(original, copy) && includes(lastCopy, copy);
  });
}

/** CORS repeats a rule's routes for the allowed origins, only to add headers. */
function withoutCopies(routes: Route[]): Route[] {
  for (let size = Math.floor(routes.length / 2); size > 0; size--) {
    const [copies, originals] = [routes.slice(-2 * size, -size), routes.slice(-size)];
    if (areCopies(copies, originals)) return [...routes.slice(0, -2 * size), ...originals];
  }
  return routes;
}

/** The routes of a group that are worth a line each. */
export function distinctRoutesOf({ routes, last }: RouteGroup): Route[] {
  // The redirect to HTTPS is so common that it is shown as a feature, unless the whole group is about plain HTTP.
  const isForOneScheme = last.when.some((condition) => isAbout('scheme', condition));
  const listed = isForOneScheme ? routes : routes.filter((route) => route === last || !redirectsToHttps(route));
  const reachable: Route[] = [];
  for (const route of listed) {
    const previous = reachable.at(-1);
    if (!previous || !includes(previous, route)) reachable.push(route);
  }
  return withoutCopies(reachable);
}
