import type { Input } from '../../incremental/input.ts';
import type { Objects } from '../../objects/objects.ts';
import { unreadableKey } from '../../objects/objects.ts';
import type { WatchContext } from './list-watch.ts';

/**
 * Whatever reads an object waits for its first answer, and at a cold start so does the controller. This puts a limit on
 * the wait: the object is then absent and listed as unreadable, until an answer does come.
 */
export class FirstAnswers<T> {
  readonly #context: WatchContext;
  readonly #kind: string;
  readonly #input: Input<T>;
  readonly #unreadable: Objects['unreadable'];
  readonly #awaited = new Map<string, NodeJS.Timeout | 'not asked for' | 'given up'>();

  constructor(context: WatchContext, kind: string, input: Input<T>, unreadable: Objects['unreadable']) {
    this.#context = context;
    this.#kind = kind;
    this.#input = input;
    this.#unreadable = unreadable;
  }

  expect(key: string): void {
    this.#awaited.set(key, 'not asked for');
  }

  /**
   * Starts the key's timeout. It runs from the request and not from `expect`, since a key may queue behind thousands.
   */
  asked(key: string): void {
    if (this.#awaited.get(key) !== 'not asked for') return;
    this.#awaited.set(key, setTimeout(() => this.giveUp(key), this.#context.timing.unreadableMs).unref());
  }

  /** Counts the object as absent and unreadable. If it has been read before, that value is kept and nothing happens. */
  giveUp(key: string): void {
    const state = this.#awaited.get(key);
    if (state === undefined || state === 'given up') return;
    this.forget(key);
    this.#awaited.set(key, 'given up');
    this.#unreadable.set(unreadableKey(this.#kind, key), { kind: this.#kind, key });
    this.#input.set(key, undefined);
    this.#context.log.warn(`${this.#kind} ${key} has not been read. What uses it waits, and all else goes on`);
  }

  answer(key: string, value: T | undefined): void {
    this.forget(key);
    this.#input.set(key, value);
  }

  forget(key: string): void {
    const state = this.#awaited.get(key);
    this.#awaited.delete(key);
    if (state === 'given up') this.#unreadable.set(unreadableKey(this.#kind, key), undefined);
    else if (typeof state === 'object') clearTimeout(state);
  }
}
