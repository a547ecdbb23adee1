// How this controller's part goes into the status of each of Gateway API's kinds. All that is another's stays as it is.

import type { Collection } from '../incremental/collection.ts';
import { ROUTE_COLLECTIONS } from '../objects/gateway-api/kinds.ts';
import type {
  ListenerSetStatus,
  ListenerStatus,
  PolicyAncestorStatus,
  PolicyStatus,
  RouteStatus,
  StatusCondition,
  WantedStatuses,
} from '../objects/gateway-api/statuses.ts';
import type { ParentRef } from '../objects/gateway-api/types.ts';
import { objectKey } from '../objects/keys.ts';
import { KINDS } from '../objects/kinds.ts';
import type { Objects } from '../objects/objects.ts';
import { ancestorsWithin, MAX_ANCESTORS } from '../objects/route-policy/ancestors.ts';
import type { RoutePolicyStatus } from '../objects/route-policy/kind.ts';
import { equal } from '../support/equal.ts';
import type { StatusKind } from './status.ts';

/** Those that Portico sets only while they are true, and so must take away again. */
const PASSING_TYPES = ['PartiallyInvalid', 'Conflicted', 'OverlappingTLSConfig', 'InsecureFrontendValidationMode'];

/** The API server refuses a longer list. */
const MAX_ENTRIES = { conditions: 8, parents: 32, ancestors: MAX_ANCESTORS };

/** The held entries keep their places. `merge` gives nothing for one that is to go. */
function mergeEntries<T>(
  held: readonly T[],
  wanted: readonly T[],
  isSame: (one: T, other: T) => boolean,
  merge: (held: T | undefined, wanted: T | undefined) => T | undefined,
): T[] {
  const kept = held.map((entry) =>
    merge(
      entry,
      wanted.find((other) => isSame(entry, other)),
    ),
  );
  const added = wanted
    .filter((entry) => !held.some((other) => isSame(entry, other)))
    .map((entry) => merge(undefined, entry));
  return [...kept, ...added].filter((entry) => entry !== undefined);
}

function mergeConditions(
  held: readonly StatusCondition[] = [],
  wanted: readonly StatusCondition[] = [],
  now: string,
): StatusCondition[] {
  // The API server drops the fraction of a second from its own times, and clients expect none.
  const time = now.replace(/\.\d+Z$/, 'Z');
  const merge = (old?: StatusCondition, next?: StatusCondition): StatusCondition | undefined => {
    if (!next) return PASSING_TYPES.includes(old?.type ?? '') ? undefined : old;
    return { ...next, lastTransitionTime: old?.status === next.status ? old.lastTransitionTime : time };
  };
  return mergeEntries(held, wanted, (one, other) => one.type === other.type, merge).slice(0, MAX_ENTRIES.conditions);
}

function mergeListeners(
  held: readonly ListenerStatus[] = [],
  wanted: readonly ListenerStatus[],
  now: string,
): ListenerStatus[] {
  return wanted.map((listener) => {
    const old = held.find(({ name }) => name === listener.name);
    return { ...listener, conditions: mergeConditions(old?.conditions, listener.conditions, now) };
  });
}

/** For a kind whose whole status is one controller's. One that is no longer ours is left to its next controller. */
function mergeOwn<S extends ListenerSetStatus>(
  held: S,
  wanted: S | undefined,
  { now }: { now: string },
): S | undefined {
  if (!wanted) return held;
  return {
    ...held,
    ...wanted,
    conditions: mergeConditions(held.conditions, wanted.conditions, now),
    listeners: wanted.listeners && mergeListeners(held.listeners, wanted.listeners, now),
  };
}

/** Nobody else can serve an object whose class or Gateway is gone, so nobody else would correct its status. */
function mergeUnlessOrphaned(
  whyOrphaned: (key: string) => string | undefined,
): StatusKind<ListenerSetStatus, ListenerSetStatus>['merge'] {
  return (held, wanted, context) => {
    const message = !wanted && context.wasOurs && whyOrphaned(context.key);
    if (!message) return mergeOwn(held, wanted, context);
    const unknown = (type: string): StatusCondition => ({ type, status: 'Unknown', reason: 'Pending', message });
    return mergeOwn(held, { conditions: [unknown('Accepted'), unknown('Programmed')], listeners: [] }, context);
  };
}

