import { type ApiObject, type ApiResource, keyOf, versionOf } from '../../objects/api-resource.ts';
import { splitKey } from '../../objects/keys.ts';
import type { Unlisted } from '../../objects/types.ts';
import { ListWatch, type Store, type WatchContext, type WatchScope } from './list-watch.ts';

/** Where a kind's objects go. */
export interface Sink<R, T> {
  trim(object: R): T | undefined;
  write(key: string, value: T | undefined): void;
  /** Called after each complete list. */
  onLoaded?(isEmpty: boolean): void;
  /** If present, Portico can start although it may not list these objects, or the cluster lacks their kind. */
  onUnavailable?(reason: Unlisted): void;
}

export function watchAll<R extends ApiObject, T>(
  context: WatchContext,
  scope: WatchScope<R>,
  sink: Sink<R, T>,
): ListWatch<R> {
  return new ListWatch(context, scope, new FullStore(context, scope, sink));
}

/** Watches one object, which counts as missing while it may not be read. */
export function watchOne<R extends ApiObject, T>(
  context: WatchContext,
  resource: ApiResource<R>,
  key: string,
  sink: Pick<Sink<R, T>, 'trim' | 'write'>,
): ListWatch<R> {
  const [namespace, name] = splitKey(key);
  const scope = { resource, options: { namespace, fieldSelector: `metadata.name=${name}` } };
  return watchAll(context, scope, {
    ...sink,
    onLoaded: (isEmpty) => {
      if (isEmpty) sink.write(key, undefined);
    },
    onUnavailable: () => sink.write(key, undefined),
  });
}

/** Passes every object of a scope to a sink, and itself keeps only their versions. */
class FullStore<R extends ApiObject, T> implements Store<R> {
  readonly onUnavailable: Store<R>['onUnavailable'];
  readonly #context: WatchContext;
  readonly #scope: WatchScope<R>;
  readonly #sink: Sink<R, T>;
  /** An object that is deleted and made again has a new version too, so its uid need not be kept. */
  #versions = new Map<string, string>();
  /** The `apiVersion` of the last list. At another one the same objects may read differently. */
  #listedAt: string | undefined;
  #changedDuringAudit: Set<string> | undefined;

  constructor(context: WatchContext, scope: WatchScope<R>, sink: Sink<R, T>) {
    this.#context = context;
    this.#scope = scope;
    this.#sink = sink;
    this.onUnavailable = sink.onUnavailable;
  }

  /** Writes only what differs, and all of it at once after the last page, so that no half-listed state is seen. */
  async load(signal: AbortSignal): Promise<string> {
    const { client, timing } = this.#context;
    const versions = new Map<string, string>();
    const changes = new Map<string, T | undefined>();
    const { apiVersion } = this.#scope.resource;
    let listVersion = '';
    const options = { ...this.#scope.options, pageSize: timing.pageSize, signal };
    for await (const page of client.list(this.#scope.resource, options)) {
      listVersion = page.version;
      for (const object of page.items) {
        const key = keyOf(object);
        versions.set(key, versionOf(object));
        if (apiVersion === this.#listedAt && this.#versions.get(key) === versionOf(object)) continue;
        this.#isolate(key, versions, () => changes.set(key, this.#sink.trim(object)));
      }
    }
    signal.throwIfAborted();
    for (const key of this.#versions.keys()) {
      if (!versions.has(key)) changes.set(key, undefined);
    }
    this.#versions = versions;
    this.#listedAt = apiVersion;
    for (const [key, value] of changes) this.#isolate(key, versions, () => this.#sink.write(key, value));
    this.#sink.onLoaded?.(versions.size === 0);
    return listVersion;
  }

  apply(object: R, deleted: boolean): void {
    const key = keyOf(object);
    this.#changedDuringAudit?.add(key);
    // The version is recorded last: if the sink throws, the next audit finds the difference.
    this.#sink.write(key, deleted ? undefined : this.#sink.trim(object));
    if (deleted) this.#versions.delete(key);
    else this.#versions.set(key, versionOf(object));
  }

  clear(): void {
    for (const key of this.#versions.keys()) this.#sink.write(key, undefined);
    this.#versions.clear();
  }

  async hasDrifted(signal: AbortSignal): Promise<boolean> {
    const changed = new Set<string>();
    const unlisted = new Set(this.#versions.keys());
    const options = { ...this.#scope.options, metadataOnly: true, signal };
    this.#changedDuringAudit = changed;
    try {
      for await (const page of this.#context.client.list(this.#scope.resource, options)) {
        for (const object of page.items) {
          const key = keyOf(object);
          if (this.#versions.get(key) !== versionOf(object) && !changed.has(key)) return true;
          unlisted.delete(key);
        }
      }
      return [...unlisted].some((key) => !changed.has(key));
    } finally {
      this.#changedDuringAudit = undefined;
    }
  }

  /** One object that cannot be handled must not hold back the others. The next audit tries it again. */
  #isolate(key: string, versions: Map<string, string>, handle: () => void): void {
    try {
      handle();
    } catch (error) {
      versions.set(key, '');
      this.#context.log.error({ err: error }, `Skipped ${this.#scope.resource.kind} ${key}`);
    }
  }
}
