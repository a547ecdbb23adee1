import type { Cell } from './cell.ts';
import { Collection } from './collection.ts';
import { Reader, SUSPENDED } from './reader.ts';
import { outcomeOf, type Steps } from './steps.ts';

export type ErrorHandler = (error: unknown, collection: string, key: string) => void;

const NOTHING: ReadonlySet<Cell<unknown>> = new Set();

/** A collection whose values come from a pure function. */
export abstract class Computed<T> extends Collection<T> {
  /** How often the function has run. */
  computations = 0;
  readonly #onError: ErrorHandler;

  constructor(name: string, onError: ErrorHandler) {
    super(name);
    this.#onError = onError;
  }

  /** A run that waits or fails leaves the previous value, and keeps what that value was made from. */
  protected run(
    cell: Cell<T>,
    compute: (read: Reader) => T | undefined,
    whenFailing?: (key: string) => T,
    read = new Reader(),
  ): void {
    this.computations++;
    try {
      this.store(cell, compute(read));
    } catch (error) {
      for (const source of cell.sources) read.sources.add(source);
      if (error !== SUSPENDED) {
        this.store(cell, whenFailing ? whenFailing(cell.key) : cell.value);
        this.#onError(error, this.name, cell.key);
      }
    }
    cell.dependOn(read.sources);
  }

  protected forget(cell: Cell<T>): void {
    cell.dependOn(NOTHING);
  }
}

export interface DeriveOptions<T> {
  /** Values for keys that the source never has. */
  fixed?: Readonly<Record<string, T>>;
  /** The value of a key whose function throws, in place of its previous one. */
  whenFailing?(key: string): T;
}

/** A generator may stand for a derivation that takes long, and the batch can then pause wherever it yields. */
export type Derivation<S, T> = (value: S, read: Reader, key: string) => T | undefined | Steps<T | undefined>;

/** One value for each key of a source. */
export class Derived<S, T> extends Computed<T> {
  readonly #source: Collection<S>;
  readonly #compute: Derivation<S, T>;
  readonly #fixed: Readonly<Record<string, T>>;
  readonly #whenFailing: DeriveOptions<T>['whenFailing'];

  constructor(
    name: string,
    source: Collection<S>,
    compute: Derivation<S, T>,
    { fixed = {}, whenFailing }: DeriveOptions<T>,
    onError: ErrorHandler,
  ) {
    super(name, onError);
    this.#source = source;
    this.#compute = compute;
    this.#fixed = fixed;
    this.#whenFailing = whenFailing;
  }

  *settle(): Iterable<void> {
    for (const [key, value] of Object.entries(this.#fixed)) this.store(this.cell(key), value);
    for (const key of this.#source.changed.keys()) this.dirty.add(key);
    for (const key of this.dirty) {
      const cell = this.cell(key);
      const value = this.#source.get(key);
      if (value === undefined) {
        this.forget(cell);
        this.store(cell, undefined);
      } else {
        const read = new Reader();
        const outcome = yield* outcomeOf(() => this.#compute(value, read, key));
        this.run(cell, outcome, this.#whenFailing, read);
      }
      yield;
    }
    this.dirty.clear();
  }

  protected override release(cell: Cell<T>): boolean {
    return this.#source.get(cell.key) === undefined && !Object.hasOwn(this.#fixed, cell.key);
  }
}

/** Values for whichever keys are read, kept only while they are, and for any pinned keys. */
export class Memo<T> extends Computed<T> {
  readonly #compute: (key: string, read: Reader) => T | undefined;
  readonly #pinned: readonly string[];

  constructor(
    name: string,
    compute: (key: string, read: Reader) => T | undefined,
    pinned: readonly string[],
    onError: ErrorHandler,
  ) {
    super(name, onError);
    this.#compute = compute;
    this.#pinned = pinned;
  }

  *settle(): Iterable<void> {
    for (const key of this.dirty) {
      this.run(this.cell(key), (read) => this.#compute(key, read));
      yield;
    }
    this.dirty.clear();
    for (const key of this.#pinned) this.demand(key);
  }

  override demand(key: string): Cell<T> {
    if (this.cells.has(key)) return this.cell(key);
    const cell = this.cell(key);
    cell.unknown = true;
    this.run(cell, (read) => this.#compute(key, read));
    return cell;
  }

  protected override release(cell: Cell<T>): boolean {
    if (this.#pinned.includes(cell.key)) return false;
    this.forget(cell);
    return true;
  }
}
