// What one match of a rule does with its requests: its filters, its policies and its backends, as the model's routes.

import type { Backend } from '../../model/backend.ts';
import { behindFirewalls, type Forward, type Reply, type Route, type Share } from '../../model/route.ts';
import type { BackendRef, RouteRule } from '../../objects/gateway-api/types.ts';
import { firewallsOfPolicies } from '../../policy/firewalls.ts';
import { behindCertificateGates, withPolicyGuards } from '../../policy/guards.ts';
import { hasReadyPod } from '../../policy/reading.ts';
import { policyReplyFor, withPinnedSides, withPolicySettings } from '../../policy/settings.ts';
import { reply } from '../../route-parts/replies.ts';
import type { GatewayFault } from '../faults.ts';
import { corsRoutesOf } from '../filters/cors.ts';
import { applyFilters, type FilterEffects, type FilterScope, NO_FILTER_EFFECTS } from '../filters/filters.ts';
import { withoutFinalSlash } from '../filters/redirect.ts';
import { resolveBackend } from './backends.ts';
import { policiesOfRule, type RulePolicies } from './rule-policies.ts';
import { timingOf } from './timeouts.ts';

export interface RuleScope extends FilterScope {
  rule: RouteRule;
  field: string;
  /** The match's route, before it is known what it does. */
  base: Omit<Route, 'action'>;
}

const UNAVAILABLE = reply(503, 'its Service is missing');

/** One backendRef that has a weight. */
interface Side {
  weight: number;
  /** A reply where there is none to be had. */
  backend: Backend | Reply;
  effects: FilterEffects;
  policies: RulePolicies | GatewayFault | undefined;
}

/** A gRPC client reads 503 as UNAVAILABLE, which is what it is to get. */
function errorReply({ traffic }: FilterScope, cause: string): Reply {
  return { kind: 'reply', status: traffic === 'grpc' ? 503 : 500, cause };
}

export function replyTo(scope: FilterScope, { message }: GatewayFault): Reply {
  return errorReply(scope, message.replace(/^./, (first) => first.toLowerCase()).replace(/\.$/, ''));
}

function forwardTo({ rule }: RuleScope, shares: Share[], effects: FilterEffects): Forward {
  const { requestHeaders, rewrite, authority, mirrors } = effects;
  return {
    kind: 'forward',
    shares,
    requestHeaders,
    ...timingOf(rule),
    ...(rewrite && { rewrite }),
    ...(authority && { authority: [authority] }),
    ...(mirrors.length > 0 && { mirrors }),
  };
}

function underPolicies(policies: RulePolicies, { redirect, cors }: FilterEffects, plain: Route): Route[] {
  const { scope, settings } = policies;
  const trimmed = redirect && settings.redirectsDropFinalSlash ? withoutFinalSlash(redirect.reply) : undefined;
  const action = policyReplyFor(policies, plain.path) ?? trimmed ?? plain.action;
  const when = [...plain.when, ...(settings.conditions ?? [])];
  const unguarded = withPolicySettings(scope, policies, { ...plain, when, action });
  // Otherwise a password would be asked for before the connection is encrypted, or only to be answered with 503.
  const isExempt = (redirect?.onlySecures && !settings.respond) || action === UNAVAILABLE;
  const inspected = behindFirewalls(firewallsOfPolicies(policies.layers), unguarded);
  const guarded = withPinnedSides(isExempt ? unguarded : withPolicyGuards(scope, policies, inspected));
  const routes = cors ? corsRoutesOf(guarded, unguarded, cors, settings.cors) : guarded;
  return behindCertificateGates(policies, unguarded, routes);
}

