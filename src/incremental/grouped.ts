import { Collection } from './collection.ts';
import { equal } from './equal.ts';
import type { ErrorHandler } from './failures.ts';

type Entries<T> = Iterable<readonly [group: string, item: T]>;

/** A source of a grouping, seen through the items that each of its values contributes. */
export interface Feed<T> {
  changes(onError: (key: string, error: unknown) => void): Iterable<Change<T>>;
}

/** What a key of the source contributed and what it contributes now, by group. */
interface Change<T> {
  key: string;
  before: Map<string, T>;
  after: Map<string, T>;
}

/**
 * `entries` names the groups that a value joins, with one item for each. It reads nothing but the value. If it throws,
 * the key goes on contributing what it did before.
 */
export function feed<S, T>(source: Collection<S>, entries: (value: S, key: string) => Entries<T>): Feed<T> {
  const entriesOf = (value: S | undefined, key: string): Map<string, T> =>
    new Map(value === undefined ? [] : entries(value, key));
  /** For each key whose value has thrown, the value that its items came from. */
  const lastGood = new Map<string, S | undefined>();
  return {
    *changes(onError) {
      for (const [key, changedFrom] of source.changed) {
        const previous = lastGood.has(key) ? lastGood.get(key) : changedFrom;
        let change: Change<T>;
        try {
          change = { key, before: entriesOf(previous, key), after: entriesOf(source.get(key), key) };
        } catch (error) {
          lastGood.set(key, previous);
          onError(key, error);
          continue;
        }
        lastGood.delete(key);
        yield change;
      }
    },
  };
}

/** A reverse index. A group lists its items by their source's key, so the order never depends on history. */
export class Grouped<T> extends Collection<readonly T[]> {
  readonly #feeds: readonly Feed<T>[];
  /** For each group, who contributed each of its items. */
  readonly #members = new Map<string, readonly string[]>();

  constructor(name: string, feeds: readonly Feed<T>[], onError: ErrorHandler) {
    super(name, onError);
    this.#feeds = feeds;
  }

  *settle(): Iterable<void> {
    const edits = new Map<string, Map<string, T | undefined>>();
    const edit = (group: string, member: string, item: T | undefined): void => {
      edits.set(group, (edits.get(group) ?? new Map<string, T | undefined>()).set(member, item));
    };
    for (const [position, source] of this.#feeds.entries()) {
      const step = `feed ${position}`;
      for (const { key, before: gone, after } of source.changes((key, error) => this.failures.add(step, key, error))) {
        this.failures.clear(step, key);
        const member = position === 0 ? key : `${position} ${key}`;
        for (const [group, item] of after) {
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
