import type { Slot } from './collection.ts';
import { Collection } from './collection.ts';
import type { Feed } from './feed.ts';
import { readFeeds } from './feed.ts';

interface Candidate<T> {
  /** Of its feed. */
  position: number;
  member: string;
  item: T;
}

function byPrecedence<T>(left: Candidate<T>, right: Candidate<T>): number {
  return left.position - right.position || (left.member < right.member ? -1 : 1);
}

/** The items of several feeds, by their keys. Of those with one key, the earliest feed's counts. */
export class Merged<T> extends Collection<T> {
  readonly #feeds: readonly Feed<T>[];
  /** The one that counts comes first. Nearly every key has only one. */
  readonly #candidates = new Map<string, Candidate<T>[]>();

  constructor(slot: Slot, feeds: readonly Feed<T>[]) {
    super(slot);
    this.#feeds = feeds;
  }

  *settle(): Iterable<void> {
    const touched = new Set<string>();
    yield* readFeeds(this.#feeds, this.failures, ({ group: key, position, member, item }) => {
      const others = this.#candidates.get(key)?.filter((other) => other.member !== member) ?? [];
      const all = item === undefined ? others : others.concat({ position, member, item }).sort(byPrecedence);
      if (all.length > 0) this.#candidates.set(key, all);
      else this.#candidates.delete(key);
      touched.add(key);
    });
    // Only now, so that an item which moves from one source key to another never counts as gone.
    for (const key of touched) {
      this.store(this.cell(key), this.#candidates.get(key)?.[0]?.item);
      yield;
    }
  }
}
