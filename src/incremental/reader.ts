import type { Cell } from './cell.ts';
import type { Collection } from './collection.ts';

/** Thrown through a derivation that reads a value still being loaded. Code that catches errors must rethrow it. */
export const SUSPENDED = Symbol('suspended');

/** The key under which a `Single` holds its value, or a group lists the whole of its feeds. */
export const ONLY = '';

/** A derivation's access to other collections. */
export abstract class Reader {
  abstract get<T>(collection: Collection<T>, key: string): T | undefined;

  /** Reads a key that always has a value, or a `Single`. */
  require<T>(collection: Collection<T>, key: string = ONLY): T {
    const value = this.get(collection, key);
    if (value === undefined) throw new Error(`${collection.name} has no value for "${key}"`);
    return value;
  }

  getAll<T>(collection: Collection<T>, keys: readonly string[]): (T | undefined)[] {
    return keys.map((key) => this.get(collection, key));
  }
}

/** Records what one run of a derivation reads, which decides when it runs again. */
export class RecordingReader extends Reader {
  readonly sources = new Set<Cell<unknown>>();
  readonly #owner: Collection<unknown>;

  constructor(owner: Collection<unknown>) {
    super();
    this.#owner = owner;
  }

  get<T>(collection: Collection<T>, key: string): T | undefined {
    const cell = this.#record(collection, key);
    if (cell.unknown) throw SUSPENDED;
    return cell.value;
  }

  /** Asks for all the keys before it waits for one, so that they load side by side. */
  override getAll<T>(collection: Collection<T>, keys: readonly string[]): (T | undefined)[] {
    for (const key of keys) this.#record(collection, key);
    return super.getAll(collection, keys);
  }

  #record<T>(collection: Collection<T>, key: string): Cell<T> {
    if (collection.rank >= this.#owner.rank) {
      throw new Error(`${this.#owner.name} reads ${collection.name}, which settles later. Make that one first`);
    }
    const cell = collection.demand(key);
    this.sources.add(cell);
    return cell;
  }
}

class SettledReader extends Reader {
  get<T>(collection: Collection<T>, key: string): T | undefined {
    return collection.get(key);
  }
}

/** Lets code that is written for derivations run outside one. It loads, computes and records nothing. */
export const settledReader: Reader = new SettledReader();
