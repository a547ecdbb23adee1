import { feed } from '../../incremental/feed.ts';
import type { Fleet } from '../../model/fleet.ts';
import { isExactName } from '../../model/host.ts';
import { isWebPort } from '../../model/port.ts';
import type { Telemetry } from '../../model/telemetry.ts';
import type { Resources } from '../../xds/resource.ts';
import { widest } from '../filters/header-names.ts';
import { TRUST_CHECK, trustCheckOf } from '../filters/proxy-trust.ts';
import type { Rendering } from '../rendering.ts';
import { ERROR_LOG_BUCKETS, errorLogBucket } from '../telemetry/error-log.ts';
import { connectionKindsOf, connectionManagerName, connectionManagerOf } from './connection-manager.ts';
import { SENDERS_GUARD, sendersGuardOf } from './proxy-header.ts';

/** Envoy begins a span before it has found a wildcard host or the catch-all, so only the default can trace those. */
function tracingByDefault(telemetry: Telemetry): Telemetry {
  return { ...telemetry, tracing: telemetry.tracing && { ...telemetry.tracing, byDefault: true } };
}

/** The connection managers of each web port, and what each fleet's have in common. */
export function renderConnectionManagers<T>({ graph, model, proxyFleets, place }: Rendering<T>): Resources<T> {
  const byHost = graph.group(
    'headerTolerances',
    feed(model.hosts, ({ fleet, routes }) => {
      const own = routes.flatMap(({ tolerates }) => tolerates ?? []);
      return own.length > 0 ? [[fleet, widest(own)] as const] : [];
    }),
  );
  const tolerances = graph.derive('headerTolerance', model.fleets, ({ id }, read) =>
    widest(read.get(byHost, id) ?? []),
  );
  const hostsWithHsts = graph.count(
    'hostsWithOwnHsts',
    feed(model.hosts, ({ fleet, routes }) =>
      routes.some(({ hsts }) => hsts !== undefined) ? [[fleet, true] as const] : [],
    ),
  );
  const tracedWildcards = graph.count(
    'tracedWildcards',
    feed(model.hosts, ({ fleet, name, routes }) =>
      !isExactName(name) && routes.some(({ tracing }) => tracing?.enabled) ? [[fleet, true] as const] : [],
    ),
  );
  const fleets = graph.derive('servingFleets', model.fleets, (fleet, read): Fleet => {
    const { id, http, telemetry } = fleet;
    return {
      ...fleet,
      // Only a fleet whose routes have their own HSTS pays for looking at it.
      http: read.get(hostsWithHsts, id) ? { ...http, expectsRouteHsts: true } : http,
      telemetry: read.get(tracedWildcards, id) ? tracingByDefault(telemetry) : telemetry,
    };
  });
  const managers = graph.derive('connectionManagers', model.ports, (port, read) => {
    const fleet = isWebPort(port) && read.get(fleets, port.fleet);
    if (!fleet) return undefined;
    const tolerance = read.require(tolerances, fleet.id);
    return connectionKindsOf(port).map((kind) =>
      place(
        [fleet.id],
        'extensions',
        connectionManagerName(port, kind),
        connectionManagerOf(fleet, port, kind, tolerance),
      ),
    );
  });
  const common = graph.derive('fleetExtensions', proxyFleets, ({ id, http }) => [
    place([id], 'extensions', TRUST_CHECK, trustCheckOf(http)),
    place([id], 'extensions', SENDERS_GUARD, sendersGuardOf(http.proxyHeaderSenders)),
    ...ERROR_LOG_BUCKETS.map((name) => place([id], 'tokenBuckets', name, errorLogBucket())),
  ]);
  return [managers, common];
}
