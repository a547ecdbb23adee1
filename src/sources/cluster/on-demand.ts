import type { Input, Loader } from '../../incremental/input.ts';
import { explainFailure, hasStatus } from '../../kubernetes/api-error.ts';
import { type ApiObject, type ApiResource, keyOf, versionOf } from '../../objects/api-resource.ts';
import { isNamespacedKey, splitKey } from '../../objects/keys.ts';
import type { Objects } from '../../objects/objects.ts';
import { backoffMs } from '../../support/backoff.ts';
import { WorkQueue } from '../../support/work-queue.ts';
import { BulkLoad } from './bulk-load.ts';
import { FirstAnswers } from './first-answers.ts';
import { watchOne } from './full-store.ts';
import { ListWatch, latestVersion, type Store, type WatchContext, type WatchScope } from './list-watch.ts';

export interface OnDemandKind<R extends ApiObject, T> {
  resource: ApiResource<R>;
  /** The namespace that is watched as a whole; all of them if absent. */
  namespace: string | undefined;
  input: Input<T>;
  unreadable: Objects['unreadable'];
  trim(object: R): T;
  /** A field selector for small objects that are wanted in their thousands, and so are worth listing. */
  bulkSelector?: string;
}

interface Wanted {
  /** The version that the input holds: `MISSING` for no object, undefined before the first answer. */
  version: string | undefined;
  /** How many fetches in a row have got 403. */
  refusals: number;
}

const MISSING = '';
const PARALLEL_FETCHES = 16;
const MAX_RETRY_MS = 3000;
const FIRST_FORBIDDEN_RETRY_MS = 1000;
/** Up to this many objects are checked by fetching each, and more by listing the metadata of all. */
const MAX_SINGLE_CHECKS = 100;

/**
 * Supplies only those objects of a kind that the graph reads. It watches the metadata of all, and fetches these by
 * name.
 */
export class OnDemand<R extends ApiObject, T> implements Loader, Store<R> {
  readonly #context: WatchContext;
  readonly #kind: OnDemandKind<R, T>;
  readonly #scope: WatchScope<R>;
  readonly #metadata: ListWatch<R>;
  readonly #wanted = new Map<string, Wanted>();
  /** Wanted objects outside the watched namespace, each with a watch of its own. */
  readonly #outsiders = new Map<string, ListWatch<R>>();
  readonly #answers: FirstAnswers<T>;
  readonly #fetches: WorkQueue;
  readonly #bulk: BulkLoad<R> | undefined;
  /** A fetch must follow the start of the watch, or a change between the two would be missed. */
  #mayFetch = false;

