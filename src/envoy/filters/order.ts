import type { HttpFilter, Packed, Route } from '../api/generated.ts';
import { extension } from '../api/pack.ts';
import type { RouteRendering } from '../routes/route-rendering.ts';
import { attemptErrorLogs } from '../telemetry/error-log.ts';
import { accelRedirect } from './accel-redirect.ts';
import { addLength } from './add-length.ts';
import { addresses } from './addresses.ts';
import { attempts } from './attempts.ts';
import { body } from './body.ts';
import { clientCertificate } from './client-certificate.ts';
import { hostClientSource, routeClientSource } from './client-source.ts';
import { clientTrust } from './client-trust.ts';
import { compressors } from './compression.ts';
import { errorPages } from './error-pages.ts';
import type { Arrival, Filter, RenderedHost, SharedSwitch } from './filter.ts';
import { firewall } from './firewall.ts';
import { headerNames } from './header-names.ts';
import { hsts } from './hsts.ts';
import { jwt } from './jwt.ts';
import { keepForLog } from './keep-for-log.ts';
import { oddRequests } from './odd-requests.ts';
import { oidc } from './oidc.ts';
import { pathGroups } from './path-groups.ts';
import { policy } from './policy.ts';
import { behindProxies, distrustPeer, oddProxyList } from './proxies.ts';
import { TRUST_CHECK, trustCheckFilter } from './proxy-trust.ts';
import { rateLimit, rateLimitExemptions } from './rate-limit.ts';
import { RESTART_STEPS_ON, restartSteps } from './restart.ts';
import { scopeSteps, shardStep } from './scope-steps.ts';
import { spool } from './spool.ts';
import { hostConfigsOf, OFF, switchable } from './switches.ts';
import { testedValues } from './tested-values.ts';
import { throttle } from './throttle.ts';
import { keepTraceContext, restoreRequestId, restoreTraceContext } from './trace-context.ts';
import { upgrades } from './upgrades.ts';
import { routerFilters } from './upstream.ts';

/** These may change the route. */
const BEFORE_ROUTING: readonly Filter[] = [
  ...restartSteps,
  keepForLog,
  keepTraceContext,
  clientCertificate,
  restoreRequestId,
  distrustPeer,
  behindProxies,
  oddProxyList,
  oddRequests,
  ...scopeSteps,
  shardStep,
  hostClientSource,
  testedValues,
];

/** These must not, or a request could pass one route's guards and be served by another. */
const AFTER_ROUTING: readonly Filter[] = [
  headerNames,
  routeClientSource,
  hsts,
  clientTrust,
  ...compressors,
  accelRedirect,
  errorPages,
  pathGroups,
  upgrades,
  body,
  rateLimitExemptions,
  rateLimit,
  addresses,
  firewall,
  oidc,
  jwt,
  policy,
  addLength,
  spool,
  throttle,
];

/** These run behind the router, where upstream.ts puts them. Routes speak to them all the same. */
const UPSTREAM: readonly Filter[] = [attempts, restoreTraceContext];

const TOLD_BY_ROUTES = [...AFTER_ROUTING, ...UPSTREAM];

const FILTERS = [...BEFORE_ROUTING, ...AFTER_ROUTING];

function routerOf(arrival: Arrival): HttpFilter {
  return extension('router', 'envoy.extensions.filters.http.router.v3.Router', {
    dynamic_stats: false,
    suppress_envoy_headers: true,
    upstream_log: attemptErrorLogs(arrival.telemetry),
    upstream_http_filters: routerFilters(arrival),
  });
}

export function httpFilters(arrival: Arrival): HttpFilter[] {
  return [
    ...switchable(BEFORE_ROUTING, arrival),
    trustCheckFilter(arrival.http),
    ...switchable(AFTER_ROUTING, arrival),
    routerOf(arrival),
  ];
}

/** It takes the rendered route, since the formats in that decide what Lua must work out for it. */
export function withFilterConfigs(rendered: Route, context: RouteRendering): Route {
  let configs: Record<string, Packed> | undefined;
  for (const filter of TOLD_BY_ROUTES) {
    const config = filter.forRoute?.(context);
    if (config) configs = { ...configs, [filter.name]: config };
  }
  return { ...rendered, typed_per_filter_config: configs };
}

export function configsForHost(host: RenderedHost): Record<string, Packed> {
  return hostConfigsOf(FILTERS, host);
}

const turningOff = (...filters: Pick<Filter, 'name'>[]): Record<string, Packed> =>
  Object.fromEntries(filters.map(({ name }) => [name, OFF]));

/** A request that is started again has been through these, and its response is not replaced a second time. */
const ONLY_ONCE = [
  restoreRequestId,
  distrustPeer,
  behindProxies,
  oddProxyList,
  headerNames,
  { name: TRUST_CHECK },
  accelRedirect,
  errorPages,
];

/** A connection of Portico 0.1.0 knows the scope steps only by their own names. */
export function configsForErrorPages(): Record<string, Packed> {
  return turningOff(...ONLY_ONCE, { name: 'second-lookup' satisfies SharedSwitch }, ...scopeSteps, body);
}

/** Every guard stays on, since the route is not known yet. */
export function configsForRestarts(): Record<string, Packed> {
  return { ...turningOff(...ONLY_ONCE), ...RESTART_STEPS_ON };
}
