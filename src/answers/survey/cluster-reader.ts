import { explainFailure, hasStatus } from '../../kubernetes/api-error.ts';
import type { ApiClient } from '../../kubernetes/client.ts';
import { type ApiObject, type ApiResource, keyOf } from '../../objects/api-resource.ts';
import { isNamespacedKey } from '../../objects/keys.ts';
import type { Kind, ListedKind } from '../../objects/kinds.ts';
import { type Objects, storeObject, trimFromCluster } from '../../objects/objects.ts';
import { UserError } from '../../support/errors.ts';
import { showProgress } from '../progress.ts';

/** Lists once and gets what is asked for. Unlike a controller it never retries, and it tells a refusal from an absence. */
export class ClusterReader {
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

  /** Lists a kind into `objects`. False if the user may not. */
  store(objects: Objects, kind: ListedKind, namespace: string | undefined): Promise<boolean> {
    return this.list(kind, kind.clusterWide ? undefined : namespace, (object, key) =>
      storeObject(objects, kind, key, trimFromCluster(kind, object)),
    );
  }

  /** Those of the kinds whose CRDs the cluster has, each at the newest version that it serves. */
  async installed(kinds: readonly ListedKind[]): Promise<ListedKind[]> {
    const versionsOf = ({ apiVersion, olderVersions = [] }: ListedKind): string[] => [apiVersion, ...olderVersions];
    const served = new Map<string, string[]>();
    for (const version of new Set(kinds.flatMap(versionsOf))) served.set(version, await this.#pluralsAt(version));
    return kinds.flatMap((kind) => {
      const apiVersion = versionsOf(kind).find((version) => served.get(version)?.includes(kind.plural));
      return apiVersion ? { ...kind, apiVersion } : [];
    });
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

  async #pluralsAt(apiVersion: string): Promise<string[]> {
    try {
      return await this.#client.pluralsAt(apiVersion);
    } catch (error) {
      if (hasStatus(error, 403)) return [];
      throw this.#failure(apiVersion, error);
    }
  }

  #failure(subject: string, error: unknown): UserError {
    return new UserError(`Cannot read ${subject} from ${this.#client.server}: ${explainFailure(error)}`);
  }
}
