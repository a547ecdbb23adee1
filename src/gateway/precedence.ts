import type { Specified } from '../objects/gateway-api/types.ts';

/** Sorts after every time. An object without a time is one that has yet to be applied. */
const NEWEST = '~';

/** Where two objects want the same, the older one wins, and then the first by name. The lesser rank is the winner's. */
export function rankOf({ created, namespace, name }: Specified<unknown>): string {
  return `${created ? new Date(created).toISOString() : NEWEST} ${namespace}/${name}`;
}

export function byRank(left: { rank: string }, right: { rank: string }): number {
  return Number(left.rank > right.rank) - Number(left.rank < right.rank);
}

export function firstByRank<T extends { rank: string }>(all: readonly T[] = []): T | undefined {
  return all.reduce<T | undefined>((best, next) => (best && byRank(best, next) <= 0 ? best : next), undefined);
}
