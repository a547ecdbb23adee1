// From one of Envoy's resources back to whoever asked for it. Faults are rare, so this searches and keeps no index.

import { loginsOf } from '../model/access.ts';
import { idOfFirewall } from '../model/firewall.ts';
import type { Host } from '../model/host.ts';
import type { Model } from '../model/model.ts';
import type { Origin } from '../model/owner.ts';
import { ownerKey } from '../model/owner.ts';
import type { Port } from '../model/port.ts';
import { isStreamPort } from '../model/port.ts';
import type { Route } from '../model/route.ts';
import { backendsOf } from '../model/route.ts';
import type { ServerName } from '../model/server-name.ts';
import { streamOf } from '../model/server-name.ts';
import { baseName } from '../xds/chains.ts';
import type { ResourceKind } from '../xds/resource.ts';
import { hostScopeOf } from '../xds/shards.ts';
import { chainNameOf, secretsOf } from './listeners/chains.ts';
import { clustersOfShares } from './listeners/streams.ts';
import { firewallCluster, oidcHolderName, oidcSecretNames, passwordsName } from './names.ts';
import { scopeNameOf } from './routes/scope.ts';

/** Without a fleet, it is of a proxy that serves them all. */
type ResourceAddress = { fleet?: string; kind: ResourceKind; name: string };

const isOfBackend = (kind: ResourceKind): boolean => kind === 'clusters' || kind === 'endpoints';

function handshakeUses({ handshake, port }: ServerName, { kind, name }: ResourceAddress): boolean {
  if (kind === 'chains') return chainNameOf(handshake, port) === baseName(name);
  if (isOfBackend(kind)) return clustersOfShares(streamOf(handshake) ?? []).includes(name);
  return kind === 'secrets' && handshake.kind === 'terminate' && secretsOf(handshake).includes(name);
}

function routeUses(route: Route, { kind, name }: ResourceAddress): boolean {
  if (loginsOf(route.access).some(({ basic }) => basic && passwordsName(basic.passwordFile.id) === name)) return true;
  if (route.firewall && firewallCluster(idOfFirewall(route.firewall)) === name) return true;
  const oidc = route.access?.oidc;
  if (oidc && [oidcHolderName(oidc.policy), ...Object.values(oidcSecretNames(oidc.policy))].includes(name)) return true;
  return isOfBackend(kind) && backendsOf(route).some(({ id }) => id === name);
}

function routesUsing(model: Model, host: Host, resource: ResourceAddress): readonly Route[] {
  if (resource.kind === 'scopes') return scopeNameOf(host) === hostScopeOf(resource.name) ? host.routes : [];
  const own = host.serverName === undefined ? undefined : model.serverNames.get(host.serverName);
  return own && handshakeUses(own, resource) ? host.routes : host.routes.filter((route) => routeUses(route, resource));
}

function portUses(port: Port, { kind, name }: ResourceAddress): boolean {
  if (kind === 'listeners' || kind === 'extensions') return port.name === name;
  return isOfBackend(kind) && isStreamPort(port) && clustersOfShares(port.shares).includes(name);
}

/** The objects that have routes on it, each once, and the ports that use it. Empty for what the whole fleet shares. */
export function originsOfResource(model: Model, resource: ResourceAddress): Origin[] {
  const isInFleet = ({ fleet }: Host | Port): boolean => fleet === (resource.fleet ?? fleet);
  const routes = [...model.hosts.values()].filter(isInFleet).flatMap((host) => routesUsing(model, host, resource));
  const owners = new Map(routes.flatMap(({ origin }) => (origin ? [[ownerKey(origin.object), origin.object]] : [])));
  const ports = [...model.ports.values()].filter((port) => isInFleet(port) && portUses(port, resource));
  return [...[...owners.values()].map((object) => ({ object, field: '' })), ...ports.map(({ origin }) => origin)];
}
