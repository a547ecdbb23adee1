// The routes that send a rule's requests to its Service, split with a canary if there is one.
import type { Backend } from '../../model/backend.ts';
import { type HeaderEdit, setHeader } from '../../model/headers.ts';
import type { Affinity, Forward, Route, Share } from '../../model/route.ts';
import { weightOf } from '../../model/weight.ts';
import { affinityTag, pinnedTo } from '../../route-parts/affinity.ts';
import { ALWAYS, OVER_HTTP, onlyWhen } from '../../route-parts/conditions.ts';
import { reply } from '../../route-parts/replies.ts';
import type { Guards } from '../features/access.ts';
import { affinityOf } from '../features/affinity.ts';
import { affinityOptions } from '../features/affinity-options.ts';
import { buildBackendTls } from '../features/backend-tls.ts';
import { type Balancing, balancingOf, reportOverriddenBalancing } from '../features/balancing.ts';
import { responseRateOf } from '../features/body.ts';
import { canarySplits, type Split } from '../features/canary.ts';
import {
  errorHeaders,
  errorPageOptions,
  globalDefaultBackend,
  resolveDefaultBackend,
} from '../features/error-pages.ts';
import { buildMirror } from '../features/mirror.ts';
import { responseRewritesOf } from '../features/response-rewrites.ts';
import { timeoutsOf } from '../features/timeouts.ts';
import { chooseProtocol, connectionSettings, type Protocol } from '../features/upstream.ts';
import { valueIn } from '../options/values.ts';
import {
  backendKey,
  DEFAULT_BACKEND_FIELD,
  type IngressInfo,
  type PathClaim,
  type PathRule,
} from '../parse/host-rule.ts';
import type { BackendFacts } from './backend-facts.ts';
import { canaryBackend, isReady, type Resolved, serviceBackend, serviceFaultProblem } from './backends.ts';
import { type Canary, hostRouteKey } from './canary-pairs.ts';
import type { RouteContext } from './route-context.ts';

/** What is done to a request on its way to whichever backend. */
export type Delivery = Pick<Forward, 'requestHeaders' | 'rewrite' | 'authority'>;

/** One side of a canary split, main or canary: a Service port that has been resolved. */
interface Side {
  key: string;
  facts: BackendFacts;
  resolved: Resolved;
}

function backendField({ field }: PathRule): string {
  return field === DEFAULT_BACKEND_FIELD ? `${field}.service` : `${field}.backend.service`;
}

function forwardTo(context: RouteContext, shares: Share[], delivery: Delivery): Forward {
  const forward: Forward = { kind: 'forward', shares, ...delivery, ...timeoutsOf(context) };
  const mirror = buildMirror(context);
  const extras = {
    mirrors: mirror && [mirror],
    responseRewrites: responseRewritesOf(context),
    responseKibPerSecond: responseRateOf(context),
  };
  return Object.values(extras).some(Boolean) ? { ...forward, ...extras } : forward;
}

export function plainRoute(
  context: RouteContext,
  backend: Backend,
  delivery: Delivery,
  headers: HeaderEdit[] = [],
): Route {
  const requestHeaders = [...delivery.requestHeaders, ...headers];
  return context.route(forwardTo(context, [{ backend, weight: 1 }], { ...delivery, requestHeaders }));
}

/**
 * For a Service that is missing or has no ready pod: `default-backend`, or else a 503, which as in nginx precedes
 * guards.
 */
function unavailable(context: RouteContext, cause: string, delivery: Delivery, guards: Guards): Route[] {
  const standIn = resolveDefaultBackend(context);
  if (!standIn) {
    const route = context.route(reply(503, cause));
    // The guards are paid for all the same, so that an Ingress is not found too large only once it has pods.
    context.env.allowance.spend(weightOf(guards.protect([route]).map(({ access, rateLimit }) => [access, rateLimit])));
    return [route];
  }
  return guards.protect([
    plainRoute(context, standIn, delivery, [setHeader('x-code', '503'), ...errorHeaders(context)]),
  ]);
}

/** A canary that names this very route comes before one that only shares its backend. */
function chooseCanary(
  { env, host }: RouteContext,
  { ingress, rule }: PathClaim,
  main: BackendFacts,
): Canary | undefined {
  const confined = host.hasCanaries
    ? env.read.get(env.lookups.confinedCanaries, hostRouteKey(host.ruleName, rule))
    : undefined;
  if (confined?.canary) return confined.canary;
  const { canary } = main;
  if (canary && !canary.meantFor[ingress.key]) {
    env.problems.push({
      object: ingress.values.owner,
      field: backendField(rule),
      reason: 'ReachedByCanary',
      message: `The canary ${canary.ingress.key} takes a share of this path too: as in ingress-nginx, it splits every route to ${backendKey(ingress.namespace, rule.backend)}.`,
      fix: 'If that is not meant, give this Ingress a Service of its own for the same pods.',
    });
  }
  return canary;
}

/** Nothing while the canary's Service is missing or has no ready pod. */
function resolveCanary(context: RouteContext, canary: Canary): (Side & Canary) | undefined {
  const { read, lookups, problems } = context.env;
  const key = backendKey(canary.ingress.namespace, canary.rule.backend);
  const facts = read.require(lookups.backendFacts, key);
  if ('fault' in facts.resolution) {
    const field = backendField(canary.rule);
    problems.push(serviceFaultProblem(canary.ingress, field, facts.resolution.fault, 'The canary gets no traffic.'));
    return undefined;
  }
  return isReady(context, facts.resolution) ? { ...canary, key, facts, resolved: facts.resolution } : undefined;
}

