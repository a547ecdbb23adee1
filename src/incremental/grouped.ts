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

  #apply(group: string, changes: Map<string, T | undefined>): void {
    const items = this.get(group) ?? [];
    const pairs: [string, T][] = [];
    for (const [at, member] of (this.#members.get(group) ?? []).entries()) {
      if (!changes.has(member)) pairs.push([member, items[at] as T]);
    }
    for (const [member, item] of changes) {
      if (item !== undefined) pairs.push([member, item]);
    }
    pairs.sort(([left], [right]) => (left < right ? -1 : 1));
    const members = pairs.map(([member]) => member);
    if (members.length === 0) this.#members.delete(group);
    else this.#members.set(group, members);
    this.store(this.cell(group), pairs.length === 0 ? undefined : pairs.map(([, item]) => item));
  }
}
