import assert from 'node:assert/strict';
import { it } from 'node:test';
import fc from 'fast-check';
import { renderResources } from '../../../src/envoy/resources.ts';
import type { Collection } from '../../../src/incremental/collection.ts';
import { encodeResource, type Resources } from '../../../src/xds/resource.ts';
import { World } from '../ingress/fixture.ts';
import { anyEdit, type Edit, SERVICE } from './edits.ts';

const CONTROLLER = {
  classes: { controllerClass: 'us', ingressClass: 'ours', byName: false, only: false, withoutClass: false },
  defaultBackendService: 'blue/one',
  defaultCertificate: 'blue/first',
};

const AT_FIRST: Edit[] = [
  { collection: 'ingressClasses', key: 'ours', value: { name: 'ours', controller: 'us', isDefault: false } },
  { collection: 'services', key: 'red/one', value: SERVICE },
  { collection: 'services', key: 'red/two', value: SERVICE },
];

function prefixed(resources: Resources): Record<string, Collection<unknown>> {
  return Object.fromEntries(resources.map((all) => [`Envoy's ${all.name}`, all]));
}

const ON_DEMAND: Edit['collection'][] = ['secrets', 'configMaps'];

/** A controller whose Secrets and ConfigMaps arrive only when `deliver` is called, as from a slow API server. */
class Controller {
  readonly world = new World(CONTROLLER);
  readonly #outputs: Record<string, Collection<unknown>> = {
    ...this.world.translation.model,
    ...prefixed(renderResources(this.world.graph, this.world.translation.model, { sidecarPort: 9902 }, encodeResource)),
  };
  readonly #stored = new Map<string, unknown>();
  readonly #wanted = new Map(ON_DEMAND.map((collection) => [collection, new Set<string>()]));

  constructor() {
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

const batch = fc.record({
  edits: fc.array(anyEdit, { minLength: 1, maxLength: 3 }),
  arriving: fc.constantFrom(/^$/, /settings/, /first|tcp/, /./),
  compare: fc.constantFrom(false, false, true),
});

it('after any series of edits, the model and the bytes for Envoy equal those of a fresh build', () => {
  const property = fc.property(fc.array(batch, { minLength: 10, maxLength: 25 }), (batches) => {
    const running = new Controller();
    const history = [...AT_FIRST];
    running.write(history);
    for (const [at, { edits, arriving, compare }] of batches.entries()) {
      running.write(edits);
      history.push(...edits);
      running.deliver((key) => arriving.test(key));
      if (!compare && at < batches.length - 1) continue;
      const fresh = new Controller();
      fresh.write(history);
      assert.deepEqual(running.result(), fresh.result());
    }
  });
  fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: 60 });
});