/** `action` applies unless a filter or a policy answers the request itself. */
function routesWith(
  scope: RuleScope,
  { effects, policies }: Omit<Side, 'weight' | 'backend'>,
  action: Route['action'],
  chance?: number,
): Route[] {
  const { base } = scope;
  const { missing, redirect, responseHeaders, cors } = effects;
  const fault = missing ?? (policies && 'reason' in policies ? policies : undefined);
  const route: Route = {
    ...base,
    when: chance === undefined ? base.when : [...base.when, { chance }],
    action: fault ? replyTo(scope, fault) : (redirect?.reply ?? action),
    responseHeaders,
  };
  if (policies && 'scope' in policies && !fault) return underPolicies(policies, effects, route);
  return cors ? corsRoutesOf([route], route, cors) : [route];
}

/** Shares can differ in nothing but their backend. So each side gets routes of its own, which a draw chooses among. */
function routesBySide(scope: RuleScope, sides: readonly Side[]): Route[] {
  const total = sides.reduce((sum, { weight }) => sum + weight, 0);
  let taken = 0;
  return sides.flatMap((side) => {
    const { weight, backend, effects } = side;
    taken += weight;
    const action = 'id' in backend ? forwardTo(scope, [{ backend, weight: 1 }], effects) : backend;
    return routesWith(scope, side, action, taken < total ? taken / total : undefined);
  });
}

/** Envoy refuses a split that names one cluster twice. */
function sharesOf(sides: readonly Side[]): Share[] {
  const byId = new Map<string, Share>();
  for (const { backend, weight } of sides) {
    if ('id' in backend) byId.set(backend.id, { backend, weight: weight + (byId.get(backend.id)?.weight ?? 0) });
  }
  return [...byId.values()];
}

/** A policy's `fallback` takes the place of a Service that is missing or has no ready pod. */
function withBackend(scope: RuleScope, side: Omit<Side, 'backend'>, found: Backend | GatewayFault): Side {
  const { read, lookups } = scope.context;
  const { effects, policies } = side;
  const fallback = policies && 'settings' in policies ? policies.settings.fallback : undefined;
  const isUnavailable = (): boolean =>
    'id' in found ? !hasReadyPod(read, lookups.references, found) : found.reason === 'BackendNotFound';
  // Envoy answers 503 by itself where there is no pod, so the route need not change with them.
  const isNeedless = 'id' in found && !fallback?.backend;
  if (!fallback || isNeedless || !isUnavailable())
    return { ...side, backend: 'id' in found ? found : replyTo(scope, found) };
  const { backend = UNAVAILABLE, requestHeaders } = fallback;
  if (requestHeaders.length === 0) return { ...side, backend };
  return { ...side, backend, effects: { ...effects, requestHeaders: [...effects.requestHeaders, ...requestHeaders] } };
}

export function routesOfMatch(scope: RuleScope): { routes: Route[]; isOneLabel?: true } {
  const { context, traffic, rule, field } = scope;
  const effects = applyFilters(scope, NO_FILTER_EFFECTS, rule.filters, field);
  const whole = { effects, policies: policiesOfRule(context, effects) };
  const sideOf = (reference: BackendRef, at: number): Side => {
    const found = resolveBackend(context, reference, `${field}.backendRefs[${at}]`, traffic);
    const own = applyFilters(scope, effects, reference.filters, `${field}.backendRefs[${at}]`);
    const policies = own.policies === effects.policies ? whole.policies : policiesOfRule(context, own);
    return withBackend(scope, { weight: reference.weight, effects: own, policies }, found);
  };
  const sides = (rule.backendRefs ?? []).map(sideOf).filter(({ weight }) => weight > 0);
  const areAlike = sides.every((side) => side.effects === effects && 'id' in side.backend);
  const action =
    sides.length > 0
      ? forwardTo(scope, sharesOf(sides), effects)
      : errorReply(scope, 'the rule has no backend with a weight');
  const routes = areAlike ? routesWith(scope, whole, action) : routesBySide(scope, sides);
  const isOneLabel =
    whole.policies && 'settings' in whole.policies && whole.policies.settings.wildcardDepth === 'OneLabel';
  return isOneLabel ? { routes, isOneLabel } : { routes };
}
