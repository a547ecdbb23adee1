// Listeners that cannot be told apart. Of those in one object, none is served. Otherwise the Gateway's comes first,
// and then that of the oldest ListenerSet.

import type { Collection } from '../../incremental/collection.ts';
import { feed } from '../../incremental/feed.ts';
import type { Graph } from '../../incremental/graph.ts';
import type { Reader } from '../../incremental/reader.ts';
import type { ListenerSpec } from '../../objects/gateway-api/types.ts';
import type { GatewayFault } from '../faults.ts';
import { hostNameOf } from '../hostnames.ts';
import { firstByRank } from '../precedence.ts';
import { contendingListeners, type ListenerOwner } from './owners.ts';
import { familyOf } from './protocols.ts';
import { type GatewaySocket, socketKey } from './sockets.ts';

const hasHostname = (listener: ListenerSpec): boolean => ['http', 'tls'].includes(familyOf(listener) ?? '');

export function hostNameOfListener(listener: ListenerSpec): string {
  return hostNameOf(hasHostname(listener) ? listener.hostname : undefined);
}

function claimKey(gateway: string, listener: ListenerSpec): string {
  return `${socketKey(gateway, listener)} ${familyOf(listener)} ${hostNameOfListener(listener)}`;
}

interface NameClaim {
  rank: string;
  count: number;
}

function nameClaimsOf(owner: ListenerOwner): Map<string, NameClaim> {
  const { gateway, rank } = owner;
  const claims = new Map<string, NameClaim>();
  for (const listener of contendingListeners(owner)) {
    const key = claimKey(gateway, listener);
    claims.set(key, { rank, count: (claims.get(key)?.count ?? 0) + 1 });
  }
  return claims;
}

export type FindConflict = (
  read: Reader,
  owner: ListenerOwner,
  listener: ListenerSpec,
  field: string,
) => GatewayFault | undefined;

/** The messages name no other object, since that may be another tenant's. */
export function conflictFinder(
  graph: Graph,
  owners: Collection<ListenerOwner>,
  sockets: Collection<GatewaySocket>,
): FindConflict {
  const claims = graph.group('listenerNameClaims', feed(owners, nameClaimsOf));
  return (read, { gateway, rank }, listener, field) => {
    const fitsPort = read.get(sockets, socketKey(gateway, listener))?.family === familyOf(listener);
    const first = firstByRank(read.get(claims, claimKey(gateway, listener)));
    if (fitsPort && first?.rank === rank && first.count === 1) return undefined;
    if (fitsPort && hasHostname(listener)) {
      const message = `Another listener of the Gateway has port ${listener.port} and the same hostname.`;
      return { reason: 'HostnameConflict', field, message, fix: 'Give one of them another hostname or port.' };
    }
    const message = `Another listener of the Gateway has port ${listener.port}, and cannot share it with this one.`;
    return { reason: 'ProtocolConflict', field, message, fix: 'Give one of them another port.' };
  };
}
