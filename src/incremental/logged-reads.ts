import type { Collection } from './collection.ts';
import { Reader } from './reader.ts';

/** What a part of a derivation has read, so that a later run can tell whether that part would give the same. */
export type LoggedReads = readonly [collection: Collection<unknown>, key: string, value: unknown][];

export class LoggingReader extends Reader {
  readonly reads: LoggedReads[number][] = [];
  readonly #reader: Reader;

  constructor(reader: Reader) {
    super();
    this.#reader = reader;
  }

  get<T>(collection: Collection<T>, key: string): T | undefined {
    return this.getAll(collection, [key])[0];
  }

  override getAll<T>(collection: Collection<T>, keys: readonly string[]): (T | undefined)[] {
    const values = this.#reader.getAll(collection, keys);
    for (const [at, key] of keys.entries()) this.reads.push([collection, key, values[at]]);
    return values;
  }
}

/** It reads them again, so the derivation goes on depending on them. */
export function areUnchanged(reads: LoggedReads, read: Reader): boolean {
  return reads.every(([collection, key, value]) => read.get(collection, key) === value);
}
