// This controller's part of the status of each of Gateway API's objects. It follows from the objects alone, so every
// replica wants the same, and `check` can tell it before anything is applied.

import type { Collection } from '../../incremental/collection.ts';
import { feed } from '../../incremental/feed.ts';
import type { Graph } from '../../incremental/graph.ts';
import type { Reader } from '../../incremental/reader.ts';
import { ownerKey } from '../../model/owner.ts';
import { ROUTE_COLLECTIONS } from '../../objects/gateway-api/kinds.ts';
import type { ListenerStatus, WantedStatuses } from '../../objects/gateway-api/statuses.ts';
import { holdingUnless, observedAt } from '../faults.ts';
import type { InfrastructureState } from '../infrastructure.ts';
import type { GatewayTranslation } from '../translate.ts';
import { SUPPORTED_FEATURES } from './features.ts';
import { gatewayConditions, listenerSetAccepted, listenerSetConditions } from './gateways.ts';
import { listenerStatuses } from './listeners.ts';

type StateOf = (gateway: string, read: Reader) => InfrastructureState;

const NOT_YET_MADE: InfrastructureState = {
  addresses: [],
  pending: { reason: 'Pending', message: "The Gateway's pods and Service have yet to be made." },
};

function ownerStatuses(
  graph: Graph,
  { gateways, checkedGateways, owners }: GatewayTranslation,
  listeners: Collection<ListenerStatus[]>,
  stateOf: StateOf,
): Pick<WantedStatuses, 'gateways' | 'listenerSets'> {
  const sets = graph.merge(
    'listenerSetsByKey',
    feed(owners, (owner) => (owner.object.kind === 'ListenerSet' ? [[owner.object.key, owner] as const] : [])),
  );
  const verdicts = graph.derive('listenerSetVerdicts', sets, (set, read) => {
    const parent = read.get(checkedGateways, set.gateway);
    return parent && { set, accepted: listenerSetAccepted(set, parent) };
  });
  const attachedSets = graph.count(
    'attachedListenerSets',
    feed(verdicts, ({ set, accepted }) => (accepted.status === 'True' ? [[set.gateway, true] as const] : [])),
  );
  return {
    listenerSets: graph.derive('wantedListenerSetStatuses', verdicts, ({ set, accepted }, read) => ({
      conditions: observedAt(set.generation, listenerSetConditions(accepted, stateOf(set.gateway, read))),
      listeners: read.require(listeners, ownerKey(set.object)),
    })),
    gateways: graph.derive('wantedGatewayStatuses', checkedGateways, (checked, read, key) => {
      const owner = read.get(owners, ownerKey({ kind: 'Gateway', key }));
      if (!owner) return undefined;
      const state = stateOf(key, read);
      const conditions = gatewayConditions(read.require(gateways, key), checked, owner, state);
      return {
        addresses: state.addresses,
        conditions: observedAt(owner.generation, conditions),
        listeners: read.require(listeners, ownerKey(owner.object)),
        attachedListenerSets: read.get(attachedSets, key) ?? 0,
      };
    }),
  };
}

/** `states` is by the Gateway's key. Without it, as for files, every Gateway counts as having its proxies. */
export function wantedStatuses(
  graph: Graph,
  translation: GatewayTranslation,
  states?: Collection<InfrastructureState>,
): WantedStatuses {
  const stateOf: StateOf = (gateway, read) =>
    states ? (read.get(states, gateway) ?? NOT_YET_MADE) : { addresses: [] };
  const routes = ROUTE_COLLECTIONS.map((name) => [
    name,
    graph.derive(`wanted statuses of ${name}`, translation.routes[name], ({ parents }, read, key) => {
      const held = translation.shared && read.get(translation.shared.held[name], key);
      return { parents: held?.parents ?? parents };
    }),
  ]);
  return {
    gatewayClasses: graph.derive('wantedGatewayClassStatuses', translation.classes, ({ generation, refusal }) => ({
      conditions: observedAt(generation, [holdingUnless('Accepted', refusal)]),
      supportedFeatures: SUPPORTED_FEATURES.map((name) => ({ name })),
    })),
    ...ownerStatuses(graph, translation, listenerStatuses(graph, translation), stateOf),
    ...Object.fromEntries(routes),
    backendTlsPolicies: graph.derive('wantedPolicyStatuses', translation.policies, ({ ancestors }) =>
      ancestors.length > 0 ? { ancestors } : undefined,
    ),
  };
}
