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
  return Object.fromEntries(Object.entries(resources).map(([kind, all]) => [`Envoy's ${kind}`, all]));
}

/** A controller whose Secrets arrive only when `deliver` is called, as from a slow API server. */
class Controller {
  readonly world = new World(CONTROLLER);
  readonly #outputs: Record<string, Collection<unknown>> = {
    ...this.world.translation.model,
    ...prefixed(renderResources(this.world.graph, this.world.translation.model, { sidecarPort: 9902 }, encodeResource)),
  };
  readonly #secrets = new Map<string, unknown>();
  readonly #wanted = new Set<string>();

  constructor() {
    const wanted = this.#wanted;
    this.world.objects.secrets.loadOnDemand({ want: (key) => wanted.add(key), release: (key) => wanted.delete(key) });
  }

  write(edits: Edit[]): void {
    for (const { collection, key, value } of edits) {
      if (collection === 'secrets') this.#secrets.set(key, value);
      else this.world.objects[collection].set(key, value as never);
    }
    this.world.graph.settle();
  }

  deliver(): void {
    for (const key of this.#wanted) this.world.objects.secrets.set(key, this.#secrets.get(key) as never);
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
  afterwards: fc.constantFrom('go on', 'deliver', 'compare'),
});

it('after any series of edits, the model and the bytes for Envoy equal those of a fresh build', () => {
  const property = fc.property(fc.array(batch, { minLength: 10, maxLength: 25 }), (batches) => {
    const running = new Controller();
    const history = [...AT_FIRST];
    running.write(history);
    for (const [at, { edits, afterwards }] of batches.entries()) {
      running.write(edits);
      history.push(...edits);
      if (afterwards === 'deliver') running.deliver();
      if (afterwards !== 'compare' && at < batches.length - 1) continue;
      const fresh = new Controller();
      fresh.write(history);
      assert.deepEqual(running.result(), fresh.result());
    }
  });
  fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: 60 });
});