/** Why the canary's own Service can take no request, if that is so. */
function idlenessOf(context: RouteContext, { ingress, rule }: Canary): string | undefined {
  const key = backendKey(ingress.namespace, rule.backend);
  const { resolution } = context.env.read.require(context.env.lookups.backendFacts, key);
  if ('fault' in resolution) return resolution.fault.clause;
  return isReady(context, resolution) ? undefined : `the Service ${key} has no ready pod`;
}

function namingIdleCanary(routes: Route[], canary: Canary | undefined, cause: string | undefined): Route[] {
  if (!canary || cause === undefined) return routes;
  const idleShare = { object: canary.ingress.values.owner, cause };
  return routes.map((route) => ({ ...route, idleShare }));
}

const AFFINITY_BALANCING = { hash: 'hash', pod: 'round-robin' } as const;

function shareOf(context: RouteContext, side: Side, protocol: Protocol, affinity?: Affinity, role?: 'canary'): Share {
  const { algorithm, hash }: Balancing = affinity
    ? { algorithm: AFFINITY_BALANCING[affinity.mode] }
    : balancingOf(context, side.facts.balancing);
  // `upstream-hash-by-subset` groups pods. Addresses from DNS cannot be grouped, so `hash.spread` does the work there.
  const groupSize = side.resolved.target.kind === 'pods' ? hash?.spread : undefined;
  const settings = connectionSettings(context, protocol, groupSize ? 'round-robin' : algorithm);
  if (groupSize) settings.groupSize = groupSize;
  const isSecure = protocol.endsWith('S');
  const { tls, secret } = buildBackendTls(context, isSecure);
  if (isSecure) settings.tls = tls;

  const backendFor = role === 'canary' ? canaryBackend : serviceBackend;
  const backend = backendFor(side.key, side.resolved, settings, isSecure ? secret : undefined);
  return affinity ? { backend, weight: 1, affinityTag: affinityTag(side.resolved.place) } : { backend, weight: 1 };
}

/** Which side takes which requests: first by the affinity cookie, then by the canary's header, cookie and weight. */
function splitsOf(
  context: RouteContext,
  main: Side,
  canary: (Side & Canary) | undefined,
  protocol: Protocol,
  affinity?: Affinity,
): Split[] {
  const mainShare = shareOf(context, main, protocol, affinity);
  if (!canary) return [{ when: ALWAYS, shares: [mainShare] }];
  const isSticky = valueIn(canary.ingress.values, affinityOptions.canaryBehavior) === 'sticky';
  const canaryShare = shareOf(context, canary, protocol, isSticky ? affinity : undefined, 'canary');
  const pinned = [mainShare, canaryShare].flatMap((share): Split[] => {
    if (!affinity || !isSticky || share.affinityTag === undefined) return [];
    return [
      { when: [pinnedTo(affinity, share.affinityTag)], shares: [share], cause: 'the affinity cookie names this side' },
    ];
  });
  return [...pinned, ...canarySplits(canary.ingress.values, mainShare, canaryShare)];
}

function serviceRoutes(context: RouteContext, main: Side, paired: Canary | undefined, delivery: Delivery): Route[] {
  const canary = paired && resolveCanary(context, paired);
  const affinity = affinityOf(context, main.facts.affinity, canary !== undefined);
  const hashOf = (side?: Side): Forward['hash'] => side && balancingOf(context, side.facts.balancing).hash;
  const hash = affinity ? undefined : (hashOf(main) ?? hashOf(canary));
  const speaking = (protocol: Protocol): Route[] =>
    splitsOf(context, main, canary, protocol, affinity).map(({ when, shares, cause }) => {
      const forward = forwardTo(context, shares, delivery);
      return context.route(cause || hash || affinity ? { ...forward, cause, hash, affinity } : forward, when);
    });

  const protocol = chooseProtocol(context);
  if (protocol === 'AUTO_HTTP') return [...onlyWhen([OVER_HTTP], speaking('HTTP')), ...speaking('HTTPS')];
  return speaking(protocol);
}

function ruleRoutes(
  context: RouteContext,
  ingress: IngressInfo,
  rule: PathRule,
  delivery: Delivery,
  guards: Guards,
): Route[] {
  const key = backendKey(ingress.namespace, rule.backend);
  const facts = context.env.read.require(context.env.lookups.backendFacts, key);
  const { resolution } = facts;
  if ('fault' in resolution) {
    context.env.problems.push(
      serviceFaultProblem(ingress, backendField(rule), resolution.fault, 'Its requests get 503.'),
    );
    return unavailable(context, resolution.fault.clause, delivery, guards);
  }
  reportOverriddenBalancing(context, facts.balancing);
  const canary = chooseCanary(context, { ingress, rule }, facts);
  // On a plain route Envoy answers 503 by itself when there are no pods, so the route need not change with them.
  const readinessMatters = guards.isGuarded || canary || context.value(errorPageOptions.backend);
  const routes = serviceRoutes(context, { key, facts, resolved: resolution }, canary, delivery);
  if (!readinessMatters || isReady(context, resolution)) {
    return namingIdleCanary(guards.protect(routes), canary, canary && idlenessOf(context, canary));
  }
  const refusals = unavailable(context, `the Service ${key} has no ready pod`, delivery, guards);
  return namingIdleCanary(refusals, canary, 'the main Service has no ready pod');
}

/** The routes that take an entry's requests to its backend, behind its guards. */
export function servingRoutes(context: RouteContext, delivery: Delivery, guards: Guards): Route[] {
  const { ingress, rule } = context.entry;
  if (rule) return ruleRoutes(context, ingress, rule, delivery, guards);
  const backend = globalDefaultBackend(context);
  const cause = context.host.isCatchAll
    ? 'no Ingress has a rule for this host and path'
    : 'no rule of this host has this path';
  return guards.protect([backend ? plainRoute(context, backend, delivery) : context.route(reply(404, cause))]);
}
