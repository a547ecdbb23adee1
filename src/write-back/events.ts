import type { CoreV1Event } from '@kubernetes/client-node';
import type { Collection } from '../incremental/collection.ts';
import { explainFailure, hasStatus } from '../kubernetes/api-error.ts';
import type { ApiClient } from '../kubernetes/client.ts';
import type { ObjectRef } from '../model/owner.ts';
import { ownerKey } from '../model/owner.ts';
import { foremost, type Problem, type Reason } from '../model/problem.ts';
import { EVENTS, keyOf } from '../objects/api-resource.ts';
import type { Objects } from '../objects/objects.ts';
import { addressesOfIngress, statusesOf } from '../objects/objects.ts';
import type { Logger } from '../support/log.ts';
import type { WorkQueue } from '../support/work-queue.ts';
import {
  eventFor,
  kindOfOwner,
  type Notice,
  noticeId,
  noticeOf,
  type OwnerIdentity,
  type Reporter,
  SERVED,
} from './event-record.ts';
import { createWriteQueue } from './write-queue.ts';

export interface EventWriterOptions extends Reporter {
  client: ApiClient;
  log: Logger;
  objects: Objects;
  /** Has the key of each Ingress that this controller serves. */
  served: Collection<unknown>;
  /** By `ownerKey`. */
  problems: Collection<readonly Problem[]>;
}

/**
 * Only the replica that meets a problem with one of these reasons knows of it, so it writes the Event even as a
 * follower.
 */
const REPLICAS_OWN: readonly string[] = ['RejectedByProxy', 'Unreadable'] satisfies Reason[];

/**
 * A `new` notice arose while this replica watched, so an existing Event of its name is counted up. A `standing` one was
 * there when the replica began to lead, so an existing Event is left alone.
 */
type Age = 'new' | 'standing';

interface Untold {
  owner: ObjectRef;
  items: { notice: Notice; age: Age }[];
}

/** Tells objects, by Events, that they are served and what is wrong with them. It holds only what is yet to be told. */
export class EventWriter {
  readonly #options: EventWriterOptions;
  readonly #queue: WorkQueue;
  readonly #untold = new Map<string, Untold>();
  #active = false;

  constructor(options: EventWriterOptions) {
    this.#options = options;
    this.#queue = createWriteQueue({
      log: options.log,
      subject: 'an Event for',
      concurrency: 4,
      write: (key) => this.#write(key),
    });
    options.served.onChange((key, value, previous) => {
      if (value === undefined) this.#retract(ingress(key), [SERVED]);
      else if (previous === undefined) this.#tell(ingress(key), [SERVED], 'new');
    });
    options.problems.onChange((_, problems = [], previous = []) => {
      const owner = (problems[0] ?? previous[0])?.object;
      if (!owner) return;
      const [now, before] = [foremost(problems).map(noticeOf), foremost(previous).map(noticeOf)];
      this.#retract(owner, without(before, now));
      this.#tell(owner, without(now, before), 'new');
    });
    // An Ingress that was deleted and made again within one batch shows only in its uid.
    options.objects.statuses.ingresses.onChange((key, status, previous) => {
      if (!status || !previous || status.uid === previous.uid) return;
      const notices = foremost(options.problems.get(ownerKey(ingress(key))) ?? []).map(noticeOf);
      this.#tell(ingress(key), options.served.get(key) === undefined ? notices : [SERVED, ...notices], 'new');
    });
  }

  /** The objects that wait for an Event. */
  get pending(): number {
    return this.#untold.size;
  }

  /**
   * Begins to write Events as the leader. The graph must hold all objects by now, since what appears later counts as
   * `new`.
   */
  start(): void {
    const { served, problems, objects } = this.#options;
    this.#active = true;
    for (const owned of problems.values()) {
      if (owned[0]) this.#tell(owned[0].object, foremost(owned).map(noticeOf), 'standing');
    }
    for (const [key] of served.entries()) {
      if (addressesOfIngress(objects, key).length === 0) this.#tell(ingress(key), [SERVED], 'standing');
    }
  }

  stop(): void {
    this.#active = false;
    this.#queue.clear();
    this.#untold.clear();
  }

  #mayTell({ reason }: Notice): boolean {
    return this.#active || REPLICAS_OWN.includes(reason);
  }

  #tell(owner: ObjectRef, all: readonly Notice[], age: Age): void {
    const notices = all.filter((notice) => this.#mayTell(notice));
    if (notices.length === 0) return;
    const key = ownerKey(owner);
    const untold = this.#untold.get(key) ?? { owner, items: [] };
    const waiting = untold.items.map(({ notice }) => notice);
    untold.items = untold.items.concat(without(notices, waiting).map((notice) => ({ notice, age })));
    this.#untold.set(key, untold);
    if (age === 'new') this.#queue.add(key);
    else this.#queue.addToBacklog(key);
  }

  /** Drops the notices that have stopped being true before their Event was written. */
  #retract(owner: ObjectRef, notices: readonly Notice[]): void {
    const key = ownerKey(owner);
    const untold = this.#untold.get(key);
    if (!untold) return;
    const ended = new Set(notices.map(noticeId));
    untold.items = untold.items.filter(({ notice }) => !ended.has(noticeId(notice)));
    if (untold.items.length > 0) return;
    this.#untold.delete(key);
    this.#queue.drop(key);
  }

  async #write(key: string): Promise<void> {
    const untold = this.#untold.get(key);
    while (untold?.items[0] && this.#untold.get(key) === untold) {
      const item = untold.items[0];
      const identity = await this.#identify(untold.owner);
      if (identity?.uid && this.#mayTell(item.notice))
        await this.#record(eventFor(untold.owner, identity, item.notice, this.#options), item.age);
      untold.items = untold.items.filter((other) => other !== item);
    }
    if (this.#untold.get(key) === untold) this.#untold.delete(key);
  }

  async #identify(owner: ObjectRef): Promise<OwnerIdentity | undefined> {
    const { client, objects } = this.#options;
    const kind = kindOfOwner(owner);
    const statuses = statusesOf(objects, kind);
    if (statuses) return statuses.get(owner.key);
    const object = await client.get(kind, owner.key, { metadataOnly: true });
    const uid = object?.metadata?.uid;
    return uid ? { uid } : undefined;
  }

  async #record(event: CoreV1Event, age: Age): Promise<void> {
    try {
      await this.#options.client.create(EVENTS, event);
    } catch (error) {
      if (hasStatus(error, 409)) {
        if (age === 'new') await this.#countAgain(event);
      } else if (hasStatus(error, 400, 404, 422)) {
        this.#options.log.warn(`The API server refused the Event ${keyOf(event)}: ${explainFailure(error)}`);
      } else {
        throw error;
      }
    }
  }

  async #countAgain(event: CoreV1Event): Promise<void> {
    const { client } = this.#options;
    const earlier = await client.get(EVENTS, keyOf(event));
    // If it has expired meanwhile the patch fails, and the retry creates it.
    await client.patch(EVENTS, keyOf(event), { count: (earlier?.count ?? 0) + 1, lastTimestamp: event.lastTimestamp });
  }
}

function ingress(key: string): ObjectRef {
  return { kind: 'Ingress', key };
}

/** The notices that are not among `others`, each once. */
function without(notices: readonly Notice[], others: readonly Notice[]): Notice[] {
  const remaining = new Map(notices.map((notice) => [noticeId(notice), notice]));
  for (const other of others) remaining.delete(noticeId(other));
  return [...remaining.values()];
}
