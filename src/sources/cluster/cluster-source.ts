import type { V1Service } from '@kubernetes/client-node';
import type { ApiError } from '../../kubernetes/api-error.ts';
import type { ApiClient } from '../../kubernetes/client.ts';
import type { ApiObject } from '../../objects/api-resource.ts';
import { isNamespacedKey, splitKey } from '../../objects/keys.ts';
import type { CollectionName, ListedKind } from '../../objects/kinds.ts';
import { ALL_KINDS, KINDS } from '../../objects/kinds.ts';
import type { Objects, TrimmedObject } from '../../objects/objects.ts';
import { inputOf, storeObject, trimFromCluster } from '../../objects/objects.ts';
import type { Service, Unlisted } from '../../objects/types.ts';
import { UserError } from '../../support/errors.ts';
import type { Logger } from '../../support/log.ts';
import type { Source } from '../source.ts';
import { type Sink, watchAll, watchOne } from './full-store.ts';
import { DEFAULT_WATCH_TIMING, REPEAT_WARNING_MS, type WatchContext, type WatchTiming } from './list-watch.ts';
import { OnDemand } from './on-demand.ts';

export interface ClusterSourceOptions {
  client: ApiClient;
  objects: Objects;
  log: Logger;
  /** The one namespace to watch; all of them if absent or empty. */
  namespace?: string;
  /** Of the kinds that are loaded only if asked for, those that are. */
  asked?: readonly CollectionName[];
  timing?: Partial<WatchTiming>;
}

interface Watcher {
  readonly isConnected: boolean;
  start(): Promise<void>;
  stop(): void;
  lookAgain?(): void;
}

/** Fills `Objects` from a cluster. */
export class ClusterSource implements Source {
  readonly #context: WatchContext;
  readonly #objects: Objects;
  readonly #namespace: string | undefined;
  readonly #watchers: Map<string, Watcher>;
  readonly #notInstalled = new Set<string>();
  #started = false;

  constructor({ client, objects, log, namespace, asked = [], timing }: ClusterSourceOptions) {
    this.#context = { client, log, timing: { ...DEFAULT_WATCH_TIMING, ...timing } };
    client.onRetryAfter(warnOfThrottling(log));
    this.#objects = objects;
    this.#namespace = namespace || undefined;
    const kinds = ALL_KINDS.filter(({ loading, collection }) => loading !== 'if asked' || asked.includes(collection));
    this.#watchers = new Map(kinds.map((kind) => [kind.collection, this.#watcherOf(kind)]));
  }

  /** For each collection of `Objects` that is watched, whether its changes are arriving. One without a CRD has none. */
  get connections(): Record<string, boolean> {
    const installed = [...this.#watchers].filter(([name]) => !this.#notInstalled.has(name));
    return Object.fromEntries(installed.map(([name, watcher]) => [name, watcher.isConnected]));
  }

  /** Supplies this Service even if it lies outside the watched namespace. */
  watchService(key: string): void {
    if (this.#started) throw new Error('watchService must be called before start');
    if (!isNamespacedKey(key)) throw new UserError(`"${key}" does not name a Service. Write it as NAMESPACE/NAME.`);
    if (this.#namespace === undefined || splitKey(key)[0] === this.#namespace) return;
    const { services } = this.#objects;
    const sink: Sink<V1Service, Service> = {
      trim: KINDS.services.trim,
      write: (_, service) => services.set(key, service),
    };
    this.#watchers.set(`services/${key}`, watchOne(this.#context, KINDS.services, key, sink));
  }

  async start(): Promise<void> {
    this.#started = true;
    await Promise.all([...this.#watchers.values()].map((watcher) => watcher.start()));
  }

  async stop(): Promise<void> {
    for (const watcher of this.#watchers.values()) watcher.stop();
  }

  #watcherOf(kind: ListedKind): Watcher {
    const objects = this.#objects;
    const namespace = kind.clusterWide ? undefined : this.#namespace;
    if (kind.loading === 'referred to') {
      const { trim, bulkSelector } = kind;
      const [input, unreadable] = [inputOf(objects, kind), objects.unreadable];
      return new OnDemand(this.#context, { resource: kind, namespace, input, unreadable, trim, bulkSelector });
    }
    const sink: Sink<ApiObject, TrimmedObject> = {
      trim: (object) => trimFromCluster(kind, object),
      write: (key, object) => storeObject(objects, kind, key, object),
    };
    if (kind.optional) {
      sink.onUnavailable = (reason) => this.#markUnlisted(kind, reason);
      sink.onLoaded = () => this.#markListed(kind);
    }
    return watchAll(this.#context, { resource: kind, options: { namespace } }, sink);
  }

  #markUnlisted({ collection }: ListedKind, reason: Unlisted | undefined): void {
    this.#objects.unlisted.set(collection, reason);
    if (reason === 'not installed') this.#notInstalled.add(collection);
    else this.#notInstalled.delete(collection);
  }

  #markListed(kind: ListedKind): void {
    this.#markUnlisted(kind, undefined);
    if (!kind.olderVersions) return;
    // CRDs are installed in bundles, and routes must not be served for long without the policies that came with them.
    for (const name of this.#notInstalled) this.#watchers.get(name)?.lookAgain?.();
  }
}

/** Requests wait out a Retry-After by themselves, so nothing else says why changes are late. */
function warnOfThrottling(log: Logger): (refusal: ApiError) => void {
  let lastWarning = Number.NEGATIVE_INFINITY;
  return ({ status, message, retryAfterMs = 0 }) => {
    if (performance.now() - lastWarning < REPEAT_WARNING_MS) return;
    lastWarning = performance.now();
    log.warn(
      `The API server answers ${status} and asks to wait ${retryAfterMs / 1000} s, so changes may be late: ${message}`,
    );
  };
}
