// The statuses of Gateway API's objects. Those that Portico wants have the same shape, but for the times.

import type { Collection } from '../../incremental/collection.ts';
import type { RouteCollection } from './kinds.ts';
import type { ParentRef } from './types.ts';

export interface StatusCondition {
  type: string;
  status: 'True' | 'False' | 'Unknown';
  reason: string;
  message: string;
  observedGeneration?: number;
  lastTransitionTime?: string;
}

export interface GatewayClassStatus {
  conditions?: StatusCondition[];
  supportedFeatures?: { name: string }[];
}

export interface ListenerStatus {
  name: string;
  supportedKinds?: { group: string; kind: string }[];
  attachedRoutes: number;
  conditions: StatusCondition[];
}

export interface ListenerSetStatus {
  conditions?: StatusCondition[];
  listeners?: ListenerStatus[];
}

export interface GatewayAddress {
  type: 'IPAddress' | 'Hostname';
  value: string;
}

export interface GatewayStatus extends ListenerSetStatus {
  addresses?: GatewayAddress[];
  attachedListenerSets?: number;
}

export interface RouteParentStatus {
  parentRef: ParentRef;
  controllerName: string;
  conditions: StatusCondition[];
}

export interface RouteStatus {
  parents?: RouteParentStatus[];
}

export interface PolicyAncestorStatus {
  ancestorRef: ParentRef;
  controllerName: string;
  conditions: StatusCondition[];
}

export interface PolicyStatus {
  ancestors?: PolicyAncestorStatus[];
}

/** By the name of each kind's collection, and then by the object's key. Other controllers' objects are absent. */
export type WantedStatuses = Record<RouteCollection, Collection<RouteStatus>> & {
  gatewayClasses: Collection<GatewayClassStatus>;
  gateways: Collection<GatewayStatus>;
  listenerSets: Collection<ListenerSetStatus>;
  backendTlsPolicies: Collection<PolicyStatus>;
};
