export interface CellOwner {
  /** Something that the cell read has changed. */
  invalidate(key: string): void;
  /** The cell has lost its last reader. */
  abandon(key: string): void;
}

const NO_SOURCES: readonly Cell<unknown>[] = [];

/** One key of a collection: its value, the cells it read, and the cells that read it. */
export class Cell<T> {
  readonly owner: CellOwner;
  readonly key: string;
  value: T | undefined = undefined;
  /** True until the first value is known. Reading such a cell suspends the reader. */
  unknown = false;
  #sources = NO_SOURCES;
  // Most cells have one reader, and a Set would triple their size.
  #readers: Cell<unknown> | Set<Cell<unknown>> | undefined;

  constructor(owner: CellOwner, key: string) {
    this.owner = owner;
    this.key = key;
  }

  get isRead(): boolean {
    return this.#readers !== undefined;
  }

  get sources(): readonly Cell<unknown>[] {
    return this.#sources;
  }

  dependOn(sources: ReadonlySet<Cell<unknown>>): void {
    for (const source of sources) source.#addReader(this);
    for (const source of this.#sources) {
      if (!sources.has(source)) source.#removeReader(this);
    }
    this.#sources = sources.size === 0 ? NO_SOURCES : [...sources];
  }

  /** The cells that read this one, directly or through others. */
  dependents(): Set<Cell<unknown>> {
    const found = new Set<Cell<unknown>>([this]);
    for (const cell of found) {
      const readers = cell.#readers instanceof Cell ? [cell.#readers] : cell.#readers;
      for (const reader of readers ?? []) found.add(reader);
    }
    found.delete(this);
    return found;
  }

  invalidateReaders(): void {
    if (this.#readers instanceof Set) {
      for (const reader of this.#readers) reader.owner.invalidate(reader.key);
    } else {
      this.#readers?.owner.invalidate(this.#readers.key);
    }
  }

  #addReader(reader: Cell<unknown>): void {
    if (this.#readers instanceof Set) this.#readers.add(reader);
    else if (this.#readers === undefined) this.#readers = reader;
    else if (this.#readers !== reader) this.#readers = new Set([this.#readers, reader]);
  }

  #removeReader(reader: Cell<unknown>): void {
    if (this.#readers instanceof Set) {
      this.#readers.delete(reader);
      if (this.#readers.size > 0) return;
    }
    this.#readers = undefined;
    this.owner.abandon(this.key);
  }
}
