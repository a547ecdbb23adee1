import { feed } from '../../incremental/feed.ts';
import { ONLY, type Reader } from '../../incremental/reader.ts';
import type { Fleet } from '../../model/fleet.ts';
import type { Host } from '../../model/host.ts';
import { ANY_DEPTH, CATCH_ALL, closedRoutes, hostKey } from '../../model/host.ts';
import type { ServerName } from '../../model/server-name.ts';
import { variablesWithin } from '../../model/telemetry.ts';
import { constant } from '../../protobuf/encode.ts';
import type { Draft, Placed, Resources } from '../../xds/resource.ts';
import type { Route as EnvoyRoute } from '../api/generated.ts';
import { chainNameOf } from '../listeners/chains.ts';
import type { Rendering } from '../rendering.ts';
import { renderInBatches } from './batches.ts';
import type { RouteSettings } from './route-rendering.ts';
import { envoyRoutesOf, ownScopes, partOf, type ScopedHost, type ScopePart, scopeNameOf, scopeOf } from './scope.ts';
import { renderInShards } from './shards.ts';

function routeSettingsOf({ http, telemetry: { metrics, accessLog, tracing } }: Fleet): RouteSettings {
  const logsLabels = variablesWithin(accessLog?.format ?? []).some(({ fact }) => fact === 'label');
  return {
    withLabels: metrics !== undefined || logsLabels,
    defaultMaxBodyBytes: http.defaultMaxBodyBytes,
    defaultTracing: tracing?.byDefault === false ? { enabled: false } : undefined,
    lacksScopeSteps: !http.hasOneLabelWildcards,
  };
}

const isAnyDepth = ({ name }: Host): boolean => name.startsWith(ANY_DEPTH);

const catchAllKeyOf = (host: Host): string => hostKey({ ...host, name: CATCH_ALL });

function closedPartOf(failed: Host): ScopePart {
  const host = { ...failed, routes: closedRoutes() };
  return partOf({ host, routes: envoyRoutesOf(host, { withLabels: false, defaultMaxBodyBytes: 0 }) });
}

/** A scope for each host, and those that each fleet has for requests that Envoy starts again. */
export function renderScopes<T>(rendering: Rendering<T>): Resources<T> {
  const { graph, model, proxyFleets, finish, place } = rendering;
  const { holdScopes } = rendering.options;
  const settingsByFleet = graph.derive('routeSettings', model.fleets, (fleet, read) =>
    holdScopes && read.get(holdScopes, ONLY) ? undefined : routeSettingsOf(fleet),
  );
  const batchedRoutes = renderInBatches(graph, model.hosts, settingsByFleet, (scope) => finish('scopes', scope));
  const serverNameOf = ({ serverName }: Host, read: Reader): ServerName | undefined =>
    serverName === undefined ? undefined : read.get(model.serverNames, serverName);
  const scoped = (host: Host, routes: readonly EnvoyRoute[], read: Reader): ScopedHost => {
    const handshake = serverNameOf(host, read)?.handshake;
    return { host, routes, clientCa: handshake?.kind === 'terminate' ? handshake.clientCa : undefined };
  };
  const wholePartOf = (host: Host, settings: RouteSettings, read: Reader): ScopePart =>
    partOf(scoped(host, batchedRoutes(host, read) ?? envoyRoutesOf(host, settings), read));
  const shardedScopes = renderInShards(
    graph,
    model.hosts,
    (shard, read) => {
      const settings = read.get(settingsByFleet, shard.fleet);
      return settings && scoped(shard, envoyRoutesOf(shard, settings), read);
    },
    (host, name, scope) => place([host.fleet], 'scopes', name, scope),
  );
  const wildcards = graph.derive(
    'wildcardHosts',
    model.hosts,
    (host, read) => {
      const settings = isAnyDepth(host) && read.get(settingsByFleet, host.fleet);
      if (!settings) return undefined;
      const part = wholePartOf(host, settings, read);
      // Encoded here, so that its bytes are kept for the shared scope, and a fault closes this host alone.
      constant(part.virtualHost);
      finish('scopes', scopeOf(host, [part]));
      return { catchAll: catchAllKeyOf(host), part };
    },
    { whenFailing: (host) => ({ catchAll: catchAllKeyOf(host), part: closedPartOf(host) }) },
  );
  const wildcardsByCatchAll = graph.group(
    'anyDepthWildcards',
    feed(wildcards, ({ catchAll, part }) => [[catchAll, part] as const]),
  );
  const placed = (host: Host, scope: Draft): Placed<T>[] => [place([host.fleet], 'scopes', scopeNameOf(host), scope)];
  const render = (host: Host, read: Reader, key: string): Placed<T>[] | undefined => {
    const settings = read.get(settingsByFleet, host.fleet);
    if (!settings || isAnyDepth(host)) return undefined;
    const others = host.name === CATCH_ALL ? (read.get(wildcardsByCatchAll, key) ?? []) : [];
    const sharded = shardedScopes(host, read);
    const scope = sharded?.index ?? scopeOf(host, [wholePartOf(host, settings, read), ...others]);
    const own = serverNameOf(host, read);
    const chain = own && chainNameOf(own.handshake, own.port);
    return (sharded?.shards ?? []).concat(placed(host, { ...scope, chain }));
  };
  const closed = (host: Host): Placed<T>[] | undefined =>
    isAnyDepth(host) ? undefined : placed(host, scopeOf(host, [closedPartOf(host)]));
  return [
    graph.derive('hostScopes', model.hosts, render, { whenFailing: closed }),
    graph.derive('ownScopes', proxyFleets, ({ id }) =>
      ownScopes().map(([name, scope]) => place([id], 'scopes', name, scope)),
    ),
  ];
}
