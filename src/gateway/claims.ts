// Who gets the traffic for a name on a port: the most specific listener alone, and its routes from the most specific
// hostname to the least.

import type { Collection } from '../incremental/collection.ts';
import { feed } from '../incremental/feed.ts';
import type { Graph } from '../incremental/graph.ts';
import type { Reader } from '../incremental/reader.ts';
import { CATCH_ALL } from '../model/host.ts';
import type { Termination } from '../model/server-name.ts';
import { type Copies, limitCopies } from './copies.ts';
import { intersection, nameKey, widening } from './hostnames.ts';
import type { AttachableListener, CheckedOwner } from './listeners/listeners.ts';
import type { GatewaySocket } from './listeners/sockets.ts';
import type { RouteClaim, TranslatedRoute } from './routes/routes.ts';

export interface NamedListener extends Pick<AttachableListener, 'key' | 'protocol' | 'hostName'> {
  isServed: boolean;
  termination?: Termination;
}

export interface NameClaims {
  /** By `nameKey`: every name that a listener or a route gives on a port, and each port's `CATCH_ALL`. */
  names: Collection<number>;
  /** By the `nameKey` of their own hostname. */
  listeners: Collection<NamedListener>;
  /** By the listener's key and the route's own hostname. */
  routes: Collection<readonly RouteClaim[]>;
  /** By the same key: those of them that narrower names get too. */
  copies: Collection<Copies>;
}

/** A host of the shared Gateway is on both its ports, whichever of them the route is attached to. */
function namesOfRoute({ attachments }: TranslatedRoute, sharedSockets: readonly string[]): [string, true][] {
  return attachments.flatMap(({ listener: { socket, hostName, isShared }, hostNames }) => {
    const names = hostNames.map((own) => intersection(own, hostName) ?? hostName);
    const sockets = isShared ? sharedSockets : [socket];
    return sockets.flatMap((key) => names.map((name): [string, true] => [nameKey(key, name), true]));
  });
}

function claimsOfRoute({ attachments }: TranslatedRoute): [string, RouteClaim][] {
  return attachments.flatMap(({ listener, hostNames, claim }) =>
    hostNames.map((own): [string, RouteClaim] => [`${listener.key} ${own}`, claim]),
  );
}

function namedListenersOf({ listeners }: CheckedOwner): [string, NamedListener][] {
  return listeners
    .filter(({ attachable }) => attachable.ownsName)
    .map(({ attachable: { key, protocol, socket, hostName }, isServed, termination }) => [
      nameKey(socket, hostName),
      { key, protocol, hostName, isServed, termination },
    ]);
}

export function gatherClaims(
  graph: Graph,
  sockets: Collection<GatewaySocket>,
  owners: Collection<CheckedOwner>,
  routes: readonly Collection<TranslatedRoute>[],
  sharedSockets: readonly string[],
): NameClaims {
  const listeners = graph.merge('namedListeners', feed(owners, namedListenersOf));
  const names = graph.count(
    'gatewayNames',
    feed(sockets, (_, key) => [[nameKey(key, CATCH_ALL), true]]),
    feed(listeners, (_, key) => [[key, true]]),
    ...routes.map((ofKind) => feed(ofKind, (route) => namesOfRoute(route, sharedSockets))),
  );
  return {
    listeners,
    names,
    routes: graph.group('routeClaims', ...routes.map((ofKind) => feed(ofKind, claimsOfRoute))),
    copies: limitCopies(graph, names, routes),
  };
}

export function listenerFor(read: Reader, claims: NameClaims, socket: string, name: string): NamedListener | undefined {
  for (const candidate of widening(name)) {
    const found = read.get(claims.listeners, nameKey(socket, candidate));
    if (found) return found;
  }
  return undefined;
}

/** One list for each hostname that covers the name. A route with several such hostnames is only in the first. */
export function claimsFor(read: Reader, claims: NameClaims, listener: NamedListener, name: string): RouteClaim[][] {
  const seen = new Set<string>();
  return widening(name).map((hostName) => {
    const key = `${listener.key} ${hostName}`;
    const isCopy = intersection(hostName, listener.hostName) !== name;
    const all = (isCopy ? read.get(claims.copies, key)?.claims : read.get(claims.routes, key)) ?? [];
    const fresh = all.filter(({ object }) => !seen.has(`${object.kind} ${object.key}`));
    for (const { object } of fresh) seen.add(`${object.kind} ${object.key}`);
    return fresh;
  });
}
