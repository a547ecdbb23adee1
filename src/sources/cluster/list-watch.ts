import { ApiError, explainFailure, hasStatus } from '../../kubernetes/api-error.ts';
import type { ApiClient, ListOptions } from '../../kubernetes/client.ts';
import { type ApiObject, type ApiResource, keyOf, versionOf } from '../../objects/api-resource.ts';
import type { Unlisted } from '../../objects/types.ts';
import { backoffMs, jitter, pause } from '../../support/backoff.ts';
import type { Logger } from '../../support/log.ts';
import { NotInstalled, newestServed } from './served-version.ts';

export interface WatchTiming {
  /** The length of one watch request. */
  watchSeconds: number;
  /** A watch that is silent for this long is opened anew. The API server sends most a bookmark every minute. */
  quietSeconds: number;
  /** How often what is held is compared with a fresh list. */
  auditMs: number;
  /** The longest wait before a forbidden read that Portico can do without is tried again. */
  forbiddenRetryMs: number;
  /** The longest wait before a missing CRD is looked for again. */
  notInstalledRetryMs: number;
  /** How long a Secret or ConfigMap may take to arrive before what does not use it goes on without it. */
  unreadableMs: number;
  pageSize?: number;
}

export const DEFAULT_WATCH_TIMING: WatchTiming = {
  watchSeconds: 600,
  quietSeconds: 70,
  auditMs: 600_000,
  forbiddenRetryMs: 60_000,
  notInstalledRetryMs: 30_000,
  unreadableMs: 5000,
};

/** What all of a source's list-watches share. */
export interface WatchContext {
  client: ApiClient;
  log: Logger;
  timing: WatchTiming;
}

/** Objects of one kind, as the API server is asked for them. */
export interface WatchScope<R extends ApiObject> {
  /** For a kind that comes with a CRD, the list-watch replaces this by the kind at the version that is served. */
  resource: ApiResource<R>;
  options: ListOptions;
}

/** The local state that a list-watch keeps current. */
export interface Store<R extends ApiObject> {
  /** Catches up with the server, and returns the version from which to watch. */
  load(signal: AbortSignal): Promise<string>;
  apply(object: R, deleted: boolean): void;
  /** Compares with the server while the watch goes on. True if a `load` is needed. */
  hasDrifted(signal: AbortSignal): Promise<boolean>;
  /** If present, a 403 or 404 before the first load is reported here and does not hold up the start. */
  onUnavailable?: (reason: Unlisted) => void;
  /** Drops all objects, because their CRD is gone. */
  clear?(): void;
}

const FIRST_RETRY_MS = 100;
const MAX_RETRY_MS = 2000;
/** A watch that ends sooner than this counts as a failure for the backoff. */
const HEALTHY_WATCH_MS = 500;
export const REPEAT_WARNING_MS = 60_000;

export async function latestVersion(
  client: ApiClient,
  scope: WatchScope<ApiObject>,
  signal: AbortSignal,
): Promise<string> {
  const pages = client.list(scope.resource, { ...scope.options, metadataOnly: true, pageSize: 1, signal });
  const first = await pages.next();
  return first.value.version;
}

/** Lists, then watches, and recovers from every failure for as long as it runs. */
export class ListWatch<R extends ApiObject> {
  /** Whether changes are arriving. */
  isConnected = false;
  readonly #context: WatchContext;
  readonly #scope: WatchScope<R>;
  /** The scope's resource at its newest version. */
  readonly #newest: ApiResource<R>;
  readonly #store: Store<R>;
  readonly #stopping = new AbortController();
  /** Aborts the current list, watch or wait, so that the loop begins another. */
  #round = new AbortController();
  /** The resourceVersion to watch from. Undefined while a load is needed. */
  #version: string | undefined;
  #loaded = false;
  #unlisted: Unlisted | undefined;
  #failures = 0;
  #warning: { text: string; at: number } | undefined;

  constructor(context: WatchContext, scope: WatchScope<R>, store: Store<R>) {
    this.#context = context;
    this.#scope = scope;
    this.#newest = scope.resource;
    this.#store = store;
  }

