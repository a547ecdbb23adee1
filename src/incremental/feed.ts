import { equal } from '../support/equal.ts';
import type { Collection } from './collection.ts';
import type { Failures } from './failures.ts';

type Entries<T> = Iterable<readonly [group: string, item: T]>;

/** A source of a group or a merge, seen through the items that each of its values contributes. */
export interface Feed<T> {
  changes(onError: (key: string, error: unknown) => void): Iterable<FeedChange<T>>;
}

/** What a key of the source contributed and what it contributes now, by group. */
interface FeedChange<T> {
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
        let change: FeedChange<T>;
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

/** The items in a collection's values, for a consumer that decides their keys itself. */
export interface Items<T> {
  feed<R>(entries: (item: T) => (readonly [group: string, R])[]): Feed<R>;
}

export function itemsIn<S, T>(source: Collection<S>, pick: (value: S, key: string) => readonly T[]): Items<T> {
  return { feed: (entries) => feed(source, (value, key) => pick(value, key).flatMap((item) => entries(item))) };
}

/** One item that has come, changed or gone. `member` tells its feed and its key in that feed's source. */
interface ItemChange<T> {
  group: string;
  position: number;
  member: string;
  item: T | undefined;
}

/** Passes on what this batch has changed in the feeds, and yields after each source key. */
export function* readFeeds<T>(
  feeds: readonly Feed<T>[],
  failures: Failures,
  onChange: (change: ItemChange<T>) => void,
): Iterable<void> {
  for (const [position, source] of feeds.entries()) {
    const step = `feed ${position}`;
    for (const { key, before: gone, after } of source.changes((key, error) => failures.add(step, key, error))) {
      const member = position === 0 ? key : `${position} ${key}`;
      for (const [group, item] of after) {
        if (!equal(gone.get(group), item)) onChange({ group, position, member, item });
        gone.delete(group);
      }
      for (const group of gone.keys()) onChange({ group, position, member, item: undefined });
      failures.clear(step, key);
      yield;
    }
  }
}
