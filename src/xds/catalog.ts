import type { Resource, ResourceKind, Resources } from './resource.ts';

/** The resources as of the last batch that settled. A long batch pauses, and proxies are answered meanwhile. */
export class Catalog {
  readonly #resources: Resources;

  constructor(resources: Resources) {
    this.#resources = resources;
  }

  get(kind: ResourceKind, name: string): Resource | undefined {
    const collection = this.#resources[kind];
    return collection.changed.has(name) ? collection.changed.get(name) : collection.get(name);
  }

  *names(kind: ResourceKind): Generator<string> {
    const collection = this.#resources[kind];
    for (const [name] of collection.entries()) {
      if (!collection.changed.has(name)) yield name;
    }
    for (const [name, previous] of collection.changed) {
      if (previous) yield name;
    }
  }
}
