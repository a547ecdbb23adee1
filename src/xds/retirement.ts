export interface RetirementOptions {
  graceMs: number;
  /** The clusters that resources may still use, in versions whose successors the proxy has not accepted. */
  inUse(): Iterable<readonly string[]>;
  onDue(): void;
}

const CHECKS_PER_GRACE = 20;

/**
 * Clusters or filter chains that have left the catalog, but stay in one proxy for a time: a paused request still holds
 * its old route, and an open connection its old chain.
 */
export class Retirement {
  readonly #options: RetirementOptions;
  readonly #retired = new Map<string, { version: string; unusedSince?: number }>();
  readonly #due = new Set<string>();
  #timer: NodeJS.Timeout | undefined;

  constructor(options: RetirementOptions) {
    this.#options = options;
  }

  get size(): number {
    return this.#retired.size;
  }

  /** Oldest first. */
  get names(): string[] {
    return [...this.#retired.keys()];
  }

  add(name: string, version: string): void {
    this.#retired.set(name, { version });
    this.#timer ??= setInterval(() => this.#check(), this.#options.graceMs / CHECKS_PER_GRACE).unref();
  }

  /** Returns the version that the proxy has, if the resource was here. */
  recall(name: string): string | undefined {
    const version = this.#retired.get(name)?.version;
    this.#retired.delete(name);
    this.#due.delete(name);
    return version;
  }

  /** The names to remove now. */
  takeDue(): string[] {
    const names = [...this.#due];
    for (const name of names) this.recall(name);
    return names;
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #check(): void {
    if (this.#retired.size === 0) {
      this.stop();
      return;
    }
    const now = performance.now();
    const used = new Set([...new Set(this.#options.inUse())].flat());
    for (const [name, entry] of this.#retired) {
      entry.unusedSince = used.has(name) ? undefined : (entry.unusedSince ?? now);
      if (now - (entry.unusedSince ?? now) >= this.#options.graceMs) this.#due.add(name);
    }
    if (this.#due.size > 0) this.#options.onDue();
  }
}
