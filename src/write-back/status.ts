import { isIP } from 'node:net';
import type { V1IngressLoadBalancerIngress } from '@kubernetes/client-node';
import type { Collection } from '../incremental/collection.ts';
import { ONLY } from '../incremental/reader.ts';
import { hasStatus } from '../kubernetes/api-error.ts';
import type { ApiClient } from '../kubernetes/client.ts';
import { INGRESSES, versionOf } from '../objects/api-resource.ts';
import type { IngressStatus, Objects } from '../objects/types.ts';
import { equal } from '../support/equal.ts';
import type { Logger } from '../support/log.ts';
import type { WorkQueue } from '../support/work-queue.ts';
import { Damper } from './damper.ts';
import { createWriteQueue } from './write-queue.ts';

export interface StatusWriterOptions {
  client: ApiClient;
  log: Logger;
  objects: Objects;
  /** Has the key of each Ingress that this controller serves. */
  served: Collection<unknown>;
  /** From `publishedAddresses`. */
  addresses: Collection<string[]>;
  /** The same for all replicas of a controller, and different for each controller in the cluster. */
  fieldManager: string;
}

/** Keeps the published addresses in the status of served Ingresses, and takes them off an Ingress that leaves. */
export class StatusWriter {
  readonly #options: StatusWriterOptions;
  readonly #statuses: Collection<IngressStatus>;
  readonly #queue: WorkQueue;
  readonly #damper = new Damper();
  /** Ingresses that this process served, and that still show one of its addresses. */
  readonly #departed = new Set<string>();
  #active = false;

  constructor(options: StatusWriterOptions) {
    this.#options = options;
    this.#statuses = options.objects.ingressStatuses;
    this.#queue = createWriteQueue({
      log: options.log,
      subject: 'the status of Ingress',
      concurrency: 2,
      write: (key) => this.#write(key),
    });
    this.#statuses.onChange((key, status, previous) => {
      if (status?.uid !== previous?.uid) this.#forget(key);
      this.#examine(key);
    });
    options.served.onChange((key, value, previous) => {
      if (value !== undefined && previous !== undefined) return;
      this.#forget(key);
      if (value === undefined) this.#departed.add(key);
      this.#examine(key);
    });
    options.addresses.onChange(() => this.#examineAll());
  }

  /** The Ingresses that wait for a write. */
  get pending(): number {
    return this.#queue.size;
  }

  /** Call it only once the graph has settled on complete sources: until then, a served Ingress looks departed. */
  start(): void {
    this.#active = true;
    this.#examineAll();
  }

  stop(): void {
    this.#active = false;
    this.#queue.clear();
  }

  get #addresses(): string[] {
    return this.#options.addresses.get(ONLY) ?? [];
  }

  #forget(key: string): void {
    this.#departed.delete(key);
    this.#damper.forget(key);
    this.#queue.drop(key);
  }

  #examine(key: string): void {
    const status = this.#statuses.get(key);
    if (!status || (this.#addresses.length > 0 && !this.#showsOurs(status))) this.#departed.delete(key);
    if (this.#active && status && this.#need(key, status)) this.#queue.add(key);
  }

  #examineAll(): void {
    this.#damper.clear();
    if (!this.#active) return;
    for (const [key, status] of this.#statuses.entries()) {
      if (this.#need(key, status)) this.#queue.addToBacklog(key);
    }
  }

  #showsOurs(status: IngressStatus): boolean {
    return status.addresses.some((address) => this.#addresses.includes(address));
  }

  #need(key: string, status: IngressStatus): 'publish' | 'withdraw' | undefined {
    const { served, fieldManager } = this.#options;
    if (this.#addresses.length === 0) return undefined;
    if (served.get(key) !== undefined) {
      return equal(status.addresses.toSorted(), this.#addresses) ? undefined : 'publish';
    }
    // Another controller may publish the same address, so the address alone does not make an Ingress ours.
    const wasOurs = this.#departed.has(key) || status.managers.includes(fieldManager);
    return wasOurs && this.#showsOurs(status) ? 'withdraw' : undefined;
  }

  async #write(key: string): Promise<void> {
    const status = this.#statuses.get(key);
    // In the middle of a batch, `served` may lag behind the status. The key is examined again when the batch ends.
    if (!status || this.#statuses.changed.has(key)) return;
    const need = this.#need(key, status);
    try {
      if (need === 'publish') await this.#publish(key, status);
      if (need === 'withdraw') await this.#withdraw(key, status);
    } catch (error) {
      // The Ingress has changed or gone, and the watch is about to say so.
      if (!hasStatus(error, 404, 409)) throw error;
    }
  }

  async #publish(key: string, status: IngressStatus): Promise<void> {
    const waitMs = this.#damper.waitMs(key);
    if (waitMs > 0) {
      this.#queue.addAfter(key, waitMs);
      return;
    }
    const entries = this.#addresses.map((address) => (isIP(address) ? { ip: address } : { hostname: address }));
    await this.#patch(key, status, entries);
    if (this.#statuses.get(key) && this.#damper.record(key)) {
      const rivals = status.managers.filter((manager) => manager !== this.#options.fieldManager);
      this.#options.log.warn(
        `The status of Ingress ${key} keeps being overwritten by ${rivals.join(', ') || 'another controller'}, so ` +
          'Portico will write it less often. Give the controllers different classes, or set --update-status=false on one.',
      );
    }
  }

  async #withdraw(key: string, status: IngressStatus): Promise<void> {
    // Others' entries must stay whole, and only their addresses are kept in memory.
    const ingress = await this.#options.client.get(INGRESSES, key);
    if (!ingress || versionOf(ingress) !== status.resourceVersion) return;
    if (!this.#active || this.#need(key, status) !== 'withdraw') return;
    const isOurs = ({ ip = '', hostname = '' }: V1IngressLoadBalancerIngress): boolean =>
      this.#addresses.includes(ip) || this.#addresses.includes(hostname);
    const others = (ingress.status?.loadBalancer?.ingress ?? []).filter((entry) => !isOurs(entry));
    await this.#patch(key, status, others);
    this.#departed.delete(key);
  }

  async #patch(key: string, status: IngressStatus, entries: V1IngressLoadBalancerIngress[]): Promise<void> {
    const { client, fieldManager } = this.#options;
    const patch = {
      metadata: { resourceVersion: status.resourceVersion },
      status: { loadBalancer: { ingress: entries.length > 0 ? entries : null } },
    };
    await client.patch(INGRESSES, key, patch, { subresource: 'status', fieldManager });
  }
}
