import { mayBlock } from '../../model/firewall.ts';
import type { JwtAuth } from '../../model/identity.ts';
import type { Forward, Route } from '../../model/route.ts';
import { equal } from '../../support/equal.ts';
import { describeConditions } from '../explain/describe-conditions.ts';
import { authUrlOf, describeFirewall, summariseIdleShare, summariseRule } from '../explain/summaries.ts';
import { type Change, type Detail, paired, typeOf } from './change.ts';
import { describeText, detailsOf } from './details.ts';
import { reorderings } from './order.ts';
import { backendView, describeSplit, settingsView, shareDetails } from './shares.ts';

export function nameOfRoute({ path, when, written }: Route): string {
  const place =
    path.kind === 'pattern'
      ? `${written?.path || path.pattern.source} (regex)`
      : `${path.path}${path.kind === 'exact' ? ' (exact)' : ''}`;
  return when.length === 0 ? place : `${place} when ${describeConditions(when)}`;
}

function outcomeOf({ action }: Route): string {
  if (action.kind === 'forward') return `goes to ${describeSplit(action.shares)}`;
  if (action.location) return `redirects with ${action.status} to ${describeText(action.location)}`;
  return `answers ${action.status} (${action.cause})`;
}

export function summaryOfRoute(route: Route): string {
  const { access, firewall, rateLimit, action } = route;
  const guards = [
    (access?.addresses ?? access?.blocked) && 'an address list',
    firewall && (mayBlock(firewall) ? 'the firewall' : 'a firewall that only detects'),
    access?.oidc && 'OpenID sign-in',
    access?.jwt && 'a JWT',
    access?.basic && 'basic auth',
    access?.external && 'external auth',
    rateLimit && 'a rate limit',
  ].filter(Boolean);
  const rewrite = action.kind === 'forward' && action.rewrite ? ` as ${describeText(action.rewrite.path)}` : '';
  return outcomeOf(route) + rewrite + (guards.length > 0 ? `, behind ${guards.join(' and ')}` : '');
}

/** A backend and at most its canary are compared by their roles, and any others by their names. */
function hasRoles({ action }: Route): boolean {
  return (
    action.kind !== 'forward' || action.shares.filter(({ backend }) => backend.labels?.canary === undefined).length <= 1
  );
}

function forwardView({ kind, cause, shares, mirrors = [], ...rest }: Forward, byRole: boolean): object {
  const [mirror, ...moreMirrors] = mirrors.map((one) => ({ ...one, backend: backendView(one.backend) }));
  const [backend, canaryBackend] = byRole ? shares.map((share) => settingsView(share.backend)) : [];
  return { ...rest, backend, canaryBackend, mirror, moreMirrors: moreMirrors.length > 0 ? moreMirrors : undefined };
}

const numbered = (name: string, at: number): string => (at === 0 ? name : `${name} ${at + 1}`);

/** With no lists of mappings, which would be shown whole for a change of one field. */
function jwtView({ providers, ...rest }: JwtAuth): object {
  return { ...rest, ...Object.fromEntries(providers.map((provider, at) => [numbered('provider', at), provider])) };
}

/** What is compared of a route, under the names that people are shown. */
function viewOf(route: Route, byRole: boolean): object {
  const { origin, written, logName, labels, idleShare, policies, ...behaviour } = route;
  const { path, when, action, access, firewall, errorPages, maxBodyBytes, ...rest } = behaviour;
  const { external, basic, jwt = [], ...lists } = access ?? {};
  const own =
    action.kind === 'forward' ? forwardView(action, byRole) : { body: action.body, location: action.location };
  return {
    ...lists,
    ...Object.fromEntries(jwt.map((auth, at) => [numbered('jwt', at), jwtView(auth)])),
    firewall: firewall && describeFirewall(firewall),
    firewallTransactionId: firewall?.transactionId,
    basicAuth: basic,
    externalAuth: external && { ...external, url: authUrlOf(external), backend: backendView(external.backend) },
    errorPages: errorPages && { ...errorPages, backend: backendView(errorPages.backend) },
    maxBodyBytes,
    ...rest,
    idleCanary: summariseIdleShare(route),
    ...own,
  };
}

/** Who asks for a route changes no request. But another Ingress may bring other annotations for the whole host. */
function ingressDetails(old: Route, next: Route): Detail[] {
  const [was, is] = [old, next].map(summariseRule);
  const isGatewayApis = [was, is].some((rule) => rule && !rule.ingress);
  return isGatewayApis ? [] : detailsOf(was?.ingress, is?.ingress, ['ingress']);
}

function routeDetails(old: Route, next: Route): Detail[] {
  if (old.action.kind !== next.action.kind)
    return [{ what: 'outcome', old: summaryOfRoute(old), new: summaryOfRoute(next) }];
  const byRole = hasRoles(old) && hasRoles(next);
  const [before = [], after = []] = [old, next].map(({ action }) => (action.kind === 'forward' ? action.shares : []));
  const outcome = byRole ? detailsOf(outcomeOf(old), outcomeOf(next), ['outcome']) : shareDetails(before, after);
  const isInOutcome = ({ what, old: was, new: is }: Detail): boolean =>
    what === 'canary backend' || (what === 'location' && was !== is);
  const others = detailsOf(viewOf(old, byRole), viewOf(next, byRole)).filter((detail) => !isInOutcome(detail));
  return [...outcome, ...ingressDetails(old, next), ...others];
}

function routeChange(host: string, old: Route | undefined, next: Route | undefined): Change[] {
  const route = next ?? old;
  if (!route || equal(old, next)) return [];
  const { ingress, object } = summariseRule(route) ?? {};
  const change: Change = {
    type: typeOf(old, next),
    subject: 'route',
    host,
    name: nameOfRoute(route),
    ingress,
    object: ingress ? undefined : object,
    details: [],
  };
  if (!old || !next) return [{ ...change, summary: summaryOfRoute(route) }];
  const details = routeDetails(old, next);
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

export function routeChanges(host: string, oldRoutes: readonly Route[], newRoutes: readonly Route[]): Change[] {
  const [old, next] = [byMatch(oldRoutes), byMatch(newRoutes)];
  const changes = paired(old, next).flatMap(([, before, after]) => routeChange(host, before, after));
  const orders = reorderings(old, next).map((lists): Change => {
    const [was, is] = lists.map((routes) => routes.map(nameOfRoute).join(', then '));
    return { type: 'changed', subject: 'host', host, details: [{ what: 'order of routes', old: was, new: is }] };
  });
  return [...changes, ...orders];
}
