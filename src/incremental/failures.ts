export type ErrorHandler = (error: unknown, collection: string, key: string) => void;

/** The keys of one collection for which some code has thrown, and has not run through since. */
export class Failures {
  readonly #collection: string;
  readonly #onError: ErrorHandler;
  /** The key, under the step that failed for it and the key itself. */
  readonly #standing = new Map<string, string>();

  constructor(collection: string, onError: ErrorHandler) {
    this.#collection = collection;
    this.#onError = onError;
  }

  get keys(): Iterable<string> {
    return this.#standing.values();
  }

  add(step: string, key: string, error: unknown): void {
    this.#standing.set(`${step} ${key}`, key);
    this.report(key, error);
  }

  /** For a step that will not run again for this key, and so could never be seen to recover. */
  report(key: string, error: unknown): void {
    this.#onError(error, this.#collection, key);
  }

  clear(step: string, key: string): void {
    if (this.#standing.size > 0) this.#standing.delete(`${step} ${key}`);
  }
}

export const rethrow: ErrorHandler = (error) => {
  throw error;
};
