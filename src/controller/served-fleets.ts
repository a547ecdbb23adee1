import { isAnyKindForbidden } from '../gateway/forbidden.ts';
import type { Collection } from '../incremental/collection.ts';
import type { Graph } from '../incremental/graph.ts';
import { type Fleet, MAIN_FLEET } from '../model/fleet.ts';
import type { ReadonlyObjects } from '../objects/objects.ts';

/**
 * The fleets whose Envoys are answered. While a kind of Gateway API may not be read, a Gateway's Envoys keep what they
 * have: they would otherwise lose routes, or send plain text to a Service that a BackendTLSPolicy protects.
 */
export function servedFleets(graph: Graph, objects: ReadonlyObjects, fleets: Collection<Fleet>): Collection<true> {
  return graph.derive('servedFleets', fleets, (_, read, id) =>
    id === MAIN_FLEET || !isAnyKindForbidden(read, objects) ? true : undefined,
  );
}
