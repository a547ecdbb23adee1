import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { backoffMs } from './backoff.ts';

export interface WorkQueueOptions {
  concurrency: number;
  /** Brings one key up to date. It never runs twice at once for a key, and runs again if it rejects. */
  work(key: string): Promise<void>;
  /** `failures` counts the key's failures in a row. */
  onError(error: unknown, key: string, failures: number): void;
  maxRetryMs: number;
  /** How long an idle queue waits before it starts on a key. Without it, work starts in the next turn. */
  startAfterMs?: number;
}

const FIRST_RETRY_MS = 100;
/** A burst beyond this size is itself a backlog: its oldest keys give way to what comes after. */
const MAX_LIVE_KEYS = 100;
/** After this many failures in a row, whatever their keys, the other side is down and the whole queue slows. */
const OUTAGE_FAILURES = 10;
const OUTAGE_PAUSE_MS = 1000;

/** Keys that need work. A key waits once however often it is added, and live keys go ahead of the backlog. */
export class WorkQueue {
  readonly #options: WorkQueueOptions;
  readonly #live = new Set<string>();
  readonly #backlog = new Set<string>();
  readonly #delayed = new Map<string, NodeJS.Timeout>();
  readonly #failures = new Map<string, number>();
  /** What becomes of each running key once its work ends. */
  readonly #running = new Map<string, 'done' | 'again' | 'dropped'>();
  #failuresInARow = 0;
  #isWaking = false;
  #outagePause: NodeJS.Timeout | undefined;

  constructor(options: WorkQueueOptions) {
    this.#options = options;
  }

  /** The keys that are waiting or running. */
  get size(): number {
    return this.#live.size + this.#backlog.size + this.#delayed.size + this.#running.size;
  }

  add(key: string): void {
    this.#enqueue(key, this.#live);
    if (this.#live.size > MAX_LIVE_KEYS) this.#backlog.add(takeFirst(this.#live) as string);
  }

  addToBacklog(key: string): void {
    if (!this.#live.has(key)) this.#enqueue(key, this.#backlog);
  }

  addAfter(key: string, delayMs: number): void {
    this.#cancelDelay(key);
    const timer = setTimeout(() => this.add(key), delayMs);
    this.#delayed.set(key, timer);
  }

  /** Forgets the key. Work that is running ends, but is not retried. */
  drop(key: string): void {
    this.#cancelDelay(key);
    this.#live.delete(key);
    this.#backlog.delete(key);
    this.#failures.delete(key);
    if (this.#running.has(key)) this.#running.set(key, 'dropped');
  }

  clear(): void {
    for (const keys of [this.#live, this.#backlog, this.#delayed, this.#running, this.#failures]) {
      for (const key of keys.keys()) this.drop(key);
    }
    clearTimeout(this.#outagePause);
    this.#outagePause = undefined;
  }

  #enqueue(key: string, lane: Set<string>): void {
    this.#cancelDelay(key);
    if (this.#running.has(key)) {
      this.#running.set(key, 'again');
      return;
    }
    if (lane === this.#live) this.#backlog.delete(key);
    lane.add(key);
    if (!this.#isWaking) void this.#wakeUp();
  }

  /** Work starts in a later turn, so that adding a key never holds up the caller. */
  async #wakeUp(): Promise<void> {
    const { startAfterMs } = this.#options;
    this.#isWaking = true;
    await (startAfterMs ? sleep(startAfterMs) : nextTurn());
    this.#isWaking = false;
    this.#fillSlots();
  }

  #cancelDelay(key: string): void {
    clearTimeout(this.#delayed.get(key));
    this.#delayed.delete(key);
  }

  #fillSlots(): void {
    while (!this.#outagePause && this.#running.size < this.#options.concurrency) {
      const key = takeFirst(this.#live) ?? takeFirst(this.#backlog);
      if (key === undefined) return;
      void this.#run(key);
    }
  }

  async #run(key: string): Promise<void> {
    this.#running.set(key, 'done');
    try {
      await this.#options.work(key);
      this.#failures.delete(key);
      this.#failuresInARow = 0;
    } catch (error) {
      if (this.#running.get(key) !== 'dropped') this.#retry(key, error);
    }
    const again = this.#running.get(key) === 'again';
    this.#running.delete(key);
    if (again) this.add(key);
    this.#fillSlots();
  }

  #retry(key: string, error: unknown): void {
    const failures = (this.#failures.get(key) ?? 0) + 1;
    this.#failures.set(key, failures);
    this.addAfter(key, backoffMs(failures, FIRST_RETRY_MS, this.#options.maxRetryMs));
    this.#options.onError(error, key, failures);
    if (++this.#failuresInARow < OUTAGE_FAILURES) return;
    this.#outagePause ??= setTimeout(() => {
      this.#outagePause = undefined;
      this.#fillSlots();
    }, OUTAGE_PAUSE_MS);
  }
}

function takeFirst(keys: Set<string>): string | undefined {
  const [first] = keys;
  if (first !== undefined) keys.delete(first);
  return first;
}
