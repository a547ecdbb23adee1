import type { PolicyAncestorStatus } from '../gateway-api/statuses.ts';

/** The API server refuses a longer list. */
export const MAX_ANCESTORS = 16;

/** It gives no number, which would have to be written anew for each route. */
const THERE_ARE_MORE = 'The policy is attached to more objects than its status can hold. `portico list` shows all.';

/** The first entries that fit. If some are left out, each says so. */
export function ancestorsWithin(room: number, all: readonly PolicyAncestorStatus[]): PolicyAncestorStatus[] {
  if (all.length <= room) return [...all];
  return all.slice(0, room).map((ancestor) => ({
    ...ancestor,
    conditions: ancestor.conditions.map((condition) => ({
      ...condition,
      message: `${condition.message} ${THERE_ARE_MORE}`.trim(),
    })),
  }));
}
