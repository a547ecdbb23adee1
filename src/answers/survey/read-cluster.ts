import { explainFailure, hasStatus } from '../../kubernetes/api-error.ts';
import type { ApiClient } from '../../kubernetes/client.ts';
import { type ApiObject, type ApiResource, keyOf, resource } from '../../objects/api-resource.ts';
import { GATEWAY_KINDS } from '../../objects/gateway-api/kinds.ts';
import { isNamespacedKey } from '../../objects/keys.ts';
import type { CollectionName, Kind, ListedKind } from '../../objects/kinds.ts';
import { ALL_KINDS } from '../../objects/kinds.ts';
import { storeObject, trimFromCluster } from '../../objects/objects.ts';
import { UserError } from '../../support/errors.ts';
import { showProgress } from '../progress.ts';
import type { Inventory } from './inventory.ts';
import { emptyInventory } from './inventory.ts';
import { workloadsIn } from './workloads.ts';

const WORKLOAD_KINDS = [
  resource('apps/v1', 'Deployment', 'deployments'),
  resource('apps/v1', 'DaemonSet', 'daemonsets'),
];

/** Lists once and gets what is asked for. Unlike a controller it never retries, and it tells a refusal from an absence. */
class ClusterReader {
  readonly refused = new Set<string>();
  readonly #client: ApiClient;
  readonly #fetched = new Map<string, Promise<unknown>>();

  constructor(client: ApiClient) {
    this.#client = client;
  }

  /** False if the user may not list them. */
  async list<R extends ApiObject>(
    resource: ApiResource<R>,
    namespace: string | undefined,
    take: (object: R, key: string) => void,
  ): Promise<boolean> {
    let count = 0;
    try {
      showProgress(`Listing ${resource.plural} from ${this.#client.server}`);
      for await (const { items } of this.#client.list(resource, { namespace })) {
        for (const object of items) take(object, keyOf(object));
        count += items.length;
        showProgress(`Listing ${resource.plural}: ${count}`);
      }
      return true;
    } catch (error) {
      if (hasStatus(error, 403)) return false;
      throw this.#failure(resource.plural, error);
    }
  }

  /** Asks for each object only once, however many controllers refer to it. */
  fetch(kind: Kind, key: string): Promise<unknown> {
    const name = `${kind.kind} ${key}`;
    const answer = this.#fetched.get(name) ?? this.#get(kind, key, name);
    this.#fetched.set(name, answer);
    return answer;
  }

  async #get(kind: Kind, key: string, name: string): Promise<unknown> {
    try {
      const object = isNamespacedKey(key) ? await this.#client.get(kind, key) : undefined;
      showProgress(`Reading ${name}`);
      return object && kind.trim(object);
    } catch (error) {
      if (!hasStatus(error, 403)) throw this.#failure(name, error);
      this.refused.add(name);
      return undefined;
    }
  }

  #failure(subject: string, error: unknown): UserError {
    return new UserError(`Cannot read ${subject} from ${this.#client.server}: ${explainFailure(error)}`);
  }
}

export interface ClusterScope {
  /** All of them if absent. */
  namespace?: string;
  /** Whether Services and their endpoints are needed. */
  backends: boolean;
}

/** Returns false if Deployments or DaemonSets may not be listed. */
async function readWorkloads(reader: ClusterReader, { workloads, notes }: Inventory): Promise<boolean> {
  const hidden: string[] = [];
  for (const resource of WORKLOAD_KINDS) {
    const take = (object: ApiObject): unknown => workloads.push(...workloadsIn({ ...object, kind: resource.kind }));
    if (!(await reader.list(resource, undefined, take))) hidden.push(`${resource.kind}s`);
  }
  if (hidden.length === 0) return true;
  notes.push(
    `You may not list ${hidden.join(' or ')}, so the flags of a controller that runs as one are unknown. ` +
      'Give them here, above all --configmap.',
  );
  return false;
}

/** A command fails if it may not list these kinds. */
const ESSENTIAL: readonly CollectionName[] = ['ingresses', 'services'];
const BACKENDS: readonly CollectionName[] = ['services', 'endpointSlices'];

const WITHOUT: Partial<Record<CollectionName, string>> = {
  ingressClasses: 'You may not list IngressClasses, so classes are told apart by their names alone.',
  endpointSlices: 'You may not list EndpointSlices, so every Service is taken to have no pods.',
};

async function readKind(
  reader: ClusterReader,
  kind: ListedKind,
  { objects, notes }: Inventory,
  namespace?: string,
): Promise<void> {
  const take = (object: ApiObject, key: string): void => storeObject(objects, kind, key, trimFromCluster(kind, object));
  if (await reader.list(kind, kind.clusterWide ? undefined : namespace, take)) return;
  if (ESSENTIAL.includes(kind.collection)) {
    const fix = namespace ? 'Ask for that permission.' : 'Ask for that permission, or name one with --watch-namespace.';
    throw new UserError(`You may not list ${kind.plural} in ${namespace ?? 'all namespaces'}. ${fix}`);
  }
  objects.unlisted.set(kind.collection, 'forbidden');
  const note = WITHOUT[kind.collection];
  if (note) notes.push(note);
}

export async function readCluster(client: ApiClient, { namespace, backends }: ClusterScope): Promise<Inventory> {
  const reader = new ClusterReader(client);
  const inventory = emptyInventory();
  for (const kind of ALL_KINDS) {
    if (kind.collection in GATEWAY_KINDS) continue;
    const isNeeded = kind.loading !== 'referred to' && (backends || !BACKENDS.includes(kind.collection));
    if (isNeeded) await readKind(reader, kind, inventory, namespace);
  }
  const seesWorkloads = await readWorkloads(reader, inventory);
  inventory.graph.settle();
  return {
    ...inventory,
    cluster: client.server,
    isPartial: inventory.objects.unlisted.get('ingressClasses') !== undefined || !seesWorkloads,
    refused: reader.refused,
    fetch: (kind, key) => reader.fetch(kind, key),
  };
}
