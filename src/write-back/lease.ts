import type { V1Lease, V1LeaseSpec, V1MicroTime } from '@kubernetes/client-node';
import { explainFailure, hasStatus } from '../kubernetes/api-error.ts';
import type { ApiClient, CallOptions } from '../kubernetes/client.ts';
import { LEASES } from '../objects/api-resource.ts';
import { objectKey } from '../objects/keys.ts';
import { jitter, pause } from '../support/backoff.ts';
import type { Logger } from '../support/log.ts';

export interface LeaderElectionOptions {
  client: ApiClient;
  log: Logger;
  namespace: string;
  name: string;
  /** Different for each replica. */
  identity: string;
  /** How long others wait for a leader that has stopped renewing. */
  ttlSeconds?: number;
  onLead(): void;
  /** Called when a leader stops being one. */
  onFollow(): void;
}

const DEFAULT_TTL_SECONDS = 15;
// Shares of the TTL. The leader steps down well before another may take over.
const RETRY_PERIOD = 2 / 15;
const REQUEST_TIMEOUT = 1 / 3;
const RENEW_DEADLINE = 2 / 3;
const RELEASE_TIMEOUT_MS = 2000;

/** Elects one replica through a Lease, by client-go's rules, so that it can share a Lease with a Go controller. */
export class LeaderElection {
  readonly #options: LeaderElectionOptions;
  readonly #key: string;
  readonly #ttlSeconds: number;
  readonly #stopping = new AbortController();
  #campaign: Promise<void> | undefined;
  /** The timer that makes this replica step down unless it renews. It is set exactly while the replica leads. */
  #deadline: NodeJS.Timeout | undefined;
  /** Others' clocks are not trusted: a Lease expires when it has not been seen to change for its duration. */
  #observed = { record: '', at: 0 };
  /** Set before each write, since one that seemed to fail may have taken the Lease. */
  #mayHold = false;
  #lastWarning = '';

  constructor(options: LeaderElectionOptions) {
    this.#options = options;
    this.#key = objectKey(options.namespace, options.name);
    this.#ttlSeconds = Math.ceil(options.ttlSeconds ?? DEFAULT_TTL_SECONDS);
  }

  get isLeader(): boolean {
    return this.#deadline !== undefined;
  }

  start(): void {
    this.#campaign ??= this.#run();
  }

  /** Steps down and frees the Lease, so that another replica need not wait for it to expire. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#campaign;
    this.#stepDown('the process is stopping');
    if (!this.#mayHold) return;
    this.#mayHold = false;
    const call = { signal: AbortSignal.timeout(RELEASE_TIMEOUT_MS) };
    // A renewal that was cut short may still land, and make the first attempt conflict.
    await this.#release(call)
      .catch(() => this.#release(call))
      .catch((error: unknown) => this.#warn(error));
  }

  async #run(): Promise<void> {
    const { signal } = this.#stopping;
    const ttlMs = this.#ttlSeconds * 1000;
    while (!signal.aborted) {
      try {
        const began = performance.now();
        const holds = await this.#acquireOrRenew({ signal, timeoutMs: ttlMs * REQUEST_TIMEOUT });
        const remainingMs = began + ttlMs * RENEW_DEADLINE - performance.now();
        if (!holds) this.#stepDown('another replica has taken it');
        else if (remainingMs > 0 && !signal.aborted) this.#leadFor(remainingMs);
        this.#lastWarning = '';
      } catch (error) {
        // A 409 means that another replica wrote first.
        if (!signal.aborted && !hasStatus(error, 409)) this.#warn(error);
      }
      await pause(jitter(ttlMs * RETRY_PERIOD), signal);
    }
  }

  async #acquireOrRenew(call: CallOptions): Promise<boolean> {
    const { client, namespace, name } = this.#options;
    const lease = await client.get(LEASES, this.#key, call);
    if (lease && this.#isHeldByAnother(lease)) return false;
    this.#mayHold = true;
    if (lease) await client.update(LEASES, { ...lease, spec: this.#claim(lease.spec ?? {}) }, call);
    else await client.create(LEASES, { metadata: { namespace, name }, spec: this.#claim() }, call);
    return true;
  }

  #isHeldByAnother({ spec = {} }: V1Lease): boolean {
    const record = JSON.stringify(spec);
    if (record !== this.#observed.record) this.#observed = { record, at: performance.now() };
    if (!spec.holderIdentity || spec.holderIdentity === this.#options.identity) return false;
    return performance.now() - this.#observed.at < (spec.leaseDurationSeconds ?? this.#ttlSeconds) * 1000;
  }

  #claim(previous?: V1LeaseSpec): V1LeaseSpec {
    const holderIdentity = this.#options.identity;
    const renewed = { ...previous, holderIdentity, leaseDurationSeconds: this.#ttlSeconds, renewTime: microTime() };
    if (previous?.holderIdentity === holderIdentity) return renewed;
    const leaseTransitions = previous ? (previous.leaseTransitions ?? 0) + 1 : 0;
    return { ...renewed, acquireTime: renewed.renewTime, leaseTransitions };
  }

  async #release(call: CallOptions): Promise<void> {
    const { client, identity } = this.#options;
    const lease = await client.get(LEASES, this.#key, call);
    if (lease?.spec?.holderIdentity !== identity) return;
    const spec = { ...lease.spec, holderIdentity: '', leaseDurationSeconds: 1, renewTime: microTime() };
    await client.update(LEASES, { ...lease, spec }, call);
  }

  #leadFor(ms: number): void {
    const wasLeader = this.isLeader;
    clearTimeout(this.#deadline);
    this.#deadline = setTimeout(() => this.#stepDown('it could not be renewed in time'), ms);
    if (wasLeader) return;
    this.#options.log.info(`This replica holds the Lease ${this.#key}, and writes status and events`);
    this.#options.onLead();
  }

  #stepDown(why: string): void {
    if (!this.isLeader) return;
    clearTimeout(this.#deadline);
    this.#deadline = undefined;
    this.#options.log.info(`This replica no longer holds the Lease ${this.#key}: ${why}`);
    this.#options.onFollow();
  }

  #warn(error: unknown): void {
    const text = `Cannot use the Lease ${this.#key}, which status and events need: ${explainFailure(error)}`;
    if (text !== this.#lastWarning) this.#options.log.warn(text);
    this.#lastWarning = text;
  }
}

/** The API insists on six decimals, which a `Date` in JSON does not have. */
export function microTime(): V1MicroTime {
  return new Date().toISOString().replace('Z', '000Z') as unknown as V1MicroTime;
}
