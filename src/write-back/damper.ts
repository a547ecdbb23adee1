import { backoffMs } from '../support/backoff.ts';

const FREE_WRITES = 3;
const FIRST_WAIT_MS = 5000;
const MAX_WAIT_MS = 300_000;
/** A key that needs no write for this long starts afresh. */
const CALM_MS = 2 * MAX_WAIT_MS;

interface History {
  writes: number;
  last: number;
  notBefore: number;
}

/** Slows down a write that has to be made again and again, as when another controller keeps undoing it. */
export class Damper {
  /** Ordered by the last write. */
  readonly #histories = new Map<string, History>();

  /** How long the key's next write must wait. */
  waitMs(key: string): number {
    return Math.max(0, (this.#histories.get(key)?.notBefore ?? 0) - performance.now());
  }

  /** Records a write, and returns true if it is the one with which the damping begins. */
  record(key: string): boolean {
    const now = performance.now();
    for (const [oldest, { last }] of this.#histories) {
      if (now - last < CALM_MS) break;
      this.#histories.delete(oldest);
    }
    const writes = (this.#histories.get(key)?.writes ?? 0) + 1;
    const wait = writes < FREE_WRITES ? 0 : backoffMs(writes - FREE_WRITES + 1, FIRST_WAIT_MS, MAX_WAIT_MS);
    this.#histories.delete(key);
    this.#histories.set(key, { writes, last: now, notBefore: now + wait });
    return writes === FREE_WRITES;
  }

  forget(key: string): void {
    this.#histories.delete(key);
  }

  clear(): void {
    this.#histories.clear();
  }
}
