import { backoffMs } from '../support/backoff.ts';
import type { ResourceKind } from './resource.ts';
import type { Timing } from './timing.ts';

export interface Rejection {
  fleet: string;
  kind: ResourceKind;
  name: string;
  /** In Envoy's words, without keys. */
  reason: string;
}

function rejectionKey({ kind, name }: Pick<Rejection, 'kind' | 'name'>): string {
  return `${kind} ${name}`;
}

interface Standing {
  rejection: Rejection;
  failures: number;
  retry?: NodeJS.Timeout;
}

export interface RejectionsOptions {
  timing: Timing;
  sendAgain(rejection: Rejection): void;
  onChange(): void;
}

/**
 * The resources that one proxy refuses at present. A listener is tried again and again, since Envoy also refuses it for
 * faults of its machine, such as a port in use. Any other resource is tried again only once it has changed.
 */
export class Rejections {
  readonly #options: RejectionsOptions;
  readonly #standing = new Map<string, Standing>();

  constructor(options: RejectionsOptions) {
    this.#options = options;
  }

  get all(): Rejection[] {
    return [...this.#standing.values()].map(({ rejection }) => rejection);
  }

  /** Returns whether this is news. */
  add(rejection: Rejection): boolean {
    const { timing, sendAgain, onChange } = this.#options;
    const earlier = this.#standing.get(rejectionKey(rejection));
    clearTimeout(earlier?.retry);
    const standing: Standing = { rejection, failures: (earlier?.failures ?? 0) + 1 };
    if (rejection.kind === 'listeners') {
      const waitMs = backoffMs(standing.failures, timing.firstRetryMs, timing.maxRetryMs);
      standing.retry = setTimeout(() => sendAgain(rejection), waitMs).unref();
    }
    this.#standing.set(rejectionKey(rejection), standing);
    const isNews = earlier?.rejection.reason !== rejection.reason;
    if (isNews) onChange();
    return isNews;
  }

  has(kind: ResourceKind, name: string): boolean {
    return this.#standing.size > 0 && this.#standing.has(rejectionKey({ kind, name }));
  }

  /** For a resource that has been accepted, or has gone. */
  end(kind: ResourceKind, name: string): void {
    if (!this.has(kind, name)) return;
    const key = rejectionKey({ kind, name });
    clearTimeout(this.#standing.get(key)?.retry);
    this.#standing.delete(key);
    this.#options.onChange();
  }

  endAll(): void {
    for (const { kind, name } of this.all) this.end(kind, name);
  }
}
