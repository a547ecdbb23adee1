import type { Cell } from './cell.ts';
import type { Slot } from './collection.ts';
import { Collection } from './collection.ts';

/** Supplies an input's keys only while something reads them. */
export interface Loader {
  /** Must lead to a `set` of that key, with `undefined` if there is no such value. Its readers wait until then. */
  want(key: string): void;
  release(key: string): void;
}

/** A collection that is written from outside. Writes take effect together, in the next batch. */
export class Input<T> extends Collection<T> {
  #staged = new Map<string, T | undefined>();
  #batch = new Map<string, T | undefined>();
  readonly #onWrite: () => void;
  readonly #awaited = new Set<string>();
  #loader: Loader | undefined;
  #hasBegun = false;

  constructor(slot: Slot, onWrite: () => void) {
    super(slot);
    this.#onWrite = onWrite;
  }

  /** `undefined` deletes the key. */
  set(key: string, value: T | undefined): void {
    this.#staged.set(key, value);
    this.#onWrite();
  }

  loadOnDemand(loader: Loader): void {
    if (this.#hasBegun)
      throw new Error(`${this.name} gets its loader after the first batch, whose reads it would miss`);
    this.#loader = loader;
  }

  get isLoading(): boolean {
    return this.#awaited.size > 0;
  }

  /** Closes the batch, so that writes made while it settles belong to the next one. */
  seal(): void {
    this.#hasBegun = true;
    this.#batch = this.#staged;
    this.#staged = new Map();
  }

  *settle(): Iterable<void> {
    for (const [key, value] of this.#batch) {
      // An answer may arrive after its key was released.
      if (this.#loader && !this.cells.has(key)) continue;
      this.#awaited.delete(key);
      try {
        this.store(this.cell(key), value);
        this.failures.clear('store', key);
      } catch (error) {
        this.failures.add('store', key, error);
      }
      yield;
    }
    this.#batch.clear();
  }

  override demand(key: string): Cell<T> {
    if (!this.#loader || this.cells.has(key)) return this.cell(key);
    const cell = this.cell(key);
    cell.unknown = true;
    this.#awaited.add(key);
    this.#loader.want(key);
    return cell;
  }

  protected override release(cell: Cell<T>): boolean {
    if (!this.#loader) return super.release(cell);
    this.#awaited.delete(cell.key);
    this.#staged.delete(cell.key);
    this.#loader.release(cell.key);
    return true;
  }
}
