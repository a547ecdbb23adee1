export interface RetirementOptions {
  graceMs: number;
  /** The clusters that resources may still use, in versions whose successors the proxy has not accepted. */
  inUse(): Iterable<readonly string[]>;
  onDue(): void;
}

const CHECKS_PER_GRACE = 20;

/** Clusters that have left the catalog, but stay in one proxy: a request that is paused still holds its old route. */
export class Retirement {
  readonly #options: RetirementOptions;
  readonly #clusters = new Map<string, { version: string; unusedSince?: number }>();
  readonly #due = new Set<string>();
  #timer: NodeJS.Timeout | undefined;

  constructor(options: RetirementOptions) {
    this.#options = options;
  }

  get names(): string[] {
    return [...this.#clusters.keys()];
  }

  add(name: string, version: string): void {
    this.#clusters.set(name, { version });
    this.#timer ??= setInterval(() => this.#check(), this.#options.graceMs / CHECKS_PER_GRACE).unref();
  }

  /** Returns the version that the proxy has, if the cluster was here. */
  recall(name: string): string | undefined {
    const version = this.#clusters.get(name)?.version;
    this.#clusters.delete(name);
    this.#due.delete(name);
    return version;
  }

  /** The clusters to remove now. */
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
    if (this.#clusters.size === 0) {
      this.stop();
      return;
    }
    const now = performance.now();
    const used = new Set([...new Set(this.#options.inUse())].flat());
    for (const [name, cluster] of this.#clusters) {
      cluster.unusedSince = used.has(name) ? undefined : (cluster.unusedSince ?? now);
      if (now - (cluster.unusedSince ?? now) >= this.#options.graceMs) this.#due.add(name);
    }
    if (this.#due.size > 0) this.#options.onDue();
  }
}
