import type { Slot } from './collection.ts';
import { Collection } from './collection.ts';
import type { Feed } from './feed.ts';
import { readFeeds } from './feed.ts';

/** A reverse index. A group lists its items by their source's key, so the order never depends on history. */
export class Grouped<T> extends Collection<readonly T[]> {
  readonly #feeds: readonly Feed<T>[];
  /** For each group, who contributed each of its items. */
  readonly #members = new Map<string, readonly string[]>();

  constructor(slot: Slot, feeds: readonly Feed<T>[]) {
    super(slot);
    this.#feeds = feeds;
  }

  *settle(): Iterable<void> {
    const edits = new Map<string, Map<string, T | undefined>>();
    yield* readFeeds(this.#feeds, this.failures, ({ group, member, item }) => {
      edits.set(group, (edits.get(group) ?? new Map<string, T | undefined>()).set(member, item));
    });
    for (const [group, changes] of edits) {
      this.#apply(group, changes);
      yield;
    }
  }

  /** Merges the changes into the sorted lists, so that a large group is copied and never sorted. */
  #apply(group: string, changes: Map<string, T | undefined>): void {
    const [oldMembers, oldItems] = [this.#members.get(group) ?? [], this.get(group) ?? []];
    const [members, items]: [string[], T[]] = [[], []];
    let next = 0;
    const keepUntil = (end: number): void => {
      for (; next < end; next++) {
        members.push(oldMembers[next] as string);
        items.push(oldItems[next] as T);
      }
    };
    for (const member of [...changes.keys()].sort()) {
      keepUntil(placeOf(member, oldMembers));
      if (oldMembers[next] === member) next++;
      const item = changes.get(member);
      if (item === undefined) continue;
      members.push(member);
      items.push(item);
    }
    keepUntil(oldMembers.length);
    // An array that has grown holds room for sixteen more, and most groups have one item.
    if (members.length === 0) this.#members.delete(group);
    else this.#members.set(group, members.slice());
    this.store(this.cell(group), items.length === 0 ? undefined : items.slice());
  }
}

/** The index of the first name that does not sort before `name`. */
function placeOf(name: string, sorted: readonly string[]): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] as string) < name) low = middle + 1;
    else high = middle;
  }
  return low;
}
