import { createHmac, randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { hashScheme } from '../support/password-hashes.ts';
import { FairQueue } from './fair-queue.ts';
import { HashThread } from './hash-thread.ts';
import { checkQuickHash } from './quick-hashes.ts';

export const MAX_PASSWORD_BYTES = 1024;
const QUEUE_LIMITS = { perLane: 16, total: 256 };
const CACHE_ENTRIES = 10_000;

export class PasswordChecker {
  readonly #thread = new HashThread();
  readonly #queue = new FairQueue(QUEUE_LIMITS);
  readonly #cacheKey = randomBytes(32);
  // Kept apart, so that a flood of guesses cannot push out the passwords that are right.
  readonly #right = new LRUCache<string, true>({ max: CACHE_ENTRIES });
  readonly #wrong = new LRUCache<string, true>({ max: CACHE_ENTRIES });
  readonly #underWay = new Map<string, Promise<boolean>>();

  /** Rejects with `Overloaded` when too many checks are waiting, above all from this client. */
  async fits(hash: string, password: Buffer, client: string): Promise<boolean> {
    const scheme = hashScheme(hash);
    // crypt(3) would ignore all that follows a NUL.
    if (scheme === undefined || password.length > MAX_PASSWORD_BYTES || password.includes(0)) return false;
    return checkQuickHash(scheme, hash, password) ?? this.#fitsSlowHash(hash, password, client);
  }

  close(): Promise<void> {
    return this.#thread.close();
  }

  async #fitsSlowHash(hash: string, password: Buffer, client: string): Promise<boolean> {
    const key = createHmac('sha256', this.#cacheKey).update(`${hash}\0`).update(password).digest('base64');
    if (this.#right.get(key)) return true;
    if (this.#wrong.get(key)) return false;
    const shared = this.#underWay.get(key);
    if (shared) return shared;

    const check = this.#queue.run(client, hash, () => this.#thread.check(hash, password));
    this.#underWay.set(key, check);
    try {
      const fits = await check;
      (fits ? this.#right : this.#wrong).set(key, true);
      return fits;
    } finally {
      this.#underWay.delete(key);
    }
  }
}
