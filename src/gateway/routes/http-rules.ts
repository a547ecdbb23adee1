// The rules of an HTTPRoute or a GRPCRoute, as the model's routes.

import type { Backend } from '../../model/backend.ts';
import type { Forward, Reply, Route, Share } from '../../model/route.ts';
import type { BackendRef, RouteRule } from '../../objects/gateway-api/types.ts';
import { splitKey } from '../../objects/keys.ts';
import type { GatewayFault } from '../faults.ts';
import { corsRoutesOf } from '../filters/cors.ts';
import { applyFilters, type FilterEffects, type FilterScope, NO_FILTER_EFFECTS } from '../filters/filters.ts';
import { routeLabelsOf } from '../telemetry.ts';
import { resolveBackend } from './backends.ts';
import { InvalidRule, type RuleContext } from './context.ts';
import { type BuiltMatch, grpcMatchOf, httpMatchOf } from './matches.ts';
import { timingOf } from './timeouts.ts';

/** The routes that together take the requests of one match. */
export interface MatchRoutes extends Pick<BuiltMatch, 'specificity'> {
  routes: Route[];
}

interface RuleScope extends FilterScope {
  rule: RouteRule;
  field: string;
  /** The match's route, before it is known what it does. */
  base: Omit<Route, 'action'>;
}

/** One backendRef that has a weight. */
interface Side {
  weight: number;
  backend: Backend | GatewayFault;
  effects: FilterEffects;
}

/** A gRPC client reads 503 as UNAVAILABLE, which is what it is to get. */
function errorReply({ traffic }: FilterScope, cause: string): Reply {
  return { kind: 'reply', status: traffic === 'grpc' ? 503 : 500, cause };
}

function replyTo(scope: FilterScope, { message }: GatewayFault): Reply {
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

/** `action` applies unless a filter answers the request itself. */
function routesWith(scope: RuleScope, effects: FilterEffects, action: Route['action'], chance?: number): Route[] {
  const { base } = scope;
  const { missing, redirect, responseHeaders, cors } = effects;
  const route: Route = {
    ...base,
    when: chance === undefined ? base.when : [...base.when, { chance }],
    action: missing ? replyTo(scope, missing) : (redirect ?? action),
    responseHeaders,
  };
  return cors ? corsRoutesOf(route, cors) : [route];
}

/** Shares can differ in nothing but their backend. So each side gets routes of its own, which a draw chooses among. */
function routesBySide(scope: RuleScope, sides: readonly Side[]): Route[] {
  const total = sides.reduce((sum, { weight }) => sum + weight, 0);
  let taken = 0;
  return sides.flatMap(({ weight, backend, effects }) => {
    taken += weight;
    const action = 'id' in backend ? forwardTo(scope, [{ backend, weight: 1 }], effects) : replyTo(scope, backend);
    return routesWith(scope, effects, action, taken < total ? taken / total : undefined);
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

function routesOfMatch(scope: RuleScope): Route[] {
  const { context, traffic, rule, field } = scope;
  const effects = applyFilters(scope, NO_FILTER_EFFECTS, rule.filters, field);
  const sideOf = (reference: BackendRef, at: number): Side => ({
    weight: reference.weight,
    backend: resolveBackend(context, reference, `${field}.backendRefs[${at}]`, traffic),
    effects: applyFilters(scope, effects, reference.filters, `${field}.backendRefs[${at}]`),
  });
  const sides = (rule.backendRefs ?? []).map(sideOf).filter(({ weight }) => weight > 0);
  if (sides.length === 0) return routesWith(scope, effects, errorReply(scope, 'the rule has no backend with a weight'));
  const areAlike = sides.every((side) => side.effects === effects && 'id' in side.backend);
  return areAlike ? routesWith(scope, effects, forwardTo(scope, sharesOf(sides), effects)) : routesBySide(scope, sides);
}

function baseOf({ route }: RuleContext, rule: RouteRule, at: number, { path, when }: BuiltMatch): RuleScope['base'] {
  const [first] = rule.backendRefs ?? [];
  const ruleName = rule.name ?? String(at);
  const isElsewhere = first?.namespace && first.namespace !== splitKey(route.key)[0];
  return {
    origin: { object: route, field: `spec.rules[${at}]` },
    written: {
      path: path.kind === 'pattern' ? (path.written ?? '') : path.path,
      service: first && `${isElsewhere ? `${first.namespace}/` : ''}${first.name}:${first.port}`,
    },
    logName: `${route.kind}/${route.key}/${ruleName}`,
    labels: routeLabelsOf(route, ruleName),
    path,
    when,
    responseHeaders: [],
  };
}

/** Nothing if `build` meets a fault that makes the rule invalid. */
function unlessInvalid<T>({ findings }: RuleContext, at: number, build: () => T): T | undefined {
  try {
    return build();
  } catch (error) {
    if (!(error instanceof InvalidRule)) throw error;
    if (!findings.invalid.has(at)) findings.invalid.set(at, error.fault);
    return undefined;
  }
}

/**
 * An invalid rule answers with an error where it can be told what it matches. Its requests would otherwise go to a wider
 * rule, without its filters.
 */
export function buildHttpRules(context: RuleContext, rules: readonly RouteRule[]): MatchRoutes[] {
  const traffic = context.route.kind === 'GRPCRoute' ? 'grpc' : 'http';
  const matchOf = traffic === 'grpc' ? grpcMatchOf : httpMatchOf;
  return rules.flatMap((rule, at) => {
    const field = `spec.rules[${at}]`;
    const scopes = (rule.matches?.length ? rule.matches : [{}]).flatMap((written, index) => {
      const match = unlessInvalid(context, at, () => matchOf(written, `${field}.matches[${index}]`));
      if (!match) return [];
      const scope: RuleScope = {
        context,
        traffic,
        path: match.path,
        rule,
        field,
        base: baseOf(context, rule, at, match),
      };
      return { scope, specificity: match.specificity, routes: unlessInvalid(context, at, () => routesOfMatch(scope)) };
    });
    const fault = context.findings.invalid.get(at);
    return scopes.map(({ scope, specificity, routes = [] }) => ({
      specificity,
      routes: fault ? [{ ...scope.base, action: replyTo(scope, fault) }] : routes,
    }));
  });
}
