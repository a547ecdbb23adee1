import type { Cell } from './cell.ts';
import type { Slot } from './collection.ts';
import { Collection } from './collection.ts';
import { ONLY, type Reader, RecordingReader, SUSPENDED } from './reader.ts';
import { captureOutcome, type Steps } from './steps.ts';

type Compute<T> = (read: Reader) => T | undefined;

const NOTHING: ReadonlySet<Cell<unknown>> = new Set();

/** A collection whose values come from a pure function. */
export abstract class Computed<T> extends Collection<T> {
  /** How often the function has run. */
  computations = 0;

  /**
   * A run that waits leaves the previous value. So does one that throws, unless `whenFailing` gives another. Either way
   * the cell goes on depending on what its earlier value was made from.
   */
  protected run(cell: Cell<T>, compute: Compute<T>, whenFailing?: Compute<T>, read = new RecordingReader(this)): void {
    this.computations++;
    try {
      this.store(cell, compute(read));
      this.failures.clear('compute', cell.key);
    } catch (error) {
      for (const source of cell.sources) read.sources.add(source);
      if (error !== SUSPENDED) {
        this.failures.add('compute', cell.key, error);
        this.#storeStandIn(cell, () => (whenFailing ? whenFailing(read) : cell.value));
      }
    }
    cell.dependOn(read.sources);
  }

  protected forget(cell: Cell<T>): void {
    cell.dependOn(NOTHING);
    this.failures.clear('compute', cell.key);
  }

  #storeStandIn(cell: Cell<T>, standIn: () => T | undefined): void {
    try {
      this.store(cell, standIn());
    } catch (error) {
      if (error !== SUSPENDED) this.failures.report(cell.key, error);
    }
  }
}

export interface DeriveOptions<S, T> {
  /** The value of a key whose function throws, in place of its previous one. */
  whenFailing?(value: S, read: Reader, key: string): T | undefined;
}

/** A generator may stand for a derivation that takes long, and the batch can then pause wherever it yields. */
export type Derivation<S, T> = (value: S, read: Reader, key: string) => T | undefined | Steps<T | undefined>;

/** One value for each key of a source. */
export class Derived<S, T> extends Computed<T> {
  readonly #source: Collection<S>;
  readonly #compute: Derivation<S, T>;
  readonly #whenFailing: DeriveOptions<S, T>['whenFailing'];

  constructor(slot: Slot, source: Collection<S>, compute: Derivation<S, T>, { whenFailing }: DeriveOptions<S, T>) {
    super(slot);
    this.#source = source;
    this.#compute = compute;
    this.#whenFailing = whenFailing;
  }

  *settle(): Iterable<void> {
    for (const key of this.#source.changed.keys()) this.dirty.add(key);
    for (const key of this.dirty) {
      const cell = this.cell(key);
      const value = this.#source.get(key);
      if (value === undefined) {
        this.forget(cell);
        this.store(cell, undefined);
      } else {
        const whenFailing = this.#whenFailing;
        const read = new RecordingReader(this);
        const outcome = yield* captureOutcome(() => this.#compute(value, read, key));
        this.run(cell, outcome, whenFailing && (() => whenFailing(value, read, key)), read);
      }
      yield;
    }
    this.dirty.clear();
  }

  protected override release(cell: Cell<T>): boolean {
    return this.#source.get(cell.key) === undefined;
  }
}

/** Values for whichever keys are read, kept only while they are. */
export class Memo<T> extends Computed<T> {
  readonly #compute: (key: string, read: Reader) => T | undefined;

  constructor(slot: Slot, compute: (key: string, read: Reader) => T | undefined) {
    super(slot);
    this.#compute = compute;
  }

  *settle(): Iterable<void> {
    for (const key of this.dirty) {
      this.run(this.cell(key), (read) => this.#compute(key, read));
      yield;
    }
    this.dirty.clear();
  }

  override demand(key: string): Cell<T> {
    if (this.cells.has(key)) return this.cell(key);
    const cell = this.cell(key);
    cell.unknown = true;
    this.run(cell, (read) => this.#compute(key, read));
    return cell;
  }

  protected override release(cell: Cell<T>): boolean {
    this.forget(cell);
    return true;
  }
}

/** One value, which is kept whether or not something reads it. A derivation gets it by `read.require(single)`. */
export class Single<T> extends Memo<T> {
  /** Absent until the first batch, and while the function waits for an input. */
  get value(): T | undefined {
    return this.get(ONLY);
  }

  override *settle(): Iterable<void> {
    yield* super.settle();
    this.demand(ONLY);
  }

  protected override release(): boolean {
    return false;
  }
}
