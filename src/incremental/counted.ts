import { Collection, type Slot } from './collection.ts';
import { type Feed, readFeeds } from './feed.ts';

/** How many items the feeds give for each key. Unlike a group's, its cost does not grow with that number. */
export class Counted extends Collection<number> {
  readonly #feeds: readonly Feed<true>[];

  constructor(slot: Slot, feeds: readonly Feed<true>[]) {
    super(slot);
    this.#feeds = feeds;
  }

  *settle(): Iterable<void> {
    const counts = new Map<string, number>();
    yield* readFeeds(this.#feeds, this.failures, ({ group: key, item }) => {
      counts.set(key, (counts.get(key) ?? this.get(key) ?? 0) + (item ? 1 : -1));
    });
    for (const [key, count] of counts) {
      this.store(this.cell(key), count === 0 ? undefined : count);
      yield;
    }
  }
}
