import type { Collection, Slot } from './collection.ts';
import { Computed, type Derivation, Derived, type DeriveOptions, Memo, Single } from './computed.ts';
import { Counted } from './counted.ts';
import { type ErrorHandler, rethrow } from './failures.ts';
import type { Feed } from './feed.ts';
import { Grouped } from './grouped.ts';
import { Input } from './input.ts';
import { Merged } from './merged.ts';
import { ONLY, type Reader } from './reader.ts';

/**
 * Collections and the derivations between them. A collection may read only those made before it, so one pass in that
 * order settles a batch. Whatever is thrown during a batch goes to `onError`, and the batch goes on.
 */
export class Graph {
  readonly #collections: Collection<unknown>[] = [];
  readonly #inputs: Input<unknown>[] = [];
  readonly #settledListeners: (() => void)[] = [];
  readonly #onError: ErrorHandler;
  #onWrite: () => void = () => {};
  #written = true;
  #hasBegun = false;

  constructor(onError: ErrorHandler = rethrow) {
    this.#onError = onError;
  }

  input<T>(name: string): Input<T> {
    const onWrite = (): void => {
      this.#written = true;
      this.#onWrite();
    };
    const input = new Input<T>(this.#nextSlot(name), onWrite);
    this.#inputs.push(input);
    return this.#add(input);
  }

  /** One value for each key of `source`; `undefined` leaves the key out. */
  derive<S, T>(
    name: string,
    source: Collection<S>,
    compute: Derivation<S, T>,
    options: DeriveOptions<S, T> = {},
  ): Collection<T> {
    return this.#add(new Derived(this.#nextSlot(name), source, compute, options));
  }

  /** Values that are computed when a derivation reads their key, and dropped when none does any longer. */
  memo<T>(name: string, compute: (key: string, read: Reader) => T | undefined): Collection<T> {
    return this.#add(new Memo(this.#nextSlot(name), compute));
  }

  single<T>(name: string, compute: (read: Reader) => T): Single<T> {
    return this.#add(new Single(this.#nextSlot(name), (_, read) => compute(read)));
  }

  /** A reverse index: under each key, all the items that the feeds give for it. */
  group<T>(name: string, ...feeds: Feed<T>[]): Collection<readonly T[]> {
    return this.#add(new Grouped(this.#nextSlot(name), feeds));
  }

  /** Under each key, the first item that the feeds give for it. For keys that many give, `group` is faster. */
  merge<T>(name: string, ...feeds: Feed<T>[]): Collection<T> {
    return this.#add(new Merged(this.#nextSlot(name), feeds));
  }

  /** Under each key, how many items the feeds give for it. A key with none is absent. */
  count(name: string, ...feeds: Feed<true>[]): Collection<number> {
    return this.#add(new Counted(this.#nextSlot(name), feeds));
  }

  get hasWrites(): boolean {
    return this.#written;
  }

  /** Whether some derivation is waiting for an input that loads on demand. */
  get isLoading(): boolean {
    return this.#inputs.some((input) => input.isLoading);
  }

  /** The keys for which some code has thrown, and has not run through since. */
  *failures(): Generator<[Collection<unknown>, string]> {
    for (const collection of this.#collections) {
      for (const key of collection.failures.keys) yield [collection, key];
    }
  }

  onWrite(listener: () => void): void {
    this.#onWrite = listener;
  }

  /** Calls `listener` after each batch, once the collections have announced their changes. */
  onSettled(listener: () => void): void {
    this.#settledListeners.push(listener);
  }

  /** Settles the writes made so far. It yields wherever the caller may pause; listeners run only at the end. */
  *batch(): Generator<void> {
    this.#hasBegun = true;
    this.#written = false;
    for (const input of this.#inputs) input.seal();
    for (const collection of this.#collections) {
      try {
        yield* collection.settle();
      } catch (error) {
        // Collections catch what their keys throw, so this is the engine's own fault. The others can still settle.
        this.#onError(error, collection.name, ONLY);
      }
    }
    for (const collection of this.#collections.toReversed()) collection.sweep();
    for (const collection of this.#collections) collection.announce();
    for (const listener of this.#settledListeners) {
      try {
        listener();
      } catch (error) {
        this.#onError(error, 'onSettled', ONLY);
      }
    }
  }

  /** Settles without a pause, including the writes that loaders and listeners make meanwhile. */
  settle(): void {
    while (this.#written) {
      for (const _pause of this.batch());
    }
  }

  /** For each collection, the keys that it holds and how often its function has run. */
  statistics(): Record<string, { keys: number; computations: number }> {
    const rows = this.#collections.map((collection) => {
      const computations = collection instanceof Computed ? collection.computations : 0;
      return [collection.name, { keys: collection.footprint, computations }];
    });
    return Object.fromEntries(rows);
  }

  #nextSlot(name: string): Slot {
    if (this.#hasBegun) throw new Error(`${name} is made after the first batch, and would miss the keys that exist`);
    return { name, rank: this.#collections.length, onError: this.#onError };
  }

  #add<C extends Collection<unknown>>(collection: C): C {
    this.#collections.push(collection);
    return collection;
  }
}
