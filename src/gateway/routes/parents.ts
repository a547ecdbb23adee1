// Which listeners a route attaches to.

import type { Collection } from '../../incremental/collection.ts';
import type { Graph } from '../../incremental/graph.ts';
import type { Reader } from '../../incremental/reader.ts';
import { type ObjectRef, ownerKey } from '../../model/owner.ts';
import { GATEWAY_GROUP, type ParentRef, type RouteSpec } from '../../objects/gateway-api/types.ts';
import { splitKey } from '../../objects/keys.ts';
import type { GatewayFault } from '../faults.ts';
import { keyOfReferent } from '../grants.ts';
import { hostNameOf, intersection } from '../hostnames.ts';
import type { AttachableListener, CheckedOwner } from '../listeners/listeners.ts';
import type { GatewayLookups } from '../lookups.ts';
import { allowsNamespace } from '../namespaces.ts';

/** A Gateway or a ListenerSet, as routes see it. */
export interface RouteParent {
  gateway: string;
  listeners: AttachableListener[];
}

export interface Attachment {
  listener: AttachableListener;
  /** Those of the route's own hostnames that have something in common with the listener's. */
  hostNames: string[];
}

/** What has come of one of a route's `parentRefs` that names an object of this controller's. */
export interface ParentOutcome {
  parentRef: ParentRef;
  gateway: string;
  attachments: Attachment[];
  /** Why there are none. */
  refusal?: GatewayFault;
}

/** By `ownerKey`. */
export function routeParentsOf(graph: Graph, owners: Collection<CheckedOwner>): Collection<RouteParent> {
  return graph.derive('routeParents', owners, ({ gateway, listeners }) => ({
    gateway,
    listeners: listeners.map(({ attachable }) => attachable),
  }));
}

export function isNamedBy({ sectionName, port }: ParentRef, listener: AttachableListener): boolean {
  return (!sectionName || sectionName === listener.name) && (!port || port === listener.port);
}

const REFUSALS = {
  NoMatchingParent: ['serves no listener with that name and port', 'Correct the sectionName and the port.'],
  NotAllowedByListeners: [
    'has no listener that allows this kind of route from this namespace',
    "Attach it to another, or have the owner change the listener's allowedRoutes.",
  ],
  NoMatchingListenerHostname: [
    "has no listener for any of the route's hostnames",
    "Give the route a hostname that the listener's covers.",
  ],
} as const;

export function findParents(
  read: Reader,
  lookups: GatewayLookups,
  parents: Collection<RouteParent>,
  route: ObjectRef,
  { parentRefs = [], hostnames = [] }: RouteSpec,
): ParentOutcome[] {
  const [namespace] = splitKey(route.key);
  const ownNames = hostnames.length > 0 ? [...new Set(hostnames.map(hostNameOf))] : [hostNameOf(undefined)];
  return parentRefs.flatMap((parentRef, at) => {
    const owner = { kind: parentRef.kind, key: keyOfReferent(route, parentRef) };
    const parent = parentRef.group === GATEWAY_GROUP && read.get(parents, ownerKey(owner));
    if (!parent) return [];
    const refuse = (reason: keyof typeof REFUSALS): ParentOutcome => {
      const [clause, fix] = REFUSALS[reason];
      const refusal = { reason, field: `spec.parentRefs[${at}]`, message: `The ${ownerKey(owner)} ${clause}.`, fix };
      return { parentRef, gateway: parent.gateway, attachments: [], refusal };
    };

    const named = parent.listeners.filter((listener) => isNamedBy(parentRef, listener));
    if (named.length === 0) return refuse('NoMatchingParent');
    const [home] = splitKey(owner.key);
    const allowing = named.filter(
      ({ routeKinds, namespaces }) =>
        routeKinds.includes(route.kind) && allowsNamespace(read, lookups, namespaces, home, namespace),
    );
    if (allowing.length === 0) return refuse('NotAllowedByListeners');
    const attachments = allowing.flatMap((listener) => {
      const hostNames = ownNames.filter((name) => intersection(name, listener.hostName));
      return hostNames.length > 0 ? { listener, hostNames } : [];
    });
    if (attachments.length === 0) return refuse('NoMatchingListenerHostname');
    return { parentRef, gateway: parent.gateway, attachments };
  });
}