  /** Resolves after the first load. It stays pending if stopped before, since nothing may act on half the objects. */
  start(): Promise<void> {
    void this.#auditForever();
    return new Promise((ready) => void this.#watchForever(ready));
  }

  stop(): void {
    this.isConnected = false;
    this.#stopping.abort();
    this.#round.abort();
  }

  /** If the kind's CRD was missing, looks for it at once, and then often for a while. */
  lookAgain(): void {
    if (this.#unlisted !== 'not installed') return;
    this.#failures = 0;
    this.#round.abort();
  }

  async #watchForever(ready: () => void): Promise<void> {
    const { signal: stopped } = this.#stopping;
    while (!stopped.aborted) {
      this.#round = new AbortController();
      const { signal } = this.#round;
      let maxRetryMs = MAX_RETRY_MS;
      try {
        await this.#chooseApiVersion(signal);
        if (this.#failures > 0 && (await this.#isAheadOfServer(signal))) this.#version = undefined;
        this.#version ??= await this.#store.load(signal);
        this.#loaded = true;
        this.#unlisted = undefined;
        ready();
        await this.#watch(this.#version, signal);
      } catch (error) {
        if (signal.aborted) continue;
        this.#recordFailure(error);
        if (error instanceof NotInstalled) this.#forgetObjects();
        if (error instanceof ApiError && error.retryAfterMs) await pause(error.retryAfterMs, stopped);
        if (this.#tolerates(error)) {
          const { forbiddenRetryMs, notInstalledRetryMs } = this.#context.timing;
          const isForbidden = hasStatus(error, 403);
          maxRetryMs = isForbidden ? forbiddenRetryMs : notInstalledRetryMs;
          this.#recordUnlisted(isForbidden ? 'forbidden' : 'not installed');
          ready();
        }
      }
      if (this.#failures > 0) await pause(backoffMs(this.#failures, FIRST_RETRY_MS, maxRetryMs), signal);
    }
  }

  /** A change to a CRD ends its watches, so a newer version is looked for before each watch of an older one. */
  async #chooseApiVersion(signal: AbortSignal): Promise<void> {
    const { client, log } = this.#context;
    const { resource: inUse, options } = this.#scope;
    const isSettled = this.#version !== undefined && inUse.apiVersion === this.#newest.apiVersion;
    if (!this.#newest.olderVersions || isSettled) return;
    const served = await newestServed(this.#newest, {
      probe: (resource) => latestVersion(client, { resource, options }, signal),
      wasServed: this.#loaded,
    });
    if (served.apiVersion === inUse.apiVersion) return;
    this.#scope.resource = served;
    this.#version = undefined;
    log.info(`Reading ${this.#subject} at ${served.apiVersion}, the newest version that the cluster serves`);
  }

  #forgetObjects(): void {
    this.#store.clear?.();
    this.#version = undefined;
    this.#loaded = false;
  }

  #recordUnlisted(reason: Unlisted): void {
    // The 403 of an API server that is starting soon passes, so it must not inherit the long wait for a CRD.
    if (reason !== this.#unlisted) this.#failures = 1;
    this.#unlisted = reason;
    this.#store.onUnavailable?.(reason);
  }

  async #watch(version: string, signal: AbortSignal): Promise<void> {
    const { client, timing } = this.#context;
    let opened = Number.POSITIVE_INFINITY;
    try {
      await client.watch(this.#scope.resource, {
        ...this.#scope.options,
        version,
        seconds: Math.ceil(jitter(timing.watchSeconds)),
        quietSeconds: timing.quietSeconds,
        signal,
        onOpen: () => {
          opened = performance.now();
          this.#recordConnection();
        },
        onEvent: (type, object) => {
          if (signal.aborted) return;
          if (type !== 'BOOKMARK') this.#apply(object, type === 'DELETED');
          this.#version = versionOf(object);
        },
      });
      this.#failures++;
    } finally {
      if (performance.now() - opened > HEALTHY_WATCH_MS) this.#failures = 0;
    }
  }

  #apply(object: R, deleted: boolean): void {
    try {
      this.#store.apply(object, deleted);
    } catch (error) {
      this.#context.log.error({ err: error }, `Skipped a change to ${this.#scope.resource.kind} ${keyOf(object)}`);
    }
  }

  /** After etcd is restored, a watch from a version that the server has not reached is accepted and stays silent. */
  async #isAheadOfServer(signal: AbortSignal): Promise<boolean> {
    const held = this.#version;
    return held !== undefined && Number(await latestVersion(this.#context.client, this.#scope, signal)) < Number(held);
  }

  async #auditForever(): Promise<void> {
    const { signal } = this.#stopping;
    while (!signal.aborted) {
      await pause(jitter(this.#context.timing.auditMs), signal);
      if (!this.isConnected || this.#version === undefined) continue;
      try {
        if (!(await this.#isAheadOfServer(signal)) && !(await this.#store.hasDrifted(signal))) continue;
        this.#version = undefined;
        this.#round.abort();
      } catch (error) {
        this.#context.log.debug(this.#describe(error));
      }
    }
  }

  /** Once loaded, what is held is kept: an API server that is starting answers 403 until it has read its RBAC rules. */
  #tolerates(error: unknown): boolean {
    const isUnavailable = error instanceof NotInstalled || hasStatus(error, 403, 404);
    return !this.#loaded && isUnavailable && this.#store.onUnavailable !== undefined;
  }

  #recordConnection(): void {
    this.isConnected = true;
    if (this.#warning) this.#context.log.info(`Watching ${this.#subject} again`);
    this.#warning = undefined;
  }

  #recordFailure(error: unknown): void {
    this.isConnected = false;
    this.#failures++;
    // These statuses say nothing about the resourceVersion. Any other may mean that it is bad, so the next round lists
    // again.
    if (error instanceof ApiError && !hasStatus(error, 401, 403, 429, 502, 503)) this.#version = undefined;
    const { log } = this.#context;
    if (hasStatus(error, 410)) log.debug(`Listing ${this.#subject} again: the version has expired`);
    else if (hasStatus(error, 404) && this.#newest.olderVersions) log.debug(`The CRD of ${this.#subject} has changed`);
    else if (error instanceof NotInstalled) this.#tellNotInstalled();
    else this.#warn(error);
  }

  #tellNotInstalled(): void {
    if (this.#unlisted === 'not installed') return;
    this.#context.log.info(
      `The cluster has no CRD for ${this.#newest.kind}. Portico will use it once it is installed.`,
    );
  }

  #warn(error: unknown): void {
    const text = this.#describe(error);
    const at = performance.now();
    // That an optional kind is not installed is said once.
    const repeatMs = hasStatus(error, 404) && this.#tolerates(error) ? Number.POSITIVE_INFINITY : REPEAT_WARNING_MS;
    if (text === this.#warning?.text && at - this.#warning.at < repeatMs) return;
    this.#warning = { text, at };
    this.#context.log.warn(text);
  }

  #describe(error: unknown): string {
    return `Cannot read ${this.#subject} from ${this.#context.client.server}: ${explainFailure(error)}`;
  }

  get #subject(): string {
    const { resource, options } = this.#scope;
    const namespace = options.namespace ? ` in ${options.namespace}` : '';
    return `${resource.plural}${namespace}${options.fieldSelector ? ` (${options.fieldSelector})` : ''}`;
  }
}
