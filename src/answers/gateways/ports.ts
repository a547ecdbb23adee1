// Each port of a Gateway with all that is on it, and what the model does not hold of it: its number, and who owns a stream.

import { claimsFor, listenerFor } from '../../gateway/claims.ts';
import { portNameOf } from '../../gateway/ports.ts';
import { firstByRank } from '../../gateway/precedence.ts';
import type { GatewayTranslation } from '../../gateway/translate.ts';
import { settledReader } from '../../incremental/reader.ts';
import { CATCH_ALL, type Host, spellHostName } from '../../model/host.ts';
import type { Model } from '../../model/model.ts';
import { type ObjectRef, ownerKey } from '../../model/owner.ts';
import { type Port, portKey } from '../../model/port.ts';
import type { Handshake } from '../../model/server-name.ts';
import type { Translation } from '../../translation/build-model.ts';

export interface GatewayPort {
  model: Model;
  port: Port;
  /** As the listeners give it. */
  number: number;
  /** These two are by name. */
  hosts: Map<string, Host>;
  handshakes: Map<string, Handshake>;
  /** The `ownerKey` of the route that gets a name's connections or datagrams. */
  streamOwnerOf(name: string): string | undefined;
}

/** As a listener or a route would write it, and `*` for any. */
export function spellAnyHost(name: string): string {
  return name === CATCH_ALL ? '*' : spellHostName(name);
}

/** The TLSRoute, TCPRoute or UDPRoute that gets the traffic for a name on a socket. */
export function streamRouteFor({ claims }: GatewayTranslation, socket: string, name: string): ObjectRef | undefined {
  const listener = listenerFor(settledReader, claims, socket, name);
  if (!listener?.isServed) return undefined;
  const winners = claimsFor(settledReader, claims, listener, name).map((ofHostname) => firstByRank(ofHostname));
  return winners.find(Boolean)?.object;
}

/** The lowest number first. */
export function gatewayPortsOf({ model, gatewayApi }: Pick<Translation, 'model' | 'gatewayApi'>): GatewayPort[] {
  if (!gatewayApi) return [];
  const ports = new Map<string, GatewayPort>();
  for (const [socketKey, socket] of gatewayApi.sockets.entries()) {
    const key = portKey({ fleet: socket.gateway, name: portNameOf(socket) });
    const port = model.ports.get(key);
    if (!port || socket.unavailable) continue;
    const streamOwnerOf = (name: string): string | undefined => {
      const route = streamRouteFor(gatewayApi, socketKey, name);
      return route && ownerKey(route);
    };
    ports.set(key, { model, port, number: socket.port, hosts: new Map(), handshakes: new Map(), streamOwnerOf });
  }
  for (const host of model.hosts.values()) {
    ports.get(portKey({ fleet: host.fleet, name: host.table }))?.hosts.set(host.name, host);
  }
  for (const { fleet, port, name, handshake } of model.serverNames.values()) {
    ports.get(portKey({ fleet, name: port }))?.handshakes.set(name, handshake);
  }
  return [...ports.values()].sort((left, right) => left.number - right.number);
}
