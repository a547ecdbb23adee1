// The whole graph of a controller, from the objects to Envoy's bytes and the statuses.
import { renderResources } from '../../../src/envoy/resources.ts';
import { wantedStatuses } from '../../../src/gateway/status/wanted.ts';
import type { Collection } from '../../../src/incremental/collection.ts';
import { encodeResource } from '../../../src/xds/resource.ts';
import { CONTROLLER_NAME, FROM_ALL, gateway, listener } from '../../rig/gateway-objects.ts';
import { World } from '../ingress/fixture.ts';
import { type Edit, SERVICE } from './edits.ts';
import { gatewayEdit } from './gateway-edits.ts';

const CONTROLLER = {
  classes: { controllerClass: 'us', ingressClass: 'ours', byName: false, only: false, withoutClass: false },
  defaultBackendService: 'blue/one',
  defaultCertificate: 'blue/first',
  gatewayController: CONTROLLER_NAME,
};

export const AT_FIRST: Edit[] = [
  { collection: 'ingressClasses', key: 'ours', value: { name: 'ours', controller: 'us', isDefault: false } },
  { collection: 'services', key: 'red/one', value: SERVICE },
  { collection: 'services', key: 'red/two', value: SERVICE },
  { collection: 'services', key: 'blue/one', value: SERVICE },
  gatewayEdit('GatewayClass', 'portico', { controllerName: CONTROLLER_NAME }),
  gatewayEdit('Gateway', 'red/edge', gateway('red/edge', [listener('l0', 'HTTP', 80, FROM_ALL)]).spec),
];

function prefixed(collections: readonly Collection<unknown>[]): Record<string, Collection<unknown>> {
  return Object.fromEntries(collections.map((all) => [`derived: ${all.name}`, all]));
}

const ON_DEMAND: Edit['collection'][] = ['secrets', 'configMaps'];

/** A controller whose Secrets and ConfigMaps arrive only when `deliver` is called, as from a slow API server. */
export class Controller {
  readonly world: World;
  readonly #outputs: Record<string, Collection<unknown>>;
  readonly #stored = new Map<string, unknown>();
  readonly #wanted = new Map(ON_DEMAND.map((collection) => [collection, new Set<string>()]));

  constructor(sharedGateway?: string) {
    this.world = new World({ ...CONTROLLER, sharedGateway });
    const { graph, translation } = this.world;
    this.#outputs = {
      ...translation.model,
      ...prefixed(Object.values(wantedStatuses(graph, translation.gatewayApi))),
      ...prefixed(renderResources(graph, translation.model, { sidecarPort: 9902 }, encodeResource)),
    };
    for (const [collection, keys] of this.#wanted) {
      this.world.objects[collection].loadOnDemand({ want: (key) => keys.add(key), release: (key) => keys.delete(key) });
    }
  }

  write(edits: Edit[]): void {
    for (const { collection, key, value } of edits) {
      if (this.#wanted.has(collection)) this.#stored.set(`${collection} ${key}`, value);
      else this.world.objects[collection].set(key, value as never);
    }
    this.world.graph.settle();
  }

  /** Answers for the keys that `isDue` picks, so that they arrive in any order. */
  deliver(isDue = (_key: string) => true): void {
    for (const [collection, keys] of this.#wanted) {
      for (const key of [...keys].filter(isDue))
        this.world.objects[collection].set(key, this.#stored.get(`${collection} ${key}`) as never);
    }
    this.world.graph.settle();
  }

  /** All that it serves once nothing is awaited, and how many keys it holds for that. */
  result(): unknown {
    do this.deliver();
    while (this.world.graph.isLoading);
    const served = Object.entries(this.#outputs).map(([name, output]) => [name, Object.fromEntries(output.entries())]);
    const held = Object.entries(this.world.graph.statistics()).map(([name, { keys }]) => [name, keys]);
    return JSON.parse(JSON.stringify({ served: Object.fromEntries(served), held: Object.fromEntries(held) }));
  }
}
