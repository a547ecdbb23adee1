import { readAdminPage } from './envoy-admin.ts';

const REFUSALS = `/stats?type=Counters&filter=${encodeURIComponent('\\.update_rejected$')}`;
const QUIET_MS = 2000;

/** Judges the Envoy on this machine's loopback. Both probes reject if it does not answer. */
export class EnvoyProbes {
  readonly #adminPort: number;
  readonly #quietMs: number;
  #isComplete = false;
  #refusals = { count: 0, at: Number.NEGATIVE_INFINITY };

  constructor(adminPort: number, quietMs = QUIET_MS) {
    this.#adminPort = adminPort;
    this.#quietMs = quietMs;
  }

  /** An Envoy that waits for the controller, or drains, is alive. */
  async whyNotAlive(): Promise<undefined> {
    await readAdminPage(this.#adminPort, '/ready');
  }

  async whyNotReady(): Promise<string | undefined> {
    const wasComplete = this.#isComplete;
    const state = await readAdminPage(this.#adminPort, '/ready').catch((error: unknown) => {
      this.#isComplete = false;
      throw error;
    });
    const isLive = state.trim() === 'LIVE';
    this.#isComplete = isLive && (wasComplete || (await this.#hasStoppedRefusing()));
    if (!isLive) return `Envoy is ${state.trim()}`;
    return this.#isComplete
      ? undefined
      : 'Envoy has refused a part of its first configuration, and is being sent the rest';
  }

  /** Envoy calls itself ready after its first routes even if it refused them. The good ones then follow in parts. */
  async #hasStoppedRefusing(): Promise<boolean> {
    const counters = await readAdminPage(this.#adminPort, REFUSALS);
    const count = [...counters.matchAll(/: (\d+)$/gm)].reduce((sum, [, value]) => sum + Number(value), 0);
    if (count !== this.#refusals.count) this.#refusals = { count, at: performance.now() };
    return count === 0 || performance.now() - this.#refusals.at >= this.#quietMs;
  }
}
