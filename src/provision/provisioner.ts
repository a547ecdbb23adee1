import type { InfrastructureState } from '../gateway/infrastructure.ts';
import type { Collection } from '../incremental/collection.ts';
import type { Graph } from '../incremental/graph.ts';
import type { Input } from '../incremental/input.ts';
import type { Scheduler } from '../incremental/scheduler.ts';
import { hasStatus } from '../kubernetes/api-error.ts';
import type { ApiClient } from '../kubernetes/client.ts';
import type { CertificateKeeper } from '../pki/keeper.ts';
import { DEFAULT_WATCH_TIMING } from '../sources/cluster/list-watch.ts';
import { equal } from '../support/equal.ts';
import type { Logger } from '../support/log.ts';
import type { WorkQueue } from '../support/work-queue.ts';
import { Damper } from '../write-back/damper.ts';
import { createWriteQueue } from '../write-back/write-queue.ts';
import { ExistingObjects } from './existing.ts';
import { type PlanSources, type ProvisioningPlan, provisioningPlans } from './plans.ts';
import { type Obstacle, type ProvisioningReport, provisioningReport } from './state.ts';
import { carryOutPlan } from './writer.ts';

export interface ProvisionerOptions extends Omit<PlanSources, 'provisioned'> {
  graph: Graph;
  scheduler: Scheduler;
  client: ApiClient;
  keeper: CertificateKeeper;
  log: Logger;
  /** The only one that is watched. */
  namespace?: string;
}

/** A patch that met a newer version is tried again after this long, if the watch has not brought that version. */
const STALE_RETRY_MS = 1000;

/** Gives each Gateway its Envoys and Service. Every replica watches them, and the leader writes. */
export class Provisioner {
  /** Both are by the Gateway's key. */
  readonly states: Collection<InfrastructureState>;
  readonly reports: Collection<ProvisioningReport>;
  readonly #options: ProvisionerOptions;
  readonly #existing: ExistingObjects;
  readonly #plans: Collection<ProvisioningPlan>;
  /** Only the replica that writes meets these, and it is also the one that tells of them. */
  readonly #obstacles: Input<Obstacle>;
  readonly #queue: WorkQueue;
  readonly #damper = new Damper();
  #leading: AbortController | undefined;

  constructor(options: ProvisionerOptions) {
    const { graph, client, log, template, infrastructure, keeper } = options;
    const context = { client, log, timing: DEFAULT_WATCH_TIMING };
    this.#options = options;
    this.#existing = new ExistingObjects(graph, context, template.installation, options.namespace);
    this.#obstacles = graph.input('provisioningObstacles');
    const provisioned = this.#existing.byGateway;
    this.#plans = provisioningPlans(graph, { ...options, provisioned });
    this.reports = graph.derive('provisioningReports', infrastructure, (wanted, read, key) =>
      provisioningReport(wanted, read.get(provisioned, key) ?? {}, read.get(this.#obstacles, key)),
    );
    this.states = graph.derive('infrastructureStates', this.reports, ({ state }) => state);
    const subject = 'the objects of the Gateway';
    this.#queue = createWriteQueue({ log, subject, concurrency: 2, write: (key) => this.#provision(key) });
    this.#plans.onChange((key, plan, previous) => {
      if (!equal(plan?.wanted, previous?.wanted)) this.#damper.forget(key);
      if (this.#leading) this.#queue.add(key);
    });
    // The controller's own certificate changes whenever the signing authority or the trusted ones do.
    keeper.identity.follow(() => this.#examineAll());
  }

  /** Resolves once `states` tells the truth. */
  get loaded(): Promise<void> {
    return this.#existing.loaded;
  }

  watch(): void {
    void this.#existing.start();
  }

  /** Begins to write, which must wait for `loaded`. */
  start(): void {
    this.#leading ??= new AbortController();
    this.#examineAll();
  }

  /** Ends the writing, and leaves every object in place. */
  stop(): void {
    this.#leading?.abort();
    this.#leading = undefined;
    this.#queue.clear();
    for (const [key] of this.#obstacles.entries()) this.#obstacles.set(key, undefined);
  }

  close(): void {
    this.#existing.stop();
  }

  #examineAll(): void {
    void this.#options.scheduler.whenConsistent(() => {
      if (!this.#leading) return;
      this.#damper.clear();
      for (const [key] of this.#plans.entries()) this.#queue.addToBacklog(key);
    });
  }

  async #provision(key: string): Promise<void> {
    const plan = await this.#options.scheduler.whenConsistent(() => this.#plans.get(key));
    const signal = this.#leading?.signal;
    if (!signal) return;
    const waitMs = this.#damper.waitMs(key);
    if (waitMs > 0) return this.#queue.addAfter(key, waitMs);
    let hasChanged = false;
    const onChanged = (): void => {
      hasChanged = true;
    };
    try {
      const obstacle = plan && (await carryOutPlan({ ...this.#options, signal, onChanged }, key, plan));
      this.#obstacles.set(key, obstacle);
      // An object that is deleted at once may come and go within one batch of the watch, which then changes no plan.
      if (hasChanged) this.#queue.addAfter(key, STALE_RETRY_MS);
      // No watch tells when an obstacle has gone, so the queue must try again.
      if (obstacle) throw new Error(`${obstacle.message} ${obstacle.fix}`);
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
      this.#queue.addAfter(key, STALE_RETRY_MS);
    } finally {
      if (hasChanged && this.#damper.record(key)) {
        this.#options.log.warn(`Something keeps changing the objects of the Gateway ${key}. Repairs will be slower`);
      }
    }
  }
}
