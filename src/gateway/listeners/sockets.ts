// Which protocol each port of a Gateway speaks, and whether the proxy can open it.

import type { Collection } from '../../incremental/collection.ts';
import { feed } from '../../incremental/feed.ts';
import type { Graph } from '../../incremental/graph.ts';
import type { Reader } from '../../incremental/reader.ts';
import type { ListenerSpec } from '../../objects/gateway-api/types.ts';
import type { GatewayFault } from '../faults.ts';
import type { Gateway } from '../gateways.ts';
import type { GatewayOptions } from '../options.ts';
import { firstByRank, rankOf } from '../precedence.ts';
import { contendingListeners, type ListenerOwner } from './owners.ts';
import { familyOf, type ProtocolFamily } from './protocols.ts';

export type SocketTransport = 'TCP' | 'UDP';

/** A port of a Gateway, which several listeners may share. */
export interface GatewaySocket {
  gateway: string;
  transport: SocketTransport;
  /** As the listeners give it. */
  port: number;
  /** The number that the proxy listens on. */
  bind: number;
  /** Absent if the listeners with the first claim on it disagree. */
  family?: ProtocolFamily;
  unavailable?: Pick<GatewayFault, 'message' | 'fix'>;
  /** It is the shared Gateway's, and stands for one of the main fleet's two ports. */
  isShared?: true;
}

export function opensPort({ unavailable, isShared }: GatewaySocket): boolean {
  return !unavailable && !isShared;
}

/** Who else has this port of the machine, such as "the Ingresses". Nobody has, unless the proxy is shared. */
export type OtherUser = (transport: SocketTransport, bind: number, read: Reader) => string | undefined;

interface PortClaim extends Pick<GatewaySocket, 'gateway' | 'transport' | 'port'> {
  rank: string;
  families: ProtocolFamily[];
}

type ListenerPort = Pick<ListenerSpec, 'protocol' | 'port'>;

const transportOf = (listener: ListenerPort): SocketTransport => (familyOf(listener) === 'udp' ? 'UDP' : 'TCP');

/** It has no spaces. */
export function socketKey(gateway: string, listener: ListenerPort): string {
  return `${gateway}:${listener.port}/${transportOf(listener)}`;
}

function portClaimsOf(owner: ListenerOwner): Map<string, PortClaim> {
  const { gateway, rank } = owner;
  const claims = new Map<string, PortClaim>();
  for (const listener of contendingListeners(owner)) {
    const family = familyOf(listener);
    if (!family) continue;
    const key = socketKey(gateway, listener);
    const families = [...new Set([...(claims.get(key)?.families ?? []), family])];
    claims.set(key, { gateway, transport: transportOf(listener), port: listener.port, rank, families });
  }
  return claims;
}

function bindOf(port: number, { sharesProxy, httpPort, httpsPort }: GatewayOptions): number {
  return (sharesProxy && { 80: httpPort, 443: httpsPort }[port]) || port;
}

function takenBy(user: string, { port, bind }: GatewaySocket): GatewaySocket['unavailable'] {
  const where = bind === port ? `Port ${port}` : `Port ${port} is served on ${bind}, which`;
  return { message: `${where} is taken by ${user}.`, fix: 'Give the listener another port.' };
}

/** By `socketKey`. */
export function assignSockets(
  graph: Graph,
  options: GatewayOptions,
  gateways: Collection<Gateway>,
  owners: Collection<ListenerOwner>,
  otherUser: OtherUser,
): Collection<GatewaySocket> {
  const claims = graph.group('gatewayPortClaims', feed(owners, portClaimsOf));
  const wanted = graph.derive('wantedSockets', claims, (all, read) => {
    const first = firstByRank(all);
    if (!first) return undefined;
    const { gateway, transport, port, families } = first;
    const family = families.length === 1 ? families[0] : undefined;
    const isShared = gateway === options.sharedGateway || undefined;
    const socket: GatewaySocket = { gateway, transport, port, bind: bindOf(port, options), family, isShared };
    return { socket, rank: `${rankOf(read.require(gateways, gateway))} ${port}` };
  });
  const machinePortOf = ({ transport, bind }: GatewaySocket): string => `${bind}/${transport}`;
  const rivals = graph.group(
    'socketRivals',
    feed(wanted, (one) =>
      options.sharesProxy && !one.socket.isShared ? [[machinePortOf(one.socket), one] as const] : [],
    ),
  );
  return graph.derive('gatewaySockets', wanted, ({ socket, rank }, read) => {
    if (socket.isShared) return socket;
    const { transport, bind } = socket;
    const isReserved = transport === 'TCP' && options.reservedPorts.includes(bind);
    const first = options.sharesProxy ? firstByRank(read.get(rivals, machinePortOf(socket))) : undefined;
    const rival = first && first.rank !== rank ? `the Gateway ${first.socket.gateway}` : undefined;
    const user = isReserved ? 'Portico itself' : (otherUser(transport, bind, read) ?? rival);
    return user ? { ...socket, unavailable: takenBy(user, socket) } : socket;
  });
}
