import type { Backend } from '../../model/backend.ts';
import type { Forward, Route } from '../../model/route.ts';
import { equal } from '../../support/equal.ts';
import { describeConditions } from '../explain/describe-conditions.ts';
import { authUrlOf, nameOfBackend, summariseIdleShare, summariseRule } from '../explain/summaries.ts';
import { type Change, type Detail, paired, typeOf } from './change.ts';
import { describeText, detailsOf } from './details.ts';

function nameOfRoute({ path, when, written }: Route): string {
  const place =
    path.kind === 'pattern'
      ? `${written?.path || path.pattern.source} (regex)`
      : `${path.path}${path.kind === 'exact' ? ' (exact)' : ''}`;
  return when.length === 0 ? place : `${place} when ${describeConditions(when)}`;
}

function destinationOf({ shares }: Forward): string {
  const total = shares.reduce((sum, { weight }) => sum + weight, 0);
  const percent = (weight: number): string =>
    shares.length === 1 ? '' : ` (${Number(((100 * weight) / total).toPrecision(6))}%)`;
  return shares.map(({ backend, weight }) => nameOfBackend(backend) + percent(weight)).join(' and ');
}

function outcomeOf({ action }: Route): string {
  if (action.kind === 'forward') return `goes to ${destinationOf(action)}`;
  if (action.location) return `redirects with ${action.status} to ${describeText(action.location)}`;
  return `answers ${action.status} (${action.cause})`;
}

function summaryOf(route: Route): string {
  const { access, rateLimit, action } = route;
  const guards = [
    (access?.addresses ?? access?.blocked) && 'an address list',
    access?.basic && 'basic auth',
    access?.external && 'external auth',
    rateLimit && 'a rate limit',
  ].filter(Boolean);
  const rewrite = action.kind === 'forward' && action.rewrite ? ` as ${describeText(action.rewrite.path)}` : '';
  return outcomeOf(route) + rewrite + (guards.length > 0 ? `, behind ${guards.join(' and ')}` : '');
}

/** What is compared of a backend. Its id and its label are left out, since they follow from the rest. */
export function backendView(backend: Backend | undefined): object | undefined {
  return backend && { name: nameOfBackend(backend), ...backend.settings };
}

function forwardView({ kind, cause, shares, mirrors = [], ...rest }: Forward): object {
  const [mirror, ...moreMirrors] = mirrors.map((one) => ({ ...one, backend: backendView(one.backend) }));
  const [backend, canaryBackend] = shares.map((share) => share.backend.settings);
  return { ...rest, backend, canaryBackend, mirror, moreMirrors: moreMirrors.length > 0 ? moreMirrors : undefined };
}

/** What is compared of a route, under the names that people are shown. */
function viewOf(route: Route): object {
  const { origin, written, logName, labels, idleShare, ...behaviour } = route;
  const { path, when, action, access, errorPages, maxBodyBytes, ...rest } = behaviour;
  const { external, basic, ...lists } = access ?? {};
  const own = action.kind === 'forward' ? forwardView(action) : { body: action.body, location: action.location };
  return {
    outcome: outcomeOf(route),
    ingress: summariseRule(route)?.ingress,
    ...lists,
    basicAuth: basic,
    externalAuth: external && { ...external, url: authUrlOf(external), backend: backendView(external.backend) },
    errorPages: errorPages && { ...errorPages, backend: backendView(errorPages.backend) },
    maxBodyBytes,
    ...rest,
    idleCanary: summariseIdleShare(route),
    ...own,
  };
}

function routeChange(host: string, old: Route | undefined, next: Route | undefined): Change[] {
  const route = next ?? old;
  if (!route || equal(old, next)) return [];
  const { ingress } = summariseRule(route) ?? {};
  const change: Change = {
    type: typeOf(old, next),
    subject: 'route',
    host,
    name: nameOfRoute(route),
    ingress,
    details: [],
  };
  if (!old || !next) return [{ ...change, summary: summaryOf(route) }];
  if (old.action.kind !== next.action.kind) {
    return [{ ...change, details: [{ what: 'outcome', old: summaryOf(old), new: summaryOf(next) }] }];
  }
  const isInOutcome = ({ what, old: was, new: is }: Detail): boolean =>
    what === 'canary backend' || (what === 'location' && was !== is);
  const details = detailsOf(viewOf(old), viewOf(next)).filter((detail) => !isInOutcome(detail));
  return details.length > 0 ? [{ ...change, details }] : [];
}

/** The routes by what they match. One that repeats an earlier one's match gets no request, and is left out. */
function byMatch(routes: readonly Route[]): Map<string, Route> {
  const found = new Map<string, Route>();
  for (const route of routes) {
    const key = JSON.stringify([route.path, route.when]);
    if (!found.has(key)) found.set(key, route);
  }
  return found;
}

/** Among plain paths the longest wins, so order matters only among regexes, and among the cases of one path. */
function contestsIn(routes: Map<string, Route>, others: Map<string, Route>): Map<string, Route[]> {
  const contests = new Map<string, Route[]>();
  for (const [key, route] of routes) {
    if (!others.has(key)) continue;
    const contest = route.path.kind === 'pattern' ? 'regexes' : JSON.stringify(route.path);
    contests.set(contest, [...(contests.get(contest) ?? []), route]);
  }
  return contests;
}

function orderChanges(host: string, old: Map<string, Route>, next: Map<string, Route>): Change[] {
  return paired(contestsIn(old, next), contestsIn(next, old)).flatMap(([, before = [], after = []]): Change[] => {
    if (equal([...byMatch(before).keys()], [...byMatch(after).keys()])) return [];
    const [was, is] = [before, after].map((routes) => routes.map(nameOfRoute).join(', then '));
    return [{ type: 'changed', subject: 'host', host, details: [{ what: 'order of routes', old: was, new: is }] }];
  });
}

export function routeChanges(host: string, oldRoutes: readonly Route[], newRoutes: readonly Route[]): Change[] {
  const [old, next] = [byMatch(oldRoutes), byMatch(newRoutes)];
  const changes = paired(old, next).flatMap(([, before, after]) => routeChange(host, before, after));
  return [...changes, ...orderChanges(host, old, next)];
}
