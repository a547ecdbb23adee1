import { readAdminPage } from './envoy-admin.ts';

const REFUSALS = `/stats?type=Counters&filter=${encodeURIComponent('\\.update_rejected$')}`;
const QUIET_MS = 2000;
const LISTENERS = ['http', 'https'];

/** Statistics that are above 0 once Envoy has taken in each part, as regexes. */
const ACCEPTED = {
  'HTTP settings': 'extension_config_discovery\\.network_filter\\.http\\.config_reload',
  'HTTPS settings': 'extension_config_discovery\\.network_filter\\.https[\\w-]*\\.config_reload',
  routes: 'http\\.https?\\.scoped_rds\\.\\w+\\.all_scopes',
};
const ACCEPTED_PAGE = `/stats?filter=${encodeURIComponent(Object.values(ACCEPTED).join('|'))}`;

/** Judges the Envoy on this machine's loopback. Both probes reject if it does not answer. */
export class EnvoyProbes {
  readonly #adminPort: number;
  readonly #quietMs: number;
  readonly #hasUsualPorts: () => boolean;
  #isComplete = false;
  #refusals = { count: 0, at: Number.NEGATIVE_INFINITY };

  /** An Envoy that serves Gateways may have any listeners, or none. Then only its refusals tell of a fault. */
  constructor(adminPort: number, quietMs = QUIET_MS, hasUsualPorts = (): boolean => true) {
    this.#hasUsualPorts = hasUsualPorts;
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
    const notLive = state.trim() === 'LIVE' ? undefined : `Envoy is ${state.trim()}`;
    const fault =
      notLive ?? (await this.#whyNotListening()) ?? (wasComplete ? undefined : await this.#whyNotConfigured());
    this.#isComplete = fault === undefined;
    return fault;
  }

  /** Envoy calls itself ready even if it has refused a listener, as it does when it cannot bind the port. */
  async #whyNotListening(): Promise<string | undefined> {
    if (!this.#hasUsualPorts()) return undefined;
    const lines = (await readAdminPage(this.#adminPort, '/listeners')).split('\n');
    const closed = LISTENERS.find((name) => !lines.some((line) => line.startsWith(`${name}::`)));
    return closed && `Envoy's listener ${closed} is not open. The controller's log says why`;
  }

  /** An Envoy that is too old for this controller opens its ports, and refuses what it should serve on them. */
  async #whyNotConfigured(): Promise<string | undefined> {
    if (!(await this.#hasStoppedRefusing())) {
      return 'Envoy has refused a part of its first configuration, and is being sent the rest';
    }
    if (!this.#hasUsualPorts()) return undefined;
    const stats = await readAdminPage(this.#adminPort, ACCEPTED_PAGE);
    const lacking = Object.entries(ACCEPTED).find(([, name]) => !new RegExp(`^${name}: [1-9]`, 'm').test(stats));
    return lacking && `Envoy has accepted no ${lacking[0]}. The controller's log says why`;
  }

  /** Envoy calls itself ready after its first routes even if it refused them. The good ones then follow in parts. */
  async #hasStoppedRefusing(): Promise<boolean> {
    const counters = await readAdminPage(this.#adminPort, REFUSALS);
    const count = [...counters.matchAll(/: (\d+)$/gm)].reduce((sum, [, value]) => sum + Number(value), 0);
    if (count !== this.#refusals.count) this.#refusals = { count, at: performance.now() };
    return count === 0 || performance.now() - this.#refusals.at >= this.#quietMs;
  }
}
