import type { Cell } from './cell.ts';
import type { Collection } from './collection.ts';

/** Thrown through a derivation that reads a value still being loaded. Code that catches errors must rethrow it. */
export const SUSPENDED = Symbol('suspended');

/** The key of a collection that holds one value. */
export const ONLY = '';

/** A derivation's access to other collections. What it reads decides when it runs again. */
export class Reader {
  readonly sources = new Set<Cell<unknown>>();

  get<T>(collection: Collection<T>, key: string): T | undefined {
    const cell = collection.demand(key);
    this.sources.add(cell);
    if (cell.unknown) throw SUSPENDED;
    return cell.value;
  }

  /** Reads a key that always has a value. */
  require<T>(collection: Collection<T>, key: string = ONLY): T {
    const value = this.get(collection, key);
    if (value === undefined) throw new Error(`${collection.name} has no value for "${key}"`);
    return value;
  }

  /** Waits for all the keys, which then load side by side rather than one after another. */
  getAll<T>(collection: Collection<T>, keys: readonly string[]): (T | undefined)[] {
    for (const key of keys) this.sources.add(collection.demand(key));
    return keys.map((key) => this.get(collection, key));
  }
}
