import { assertPlainData, equal } from '../support/equal.ts';
import { Cell, type CellOwner } from './cell.ts';
import { type ErrorHandler, Failures } from './failures.ts';

export type ChangeListener<T> = (key: string, value: T | undefined, previous: T | undefined) => void;

/** A collection's place in its graph. */
export interface Slot {
  name: string;
  /** Collections settle in this order, so one may read only those of a lower rank. */
  rank: number;
  onError: ErrorHandler;
}

/** Values by key. An absent key reads as `undefined`, and such a read is recorded like any other. */
export abstract class Collection<T> implements CellOwner {
  readonly name: string;
  readonly rank: number;
  /** The keys that the current batch has changed, each with the value that it had before. */
  readonly changed = new Map<string, T | undefined>();
  readonly failures: Failures;
  protected readonly cells = new Map<string, Cell<T>>();
  protected readonly dirty = new Set<string>();
  readonly #abandoned = new Set<string>();
  readonly #listeners: ChangeListener<never>[] = [];
  #hasCheckedValue = false;

  constructor({ name, rank, onError }: Slot) {
    this.name = name;
    this.rank = rank;
    this.failures = new Failures(name, onError);
  }

  /** The settled value, for use outside derivations. Inside one, use its `Reader`. */
  get(key: string): T | undefined {
    return this.cells.get(key)?.value;
  }

  *entries(): Generator<[string, T]> {
    for (const [key, cell] of this.cells) {
      if (cell.value !== undefined) yield [key, cell.value];
    }
  }

  *values(): Generator<T> {
    for (const [, value] of this.entries()) yield value;
  }

  /** The number of keys held, whether for their value or for a reader. */
  get footprint(): number {
    return this.cells.size;
  }

  /** The cells whose derivations have read this key, directly or through others. */
  dependents(key: string): Iterable<Cell<unknown>> {
    return this.cells.get(key)?.dependents() ?? [];
  }

  /** Calls `listener` for each changed key, once the whole batch has settled. */
  onChange(listener: ChangeListener<T>): void {
    this.#listeners.push(listener);
  }

  /** Brings the collection up to date with earlier ones, yielding wherever the work may be paused. */
  abstract settle(): Iterable<void>;

  cell(key: string): Cell<T> {
    let cell = this.cells.get(key);
    if (!cell) {
      cell = new Cell(this, key);
      this.cells.set(key, cell);
    }
    return cell;
  }

  /** The cell that a derivation is about to read. Collections that work on demand start their work here. */
  demand(key: string): Cell<T> {
    return this.cell(key);
  }

  invalidate(key: string): void {
    this.dirty.add(key);
  }

  abandon(key: string): void {
    this.#abandoned.add(key);
  }

  /** Forgets the cells that nothing needs any longer. */
  sweep(): void {
    for (const key of this.#abandoned) {
      const cell = this.cells.get(key);
      try {
        if (cell && !cell.isRead && this.release(cell)) this.cells.delete(key);
      } catch (error) {
        this.failures.report(key, error);
      }
    }
    this.#abandoned.clear();
  }

  announce(): void {
    for (const key of this.changed.keys()) this.failures.clear('announce', key);
    for (const listener of this.#listeners as ChangeListener<T>[]) {
      for (const [key, previous] of this.changed) {
        const value = this.get(key);
        try {
          listener(key, value, previous);
        } catch (error) {
          if (value === undefined) this.failures.report(key, error);
          else this.failures.add('announce', key, error);
        }
      }
    }
    this.changed.clear();
  }

  /** Decides whether a cell without readers can go, and lets go of what it holds if so. */
  protected release(cell: Cell<T>): boolean {
    return cell.value === undefined;
  }

  protected store(cell: Cell<T>, value: T | undefined): void {
    if (value === undefined) this.abandon(cell.key);
    else this.#checkFirst(value);
    const same = equal(cell.value, value);
    if (same && !cell.unknown) return;
    cell.unknown = false;
    cell.invalidateReaders();
    if (same) return;
    if (!this.changed.has(cell.key)) this.changed.set(cell.key, cell.value);
    cell.value = value;
  }

  /** Checking every value would slow a cold start. A wrong type shows in the first, or else when `equal` meets it. */
  #checkFirst(value: T): void {
    if (this.#hasCheckedValue) return;
    assertPlainData(value);
    this.#hasCheckedValue = true;
  }
}
