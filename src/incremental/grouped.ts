import { Collection } from './collection.ts';
import { equal } from './equal.ts';

type Entries<T> = Iterable<readonly [group: string, item: T]>;

/** A source of a grouping, seen through the items that each of its values contributes. */
export interface Feed<T> {
  changes(): Iterable<{ key: string; before: Entries<T>; after: Entries<T> }>;
}

/** `entries` names the groups that a value joins, with one item for each. It reads nothing but the value. */
export function feed<S, T>(source: Collection<S>, entries: (value: S, key: string) => Entries<T>): Feed<T> {
  const entriesOf = (value: S | undefined, key: string): Entries<T> => (value === undefined ? [] : entries(value, key));
  return {
    *changes() {
      for (const [key, previous] of source.changed) {
        yield { key, before: entriesOf(previous, key), after: entriesOf(source.get(key), key) };
      }
    },
  };
}

/** A reverse index. A group lists its items by their source's key, so the order never depends on history. */
export class Grouped<T> extends Collection<readonly T[]> {
  readonly #feeds: readonly Feed<T>[];
  /** For each group, who contributed each of its items. */
  readonly #members = new Map<string, readonly string[]>();

  constructor(name: string, feeds: readonly Feed<T>[]) {
    super(name);
    this.#feeds = feeds;
  }

  *settle(): Iterable<void> {
    const edits = new Map<string, Map<string, T | undefined>>();
    const edit = (group: string, member: string, item: T | undefined): void => {
      edits.set(group, (edits.get(group) ?? new Map<string, T | undefined>()).set(member, item));
    };
    for (const [position, source] of this.#feeds.entries()) {
      for (const { key, before, after } of source.changes()) {
        const member = position === 0 ? key : `${position} ${key}`;
        const gone = new Map(before);
        for (const [group, item] of new Map(after)) {
          if (!equal(gone.get(group), item)) edit(group, member, item);
          gone.delete(group);
        }
        for (const group of gone.keys()) edit(group, member, undefined);
        yield;
      }
    }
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
