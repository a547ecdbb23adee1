import type { Collection } from '../incremental/collection.ts';
import { hasStatus } from '../kubernetes/api-error.ts';
import type { ApiClient } from '../kubernetes/client.ts';
import type { Kind } from '../objects/kinds.ts';
import type { HeldStatus } from '../objects/types.ts';
import { equal } from '../support/equal.ts';
import type { Logger } from '../support/log.ts';
import type { WorkQueue } from '../support/work-queue.ts';
import { Damper } from './damper.ts';
import { createWriteQueue } from './write-queue.ts';

export interface MergeContext {
  key: string;
  /** RFC 3339, for a condition's `lastTransitionTime`. */
  now: string;
  /** This controller has written to the status, or wanted to until lately. */
  wasOurs: boolean;
}

/** How the status of one kind of object is kept. `S` is the status as the API has it, and `W` this controller's part. */
export interface StatusKind<S, W> {
  kind: Kind;
  /** Each object's status as the API server last reported it. */
  held: Collection<HeldStatus<S>>;
  /**
   * This controller's part of each status. It is derived from the objects, so it holds no times. Others' objects have
   * none.
   */
  wanted: Collection<W>;
  /** The status to have, with others' entries kept. Nothing while that cannot be told. */
  merge(held: S, wanted: W | undefined, context: MergeContext): S | undefined;
}

export interface StatusWriterOptions {
  client: ApiClient;
  log: Logger;
  /** The same for all replicas of a controller, and different for each controller in the cluster. */
  fieldManager: string;
}

/** Keeps the status of one kind's objects as it is wanted, and writes only where it differs. */
export class StatusWriter<S = unknown, W = unknown> {
  readonly #options: StatusWriterOptions;
  readonly #of: StatusKind<S, W>;
  readonly #queue: WorkQueue;
  readonly #damper = new Damper();
  /** Objects that have stopped being ours while this process ran, and may still show something of ours. */
  readonly #departed = new Set<string>();
  #active = false;

  constructor(of: StatusKind<S, W>, options: StatusWriterOptions) {
    this.#options = options;
    this.#of = of;
    this.#queue = createWriteQueue({
      log: options.log,
      subject: `the status of ${of.kind.kind}`,
      concurrency: 4,
      write: (key) => this.#write(key),
    });
    of.held.onChange((key, held, previous) => {
      if (held?.uid !== previous?.uid) this.#forget(key);
      this.#examine(key);
    });
    of.wanted.onChange((key, wanted) => {
      this.#forget(key);
      if (wanted === undefined) this.#departed.add(key);
      this.#examine(key);
    });
  }

  /** The objects that wait for a write. */
  get pending(): number {
    return this.#queue.size;
  }

  /**
   * Begins to write as the leader. The graph must hold all objects by now, or one of ours would look as if it had
   * departed.
   */
  start(): void {
    this.#active = true;
    this.#damper.clear();
    this.examineAll();
  }

  stop(): void {
    this.#active = false;
    this.#queue.clear();
  }

  /**
   * Checks every object again. Needed when `merge` depends on something that has changed besides `held` and `wanted`.
   */
  examineAll(): void {
    if (!this.#active) return;
    for (const [key, held] of this.#of.held.entries()) {
      if (this.#differs(held, this.#merged(key, held))) this.#queue.addToBacklog(key);
    }
  }

  #forget(key: string): void {
    this.#departed.delete(key);
    this.#damper.forget(key);
    this.#queue.drop(key);
  }

  #merged(key: string, { status, managers }: HeldStatus<S>): S | undefined {
    const wasOurs = this.#departed.has(key) || managers.includes(this.#options.fieldManager);
    return this.#of.merge(status, this.#of.wanted.get(key), { key, now: new Date().toISOString(), wasOurs });
  }

  #differs(held: HeldStatus<S>, merged: S | undefined): boolean {
    return merged !== undefined && !equal(merged, held.status);
  }

  #examine(key: string): void {
    const held = this.#of.held.get(key);
    const merged = held && this.#merged(key, held);
    if (!held || equal(merged, held.status)) this.#departed.delete(key);
    else if (this.#active && this.#differs(held, merged)) this.#queue.add(key);
  }

  async #write(key: string): Promise<void> {
    const { client, fieldManager } = this.#options;
    const held = this.#of.held.get(key);
    // In the middle of a batch, `wanted` may lag behind `held`. The key is examined again when the batch ends.
    if (!held || this.#of.held.changed.has(key)) return;
    const status = this.#merged(key, held);
    if (!this.#differs(held, status)) return;
    const waitMs = this.#damper.waitMs(key);
    if (waitMs > 0) {
      this.#queue.addAfter(key, waitMs);
      return;
    }
    try {
      const patch = { metadata: { resourceVersion: held.resourceVersion }, status };
      const { kind } = this.#of;
      const served = { ...kind, apiVersion: held.apiVersion ?? kind.apiVersion };
      await client.patch(served, key, patch, { subresource: 'status', fieldManager });
    } catch (error) {
      // The object has changed or gone, and the watch is about to say so.
      if (hasStatus(error, 404, 409)) return;
      throw error;
    }
    this.#departed.delete(key);
    this.#countWrite(key, held);
  }

  /** A change of `wanted` resets the count, so only rewriting the same status is ever slowed. */
  #countWrite(key: string, { managers }: HeldStatus<S>): void {
    const { log, fieldManager } = this.#options;
    if (this.#of.wanted.get(key) === undefined || !this.#damper.record(key)) return;
    const rivals = managers.filter((manager) => manager !== fieldManager).join(', ') || 'another controller';
    log.warn(
      `The status of ${this.#of.kind.kind} ${key} keeps being overwritten by ${rivals}, so ` +
        'Portico will write it less often. Give the controllers different classes, or set --update-status=false on one.',
    );
  }
}
