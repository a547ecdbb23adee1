import { setTimeout as sleep } from 'node:timers/promises';
import { explainFailure } from '../../kubernetes/api-error.ts';
import { type ApiObject, keyOf } from '../../objects/api-resource.ts';
import type { WatchContext, WatchScope } from './list-watch.ts';

/** With fewer keys waiting than this, single fetches finish sooner than another page. */
const WORTH_A_PAGE = 100;
const MAX_HEAD_START_MS = 1000;

/**
 * Answers a crowd of waiting keys from a list, which costs far less for each object than fetching it. After its first
 * page single fetches go on beside it, so a list that holds mostly other objects ends when they have caught up.
 */
export class BulkLoad<R extends ApiObject> {
  readonly #context: WatchContext;
  readonly #scope: WatchScope<R>;
  readonly #onObject: (key: string, object: R) => void;
  #waiting = new Set<string>();
  #headStart: Promise<unknown> | undefined;
  /** The keys that the running list may answer: they were waiting before its snapshot, and nothing has touched them. */
  #listing: { keys: Set<string>; stopping: AbortController } | undefined;

  constructor(context: WatchContext, scope: WatchScope<R>, onObject: (key: string, object: R) => void) {
    this.#context = context;
    this.#scope = scope;
    this.#onObject = onObject;
  }

  include(key: string): void {
    this.#waiting.add(key);
  }

  /** Keeps a list from answering a key that has changed, is being fetched or is no longer wanted. */
  exclude(key: string): void {
    this.#waiting.delete(key);
    this.#listing?.keys.delete(key);
  }

  /** Resolves when single fetches may go on. Beside the first page, they would only repeat it and slow it down. */
  async startIfWorthwhile(): Promise<void> {
    if (!this.#listing && this.#waiting.size >= WORTH_A_PAGE) {
      const firstPage = new Promise<void>((onPage) => void this.#list(onPage));
      this.#headStart = Promise.race([firstPage, sleep(MAX_HEAD_START_MS)]);
    }
    await this.#headStart;
  }

  cancel(): void {
    this.#listing?.keys.clear();
    this.#listing?.stopping.abort();
  }

  async #list(onPage: () => void): Promise<void> {
    const [keys, stopping] = [this.#waiting, new AbortController()];
    this.#listing = { keys, stopping };
    this.#waiting = new Set();
    try {
      const { resource, options } = this.#scope;
      for await (const page of this.#context.client.list(resource, { ...options, signal: stopping.signal })) {
        for (const object of page.items) {
          if (keys.delete(keyOf(object))) this.#onObject(keyOf(object), object);
        }
        onPage();
        if (keys.size < WORTH_A_PAGE) break;
      }
    } catch (error) {
      this.#context.log.debug(`Fetching ${this.#scope.resource.plural} one by one: ${explainFailure(error)}`);
    }
    this.#listing = undefined;
    onPage();
  }
}