function orphanFinders(
  objects: Objects,
): Record<'gatewayClasses' | 'gateways' | 'listenerSets', (key: string) => string | undefined> {
  const isMissing = (kind: 'gatewayClasses' | 'gateways', key: string | undefined): boolean =>
    key !== undefined && !objects.unlisted.get(kind) && !objects[kind].get(key);
  return {
    gatewayClasses: () => undefined,
    gateways(key) {
      const name = objects.gateways.get(key)?.spec.gatewayClassName;
      return isMissing('gatewayClasses', name) ? `The GatewayClass ${name} does not exist.` : undefined;
    },
    listenerSets(key) {
      const set = objects.listenerSets.get(key);
      const parent = set && objectKey(set.spec.parentRef.namespace || set.namespace, set.spec.parentRef.name);
      return isMissing('gateways', parent) ? `The Gateway ${parent} does not exist.` : undefined;
    },
  };
}

interface ControllerEntry {
  controllerName: string;
  conditions: StatusCondition[];
}

/** For a list in which each controller has entries of its own. */
function mergeShared<T extends ControllerEntry>(
  held: readonly T[] = [],
  wanted: readonly T[] = [],
  { controllerName, now, refOf }: { controllerName: string; now: string; refOf: (entry: T) => ParentRef },
): T[] {
  const isSame = (one: T, other: T): boolean =>
    one.controllerName === other.controllerName && equal(refOf(one), refOf(other));
  return mergeEntries(held, wanted, isSame, (old, next) => {
    if (!next) return old?.controllerName === controllerName ? undefined : old;
    return { ...next, conditions: mergeConditions(old?.conditions, next.conditions, now) };
  });
}

export function gatewayStatusKinds(
  objects: Objects,
  wanted: WantedStatuses,
  controllerName: string,
): StatusKind<unknown, unknown>[] {
  const { statuses } = objects;
  const own = (['gatewayClasses', 'gateways', 'listenerSets'] as const).map(
    (name): StatusKind<ListenerSetStatus, ListenerSetStatus> => ({
      kind: KINDS[name],
      held: statuses[name],
      wanted: wanted[name],
      merge: mergeUnlessOrphaned(orphanFinders(objects)[name]),
    }),
  );
  const routes = ROUTE_COLLECTIONS.map(
    (name): StatusKind<RouteStatus, RouteStatus> => ({
      kind: KINDS[name],
      held: statuses[name],
      wanted: wanted[name],
      merge(held, ours, { now }) {
        if (!ours && !held.parents) return held;
        const all = mergeShared(held.parents, ours?.parents, { controllerName, now, refOf: (one) => one.parentRef });
        return { parents: all.slice(0, MAX_ENTRIES.parents) };
      },
    }),
  );
  const policies: StatusKind<PolicyStatus, PolicyStatus> = {
    kind: KINDS.backendTlsPolicies,
    held: statuses.backendTlsPolicies,
    wanted: wanted.backendTlsPolicies,
    merge(held, ours, { now }) {
      if (!ours && !held.ancestors) return held;
      const all = mergeShared(held.ancestors, ours?.ancestors, {
        controllerName,
        now,
        refOf: (one) => one.ancestorRef,
      });
      return { ancestors: all.slice(0, MAX_ENTRIES.ancestors) };
    },
  };
  return [...own, ...routes, policies];
}

/** Ours take the places that ours had, in the wanted order. Moving another controller's entry would make it write too. */
function mergeAncestors(
  held: readonly PolicyAncestorStatus[],
  wanted: readonly PolicyAncestorStatus[],
  controllerName: string,
  now: string,
): PolicyAncestorStatus[] {
  const isOurs = (entry: PolicyAncestorStatus): boolean => entry.controllerName === controllerName;
  const old = held.filter(isOurs);
  const room = MAX_ANCESTORS - (held.length - old.length);
  const unplaced = ancestorsWithin(room, wanted).map((entry) => {
    const before = old.find(({ ancestorRef }) => equal(ancestorRef, entry.ancestorRef));
    return { ...entry, conditions: mergeConditions(before?.conditions, entry.conditions, now) };
  });
  const placed = held.flatMap((entry) => (isOurs(entry) ? (unplaced.shift() ?? []) : entry));
  return [...placed, ...unplaced];
}

export function routePolicyStatusKind(
  { statuses }: Objects,
  wanted: Collection<RoutePolicyStatus>,
  controllerName: string,
): StatusKind<RoutePolicyStatus, RoutePolicyStatus> {
  return {
    kind: KINDS.routePolicies,
    held: statuses.routePolicies,
    wanted,
    merge(held, ours, { now }) {
      if (!ours && !held.ancestors) return held;
      const ancestors = mergeAncestors(held.ancestors ?? [], ours?.ancestors ?? [], controllerName, now);
      // It is needed most while the policy is broken, and has none of its own.
      const provider = ours?.provider ?? held.provider;
      return provider ? { ancestors, provider } : { ancestors };
    },
  };
}