  constructor(context: WatchContext, kind: OnDemandKind<R, T>) {
    this.#context = context;
    this.#kind = kind;
    this.#scope = { resource: kind.resource, options: { namespace: kind.namespace, metadataOnly: true } };
    this.#metadata = new ListWatch(context, this.#scope, this);
    this.#answers = new FirstAnswers(context, kind.resource.kind, kind.input, kind.unreadable);
    this.#fetches = new WorkQueue({
      concurrency: PARALLEL_FETCHES,
      maxRetryMs: MAX_RETRY_MS,
      work: (key) => this.#fetch(key),
      onError: (error, key, failures) => this.#report(error, key, failures),
    });
    if (kind.bulkSelector) {
      const scope = { ...this.#scope, options: { namespace: kind.namespace, fieldSelector: kind.bulkSelector } };
      this.#bulk = new BulkLoad(context, scope, (key, object) => this.#storeListed(key, object));
    }
    kind.input.loadOnDemand(this);
  }

  get isConnected(): boolean {
    return this.#metadata.isConnected;
  }

  start(): Promise<void> {
    return this.#metadata.start();
  }

  stop(): void {
    this.#mayFetch = false;
    this.#metadata.stop();
    this.#bulk?.cancel();
    for (const key of [...this.#wanted.keys(), ...this.#outsiders.keys()]) this.release(key);
    this.#fetches.clear();
  }

  want(key: string): void {
    const { resource, namespace, input, trim } = this.#kind;
    if (!isNamespacedKey(key)) {
      input.set(key, undefined);
    } else if (namespace !== undefined && splitKey(key)[0] !== namespace) {
      const write = (_: string, value: T | undefined): void => this.#answers.answer(key, value);
      const watch = watchOne(this.#context, resource, key, { trim, write });
      this.#answers.expect(key);
      if (this.#mayFetch) this.#answers.asked(key);
      this.#outsiders.set(key, watch);
      void watch.start();
    } else {
      this.#wanted.set(key, { version: undefined, refusals: 0 });
      this.#answers.expect(key);
      this.#bulk?.include(key);
      if (this.#mayFetch) this.#fetches.add(key);
    }
  }

  release(key: string): void {
    this.#outsiders.get(key)?.stop();
    this.#outsiders.delete(key);
    this.#wanted.delete(key);
    this.#answers.forget(key);
    this.#bulk?.exclude(key);
    this.#fetches.drop(key);
  }

  async load(signal: AbortSignal): Promise<string> {
    const version = await latestVersion(this.#context.client, this.#scope, signal);
    // A bulk list that began before the watch broke may lack changes that no event will report.
    this.#bulk?.cancel();
    await this.#checkWanted(signal);
    this.#mayFetch = true;
    for (const key of this.#outsiders.keys()) this.#answers.asked(key);
    return version;
  }

  /** An event only prompts a fetch, and a key's fetches run one after another, so no answer overtakes a newer one. */
  apply(object: R, deleted: boolean): void {
    const key = keyOf(object);
    const wanted = this.#wanted.get(key);
    if (!wanted || (!deleted && wanted.version === versionOf(object))) return;
    this.#bulk?.exclude(key);
    this.#fetches.add(key);
  }

  /** What differs is fetched here and now, so the watch need not stop. */
  async hasDrifted(signal: AbortSignal): Promise<boolean> {
    await this.#checkWanted(signal);
    return false;
  }

  async #checkWanted(signal: AbortSignal): Promise<void> {
    const listed = new Map<string, string>();
    const byList = this.#mayFetch && this.#wanted.size > MAX_SINGLE_CHECKS;
    if (byList) {
      for await (const page of this.#context.client.list(this.#kind.resource, { ...this.#scope.options, signal })) {
        for (const object of page.items) {
          if (this.#wanted.has(keyOf(object))) listed.set(keyOf(object), versionOf(object));
        }
      }
    }
    for (const [key, { version }] of this.#wanted) {
      if (!byList || version !== (listed.get(key) ?? MISSING)) this.#fetches.addToBacklog(key);
    }
  }

  async #fetch(key: string): Promise<void> {
    const wanted = this.#wanted.get(key);
    if (!wanted) return;
    this.#bulk?.exclude(key);
    this.#answers.asked(key);
    await this.#bulk?.startIfWorthwhile();
    try {
      const object = await this.#context.client.get(this.#kind.resource, key);
      // The key may have been released meanwhile, and even be wanted anew.
      if (this.#wanted.get(key) === wanted) this.#store(key, wanted, object);
      wanted.refusals = 0;
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
      if (this.#wanted.get(key) === wanted) this.#refused(key, wanted, error);
    }
  }

  #storeListed(key: string, object: R): void {
    const wanted = this.#wanted.get(key);
    if (wanted) this.#store(key, wanted, object);
    this.#fetches.drop(key);
  }

  #store(key: string, wanted: Wanted, object: R | undefined): void {
    const version = object ? versionOf(object) : MISSING;
    if (version === wanted.version) return;
    this.#answers.answer(key, object && this.#kind.trim(object));
    wanted.version = version;
  }

  #refused(key: string, wanted: Wanted, error: unknown): void {
    const { timing } = this.#context;
    this.#report(error, key, ++wanted.refusals);
    // A value already held is kept: an API server that is starting answers 403 until it has read its RBAC rules.
    this.#answers.giveUp(key);
    this.#fetches.addAfter(key, backoffMs(wanted.refusals, FIRST_FORBIDDEN_RETRY_MS, timing.forbiddenRetryMs));
  }

  #report(error: unknown, key: string, failures: number): void {
    const text = `Cannot read ${this.#kind.resource.kind} ${key}: ${explainFailure(error)}`;
    this.#context.log[failures === 1 ? 'warn' : 'debug'](text);
  }
}
