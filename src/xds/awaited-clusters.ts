import type { Resource } from './resource.ts';

/** Bounds what a tenant who keeps editing can leave in a proxy. Beyond it, the oldest get only the usual grace. */
const MAX_CLUSTERS = 500;

/** The clusters that a scope no longer names, but that its requests under way may still be on their way to. */
export class AwaitedClusters {
  /** Oldest first, on the clock of `performance.now()`. */
  readonly #deadlines = new Map<string, number>();

  scopeChanged(current: Resource | undefined, previous: Resource | undefined): void {
    if (!previous?.holdsSeconds) return;
    const kept = new Set(current?.clusters);
    const deadline = performance.now() + previous.holdsSeconds * 1000;
    for (const name of previous.clusters ?? []) {
      if (kept.has(name)) continue;
      const earlier = this.#deadlines.get(name) ?? 0;
      this.#deadlines.delete(name);
      this.#deadlines.set(name, Math.max(deadline, earlier));
    }
    for (const name of this.#deadlines.keys()) {
      if (this.#deadlines.size <= MAX_CLUSTERS) break;
      this.#deadlines.delete(name);
    }
  }

  get names(): string[] {
    const now = performance.now();
    return [...this.#deadlines].filter(([, deadline]) => deadline > now).map(([name]) => name);
  }
}
