import { isIP } from 'node:net';
import type { Collection } from '../incremental/collection.ts';
import type { Single } from '../incremental/computed.ts';
import type { Graph } from '../incremental/graph.ts';
import { KINDS } from '../objects/kinds.ts';
import type { Objects } from '../objects/objects.ts';
import { addressesIn } from '../objects/trim.ts';
import type { LoadBalancerStatus } from '../objects/types.ts';
import { equal } from '../support/equal.ts';
import type { StatusKind } from './status.ts';

type Entries = NonNullable<LoadBalancerStatus['loadBalancer']['ingress']>;

function showing(entries: Entries): LoadBalancerStatus {
  return { loadBalancer: { ingress: entries.length > 0 ? entries : null } };
}

function published(held: LoadBalancerStatus, addresses: string[]): LoadBalancerStatus {
  if (equal(addressesIn(held.loadBalancer.ingress).toSorted(), addresses)) return held;
  return showing(addresses.map((address) => (isIP(address) ? { ip: address } : { hostname: address })));
}

function withdrawn({ loadBalancer }: LoadBalancerStatus, addresses: string[]): LoadBalancerStatus {
  const isOurs = (entry: Entries[number]): boolean => addressesIn([entry]).some((one) => addresses.includes(one));
  return showing((loadBalancer.ingress ?? []).filter((entry) => !isOurs(entry)));
}

/** Served Ingresses show the published addresses, and one that leaves loses them. `served` is by the Ingress's key. */
export function ingressStatusKind(
  graph: Graph,
  objects: Objects,
  served: Collection<unknown>,
  addresses: Single<string[]>,
): StatusKind<LoadBalancerStatus, string[]> {
  return {
    kind: KINDS.ingresses,
    held: objects.statuses.ingresses,
    wanted: graph.derive('wantedIngressStatuses', served, (_, read) => read.require(addresses)),
    merge(held, wanted, { wasOurs }) {
      const ours = wanted ?? addresses.value ?? [];
      if (ours.length === 0) return undefined;
      if (wanted) return published(held, ours);
      // Another controller may publish the same address, so the address alone does not make an Ingress ours.
      return wasOurs ? withdrawn(held, ours) : held;
    },
  };
}
