import type { ProxyState } from './proxy-state.ts';
import { FCDS_VERSION_PREFIX, type ResourceKind } from './resource.ts';

// When it is the turn of a kind of resource to be sent to one proxy.

/** How many responses may await their answer. Changes coalesce meanwhile. Envoy may withhold a cluster's for ever. */
const WINDOWS: Partial<Record<ResourceKind, number>> = { endpoints: 4, scopes: 2, listeners: 1 };

function hasRoom({ ledgers }: ProxyState, kind: ResourceKind): boolean {
  return ledgers[kind].inFlight.size < (WINDOWS[kind] ?? Number.POSITIVE_INFINITY);
}

export function isDue(state: ProxyState, kind: ResourceKind): boolean {
  const isDirty = (other: ResourceKind): boolean => state.ledgers[other].dirty.size > 0;
  if (!isDirty(kind)) return false;
  if (kind === 'listeners') return hasRoom(state, kind) && (!isDirty('scopes') || hasRoom(state, 'scopes'));
  if (kind !== 'endpoints') return hasRoom(state, kind);
  const precedes = (other: ResourceKind): boolean => isDirty(other) && hasRoom(state, other);
  return hasRoom(state, kind) || state.ledgers.endpoints.hasRequested || precedes('scopes') || precedes('listeners');
}

/** A proxy that reconnects lists its listeners before its chains and scopes, which decide what a TLS listener is. */
export function hasMoreToTell({ open, ledgers }: ProxyState, listener: string, mayKeepHosts: boolean): boolean {
  const held = ledgers.listeners.heldVersion(listener);
  if (held === undefined) return false;
  return (held.startsWith(FCDS_VERSION_PREFIX) && !open.has('chains')) || (mayKeepHosts && !open.has('scopes'));
}
