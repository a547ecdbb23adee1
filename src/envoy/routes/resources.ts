import { ONLY, type Reader } from '../../incremental/reader.ts';
import type { Fleet } from '../../model/fleet.ts';
import type { Host } from '../../model/host.ts';
import { closedRoutes, nameInTable } from '../../model/host.ts';
import { variablesWithin } from '../../model/telemetry.ts';
import type { Draft, Placed, Resources } from '../../xds/resource.ts';
import { chainNameOf } from '../listeners/chains.ts';
import type { Rendering } from '../rendering.ts';
import { renderInBatches } from './batches.ts';
import type { RouteSettings } from './route-rendering.ts';
import { envoyRoutesOf, ownScopes, scopeOf } from './scope.ts';

function routeSettingsOf({ http, telemetry: { metrics, accessLog } }: Fleet): RouteSettings {
  const logsLabels = variablesWithin(accessLog?.format ?? []).some(({ fact }) => fact === 'label');
  return { withLabels: metrics !== undefined || logsLabels, defaultMaxBodyBytes: http.defaultMaxBodyBytes };
}

/** A scope for each host, and those that each fleet has for requests that Envoy starts again. */
export function renderScopes<T>({ graph, model, options: { holdScopes }, finish, place }: Rendering<T>): Resources<T> {
  const settingsByFleet = graph.derive('routeSettings', model.fleets, (fleet, read) =>
    holdScopes && read.get(holdScopes, ONLY) ? undefined : routeSettingsOf(fleet),
  );
  const batchedRoutes = renderInBatches(graph, model.hosts, settingsByFleet, (scope) => finish('scopes', scope));
  const placed = ({ fleet, table, name }: Host, scope: Draft): Placed<T>[] => [
    place([fleet], 'scopes', nameInTable(table, name), scope),
  ];

  const render = (host: Host, read: Reader): Placed<T>[] | undefined => {
    const settings = read.get(settingsByFleet, host.fleet);
    if (!settings) return undefined;
    const own = host.serverName === undefined ? undefined : read.get(model.serverNames, host.serverName);
    const clientCa = own?.handshake.kind === 'terminate' ? own.handshake.clientCa : undefined;
    const scope = scopeOf(host, batchedRoutes(host, read) ?? envoyRoutesOf(host, settings), clientCa);
    return placed(host, { ...scope, chain: own && chainNameOf(own.handshake, own.port) });
  };
  const closed = (host: Host): Placed<T>[] => {
    const refusing = { ...host, routes: closedRoutes() };
    return placed(host, scopeOf(refusing, envoyRoutesOf(refusing, { withLabels: false, defaultMaxBodyBytes: 0 })));
  };
  return [
    graph.derive('hostScopes', model.hosts, render, { whenFailing: closed }),
    graph.derive('ownScopes', model.fleets, ({ id }) =>
      ownScopes().map(([name, scope]) => place([id], 'scopes', name, scope)),
    ),
  ];
}
