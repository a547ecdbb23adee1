import { explainFailure, hasStatus } from '../kubernetes/api-error.ts';
import type { ApiClient } from '../kubernetes/client.ts';
import { LEASES } from '../objects/api-resource.ts';
import { pause } from '../support/backoff.ts';
import type { Logger } from '../support/log.ts';
import { microTime } from './lease.ts';

const HOLDER = 'portico';
/** Longer than a change of Portico's leader takes, so that the other controller does not slip in between two. */
const DURATION_SECONDS = 45;
const RENEW_MS = 5000;

export interface TakeoverOptions {
  client: ApiClient;
  log: Logger;
  /** `namespace/name`. */
  lease: string;
}

/**
 * Holds another controller's Lease, whoever has it. ingress-nginx then stops writing status and goes on serving, and
 * it writes again once the Lease runs out. So the Lease is never released.
 */
export class LeaseTakeover {
  readonly #options: TakeoverOptions;
  #holding: AbortController | undefined;

  constructor(options: TakeoverOptions) {
    this.#options = options;
  }

  start(): void {
    if (this.#holding) return;
    this.#holding = new AbortController();
    void this.#hold(this.#holding.signal);
  }

  stop(): void {
    this.#holding?.abort();
    this.#holding = undefined;
  }

  async #hold(signal: AbortSignal): Promise<void> {
    const { client, log, lease } = this.#options;
    let lastWarning = '';
    log.info(`Holding the Lease ${lease}, so that its controller writes no status`);
    while (!signal.aborted) {
      try {
        const spec = { holderIdentity: HOLDER, leaseDurationSeconds: DURATION_SECONDS, renewTime: microTime() };
        await client.patch(LEASES, lease, { spec }, { signal });
        lastWarning = '';
      } catch (error) {
        const cause = hasStatus(error, 404) ? 'it does not exist. Check --take-over-lease.' : explainFailure(error);
        if (!signal.aborted && cause !== lastWarning) log.warn(`Cannot hold the Lease ${lease}: ${cause}`);
        lastWarning = cause;
      }
      await pause(RENEW_MS, signal);
    }
  }
}
