// What one name on one port becomes: a host for its requests, and on a TLS port a handshake for its connections.

import type { Reader } from '../incremental/reader.ts';
import type { ClientCa } from '../model/certificate.ts';
import { CATCH_ALL, closedRoutes, type Host } from '../model/host.ts';
import { type Condition, EVERY_PATH, type Route } from '../model/route.ts';
import { type Handshake, type ServerName, serverNameKey, type Termination } from '../model/server-name.ts';
import { claimsFor, listenerFor, type NameClaims, type NamedListener } from './claims.ts';
import type { GatewaySocket } from './listeners/sockets.ts';
import { portNameOf } from './ports.ts';
import { byRank, firstByRank } from './precedence.ts';
import { bySpecificity } from './routes/matches.ts';
import type { RouteClaim } from './routes/routes.ts';
import { NO_ROUTE_LABELS } from './telemetry.ts';

export interface ServedName {
  host?: Host;
  serverName?: ServerName;
}

export function answering(status: number, cause: string, when: Condition[] = []): Route {
  const action = { kind: 'reply', status, cause } as const;
  return { logName: '-', labels: NO_ROUTE_LABELS, path: EVERY_PATH, when, action, responseHeaders: [] };
}

export const NO_RULE = answering(404, 'no rule of a route matches');
const NO_LISTENER = answering(404, 'no listener serves this hostname');
const NOT_FOR_REQUESTS = answering(421, 'the connection was made for another listener');
const REFUSED: Handshake = { kind: 'passthrough', shares: [] };

export function unlessAskedFor({ id }: ClientCa): Route {
  const isUnchecked: Condition = { subject: { fact: 'clientCa' }, test: { equals: id }, negate: true };
  return answering(421, 'the connection was made before certificates were asked for', [isUnchecked]);
}

/** A client may reuse a connection for any name in its certificate. 421 makes it open another. */
function misdirections({ hostName, termination }: NamedListener): Route[] {
  if (!termination) return [];
  const elsewhere = answering(421, 'the connection was made for another listener', [{ madeForOtherThan: hostName }]);
  return termination.clientCa ? [elsewhere, unlessAskedFor(termination.clientCa)] : [elsewhere];
}

/** The sort is stable, so equal matches stay in the order of their routes' age and then of their rules. */
export function inPrecedence(claims: readonly RouteClaim[]): Route[] {
  const matches = claims.toSorted(byRank).flatMap((claim) => claim.matches);
  return matches.sort(bySpecificity).flatMap(({ routes }) => routes);
}

const takesAll = ({ path, when }: Route): boolean => path.kind === 'startsWith' && when.length === 0;

/** Without those that no request can reach. */
export function upToCatchAll(routes: readonly Route[]): Route[] {
  return routes.slice(0, routes.findIndex(takesAll) + 1);
}

function routesOn(listener: NamedListener, claims: readonly RouteClaim[][]): Route[] {
  return upToCatchAll([...misdirections(listener), ...claims.flatMap(inPrecedence), NO_RULE]);
}

/** A handshake asks for one CA: the listener's own, or else that of the oldest route that wants one. */
export function terminationFor(
  { termination }: NamedListener,
  claims: readonly RouteClaim[][],
): Termination | undefined {
  if (!termination || termination.clientCa) return termination;
  const asking = firstByRank(claims.flat().filter(({ clientCa }) => clientCa));
  return asking ? { ...termination, clientCa: asking.clientCa } : termination;
}

/** For a TLS listener. Of the routes with the most specific hostname, the oldest gets the connection. */
function streamHandshake({ termination }: NamedListener, claims: readonly RouteClaim[][]): Handshake {
  const route = claims.map((ofHostname) => firstByRank(ofHostname)).find(Boolean);
  if (!route) return REFUSED;
  return termination ? { ...termination, stream: route.shares } : { kind: 'passthrough', shares: route.shares };
}

export function serveName(
  read: Reader,
  claims: NameClaims,
  socket: GatewaySocket,
  socketKey: string,
  name: string,
): ServedName {
  const [fleet, port] = [socket.gateway, portNameOf(socket)];
  const address = { fleet, table: port, name };
  const listener = listenerFor(read, claims, socketKey, name);
  if (!listener) return { host: { ...address, routes: [NO_LISTENER] } };
  const isListenersOwn = name === listener.hostName;
  const serverNameWith = (handshake: Handshake): ServerName => ({ fleet, port, name, handshake });
  // Without these, a wider listener would get this one's traffic.
  const shut = isListenersOwn || name === CATCH_ALL ? { ...address, routes: [NO_LISTENER] } : undefined;
  if (!listener.isServed) {
    return { host: shut, serverName: isListenersOwn && socket.family === 'tls' ? serverNameWith(REFUSED) : undefined };
  }

  const claimed = claimsFor(read, claims, listener, name);
  if (listener.protocol === 'TLS')
    return {
      host: shut && { ...address, routes: [NOT_FOR_REQUESTS] },
      serverName: serverNameWith(streamHandshake(listener, claimed)),
    };
  const host = { ...address, routes: routesOn(listener, claimed) };
  const termination = terminationFor(listener, claimed);
  if (!termination) return { host };
  const hasOwnHandshake = isListenersOwn || termination.clientCa !== listener.termination?.clientCa;
  return {
    host: { ...host, serverName: serverNameKey({ fleet, port, name: hasOwnHandshake ? name : listener.hostName }) },
    serverName: hasOwnHandshake ? serverNameWith({ ...termination, id: listener.hostName }) : undefined,
  };
}

/** For a name that a bug has kept from being built. */
export function closedName(socket: GatewaySocket, name: string): ServedName {
  return { host: { fleet: socket.gateway, table: portNameOf(socket), name, routes: closedRoutes() } };
}
