/** How many seconds' worth of bytes may go at once. */
const BURST_SECONDS = 20;

/**
 * Listeners of up to this size, about 8,000 names, may still go once a second. An Envoy with so many certificates needs
 * far more memory for them than for the listeners that it keeps.
 */
const MOST_BYTES_PER_SECOND = 1_000_000;

/**
 * Envoy keeps each HTTPS listener that it has replaced until its drain time is over, at about nine times the size of its
 * bytes. Limiting the bytes that one proxy is sent bounds that memory. Changes coalesce while they wait.
 */
export class ListenerPace {
  readonly #bytesPerSecond: number;
  readonly #onRoom: () => void;
  /** When all that has been sent will have been paid for. */
  #paidAt = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(bytesPerSecond: number, onRoom: () => void) {
    this.#bytesPerSecond = bytesPerSecond;
    this.#onRoom = onRoom;
  }

  get hasRoom(): boolean {
    return this.#timer === undefined;
  }

  spend(bytes: number): void {
    const now = performance.now();
    const seconds = Math.min(bytes / this.#bytesPerSecond, Math.max(1, bytes / MOST_BYTES_PER_SECOND));
    this.#paidAt = Math.max(this.#paidAt, now) + seconds * 1000;
    const waitMs = this.#paidAt - now - BURST_SECONDS * 1000;
    if (waitMs <= 0) return;
    this.stop();
    this.#timer = setTimeout(() => {
      this.stop();
      this.#onRoom();
    }, waitMs).unref();
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}
