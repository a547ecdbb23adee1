import type { Collection } from '../../incremental/collection.ts';
import { feed } from '../../incremental/feed.ts';
import type { Graph } from '../../incremental/graph.ts';
import { type ObjectRef, ownerKey } from '../../model/owner.ts';
import { GATEWAY_GROUP, type ListenerSpec } from '../../objects/gateway-api/types.ts';
import type { GatewayFault } from '../faults.ts';
import type { Gateway } from '../gateways.ts';
import { keyOfReferent } from '../grants.ts';
import type { GatewayLookups } from '../lookups.ts';
import { allowsNamespace, isWatchedNamespace } from '../namespaces.ts';
import { rankOf } from '../precedence.ts';
import { fitsSharedGateway } from '../shared/listeners.ts';

/** A Gateway or a ListenerSet. */
export interface ListenerOwner {
  object: ObjectRef;
  generation: number;
  /** The key of the Gateway that serves its listeners. */
  gateway: string;
  /** That is the shared Gateway. */
  isShared: boolean;
  /** Among that Gateway's owners. The Gateway's own is the least. */
  rank: string;
  listeners: ListenerSpec[];
  /** Why a ListenerSet may not attach. It then has no listeners. */
  refusal?: GatewayFault;
}

/** Those that compete for ports and hostnames. */
export function contendingListeners({ isShared, listeners }: ListenerOwner): ListenerSpec[] {
  return isShared ? listeners.filter(fitsSharedGateway) : listeners;
}

function notAllowed(gateway: string): GatewayFault {
  return {
    reason: 'NotAllowed',
    field: 'spec.parentRef',
    message: `The Gateway ${gateway} allows no ListenerSets from this namespace.`,
    fix: "Have the Gateway's owner add it to spec.allowedListeners.",
  };
}

/** By `ownerKey`: this controller's Gateways, and the ListenerSets that name one of them. */
export function findListenerOwners(
  graph: Graph,
  lookups: GatewayLookups,
  gateways: Collection<Gateway>,
): Collection<ListenerOwner> {
  const { objects, options } = lookups;
  const allowedListeners = graph.derive('allowedListeners', gateways, ({ namespace, spec }) => ({
    home: namespace,
    rule: spec.allowedListeners?.namespaces ?? { from: 'None' },
  }));
  const sets = graph.derive('ownListenerSets', objects.listenerSets, (set, read, key): ListenerOwner | undefined => {
    const { parentRef, listeners } = set.spec;
    const object = { kind: 'ListenerSet', key };
    const gateway = keyOfReferent(object, parentRef);
    const namesGateway = parentRef.group === GATEWAY_GROUP && parentRef.kind === 'Gateway';
    const allowed = namesGateway && read.get(allowedListeners, gateway);
    if (!allowed || !isWatchedNamespace(read, objects, options, set.namespace)) return undefined;
    const isShared = gateway === options.sharedGateway;
    const owner = { object, generation: set.generation, gateway, isShared, rank: rankOf(set) };
    return allowsNamespace(read, lookups, allowed.rule, allowed.home, set.namespace)
      ? { ...owner, listeners }
      : { ...owner, listeners: [], refusal: notAllowed(gateway) };
  });
  return graph.merge<ListenerOwner>(
    'listenerOwners',
    feed(gateways, ({ generation, spec: { listeners } }, key) => {
      const object = { kind: 'Gateway', key };
      const isShared = key === options.sharedGateway;
      return [[ownerKey(object), { object, generation, gateway: key, isShared, rank: '', listeners }]];
    }),
    feed(sets, (set) => [[ownerKey(set.object), set]]),
  );
}
