import { explainFailure, hasStatus } from '../../kubernetes/api-error.ts';
import type { ApiClient } from '../../kubernetes/client.ts';
import * as kinds from '../../objects/api-resource.ts';
import { type ApiObject, isNamespacedKey, keyOf, type Resource } from '../../objects/api-resource.ts';
import * as trim from '../../objects/trim.ts';
import { UserError } from '../../support/errors.ts';
import { showProgress } from '../progress.ts';
import { emptyReading, type Reading } from './reading.ts';
import { workloadsIn } from './workloads.ts';

const WORKLOAD_KINDS = [
  kinds.resource('apps/v1', 'Deployment', 'deployments'),
  kinds.resource('apps/v1', 'DaemonSet', 'daemonsets'),
];

/** Lists once and gets what is asked for. Unlike a controller it never retries, and it tells a refusal from an absence. */
class ClusterReader {
  readonly refused = new Set<string>();
  readonly #client: ApiClient;

  constructor(client: ApiClient) {
    this.#client = client;
  }

  /** False if the user may not list them. */
  async list<R extends ApiObject>(
    resource: Resource<R>,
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

  /** As `list`, for what nothing can be said without. */
  async require<R extends ApiObject>(
    resource: Resource<R>,
    namespace: string | undefined,
    take: (object: R, key: string) => void,
  ): Promise<void> {
    if (await this.list(resource, namespace, take)) return;
    const fix = namespace ? 'Ask for that permission.' : 'Ask for that permission, or name one with --watch-namespace.';
    throw new UserError(`You may not list ${resource.plural} in ${namespace ?? 'all namespaces'}. ${fix}`);
  }

  fetcher<R extends ApiObject, T>(
    resource: Resource<R>,
    trimmed: (object: R) => T,
  ): (key: string) => Promise<T | undefined> {
    const answers = new Map<string, Promise<T | undefined>>();
    const get = async (key: string): Promise<T | undefined> => {
      try {
        const object = isNamespacedKey(key) ? await this.#client.get(resource, key) : undefined;
        showProgress(`Reading ${resource.kind} ${key}`);
        return object && trimmed(object);
      } catch (error) {
        if (!hasStatus(error, 403)) throw this.#failure(`${resource.kind} ${key}`, error);
        this.refused.add(`${resource.kind} ${key}`);
        return undefined;
      }
    };
    return (key: string): Promise<T | undefined> => {
      const answer = answers.get(key) ?? get(key);
      answers.set(key, answer);
      return answer;
    };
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

/** False if some may not be listed. */
async function readWorkloads(reader: ClusterReader, { workloads, notes }: Reading): Promise<boolean> {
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

export async function readCluster(client: ApiClient, { namespace, backends }: ClusterScope): Promise<Reading> {
  const reader = new ClusterReader(client);
  const reading = emptyReading();
  const { objects, notes } = reading;
  await reader.require(kinds.INGRESSES, namespace, (object, key) => {
    objects.ingresses.set(key, trim.trimIngress(object));
    objects.ingressStatuses.set(key, trim.trimIngressStatus(object));
  });
  const seesClasses = await reader.list(kinds.INGRESS_CLASSES, undefined, (object, key) =>
    objects.ingressClasses.set(key, trim.trimIngressClass(object)),
  );
  if (!seesClasses) {
    objects.forbidden.set('ingressClasses', true);
    notes.push('You may not list IngressClasses, so classes are told apart by their names alone.');
  }
  const seesNamespaces = await reader.list(kinds.NAMESPACES, undefined, (object, key) =>
    objects.namespaces.set(key, trim.trimNamespace(object)),
  );
  if (!seesNamespaces) objects.forbidden.set('namespaces', true);
  const seesWorkloads = await readWorkloads(reader, reading);
  if (backends) {
    await reader.require(kinds.SERVICES, namespace, (object, key) =>
      objects.services.set(key, trim.trimService(object)),
    );
    const seesPods = await reader.list(kinds.ENDPOINT_SLICES, namespace, (object, key) => {
      if (object.addressType !== 'FQDN') objects.endpointSlices.set(key, trim.trimEndpointSlice(object));
    });
    if (!seesPods) notes.push('You may not list EndpointSlices, so every Service is taken to have no pods.');
  }
  reading.graph.settle();
  const fetchers = {
    secrets: reader.fetcher(kinds.SECRETS, trim.trimSecret),
    configMaps: reader.fetcher(kinds.CONFIG_MAPS, trim.trimConfigMap),
  };
  const isPartial = !seesClasses || !seesWorkloads;
  return { ...reading, cluster: client.server, isPartial, refused: reader.refused, fetchers };
}
