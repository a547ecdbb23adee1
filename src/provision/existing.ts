// The objects that this installation has made, as the API server has them.

import type { Collection } from '../incremental/collection.ts';
import { feed } from '../incremental/feed.ts';
import type { Graph } from '../incremental/graph.ts';
import type { Input } from '../incremental/input.ts';
import { ONLY } from '../incremental/reader.ts';
import type { ApiObject } from '../objects/api-resource.ts';
import { watchAll } from '../sources/cluster/full-store.ts';
import type { ListWatch, WatchContext } from '../sources/cluster/list-watch.ts';
import { PROVISIONED_KINDS, PROVISIONED_PARTS, type Provisioned, type ProvisionedPart } from './kinds.ts';
import { gatewayOfProvisioned, installationSelector } from './ownership.ts';

const withoutManagedFields = (object: ApiObject): ApiObject => ({
  ...object,
  metadata: { ...object.metadata, managedFields: undefined },
});

export class ExistingObjects {
  /** By the Gateway's key. */
  readonly byGateway: Collection<Provisioned>;
  /** Resolves once `byGateway` holds all that may be listed. */
  readonly loaded: Promise<void>;
  readonly #isLoaded: Input<true>;
  readonly #watches: ListWatch<ApiObject>[];

  /** `namespace` is the only one to watch. */
  constructor(graph: Graph, context: WatchContext, installation: string, namespace: string | undefined) {
    const objects = graph.input<[ProvisionedPart, ApiObject]>('provisionedObjects');
    const parts = graph.group(
      'provisionedParts',
      feed(objects, (entry) => {
        const gateway = gatewayOfProvisioned(installation, entry[1]);
        return gateway ? [[gateway, entry] as const] : [];
      }),
    );
    this.byGateway = graph.derive('provisioned', parts, (entries): Provisioned => Object.fromEntries(entries));
    this.#isLoaded = graph.input('provisionedAreLoaded');
    this.loaded = new Promise((resolve) => this.#isLoaded.onChange(() => resolve()));
    const options = { namespace, labelSelector: installationSelector(installation) };
    this.#watches = PROVISIONED_PARTS.map((part) =>
      watchAll<ApiObject, ApiObject>(
        context,
        { resource: PROVISIONED_KINDS[part], options },
        {
          trim: withoutManagedFields,
          write: (key, object) => objects.set(`${part} ${key}`, object && [part, object]),
          // The watch warns of the missing permission, and the refused write then shows in the Gateway's status.
          onUnavailable: () => undefined,
        },
      ),
    );
  }

  async start(): Promise<void> {
    await Promise.all(this.#watches.map((watch) => watch.start()));
    this.#isLoaded.set(ONLY, true);
  }

  stop(): void {
    for (const watch of this.#watches) watch.stop();
  }
}
