import type { Resource, ResourceKind, Resources } from './resource.ts';

/** Turns a resource into what one proxy needs. Most come back as they are. */
export type Fit = (kind: ResourceKind, name: string, resource: Resource) => Resource;

/** The resources as of the last batch that settled. A long batch pauses, and proxies are answered meanwhile. */
export class Catalog {
  readonly #resources: Resources;
  readonly #fit: Fit | undefined;

  constructor(resources: Resources, fit?: Fit) {
    this.#resources = resources;
    this.#fit = fit;
  }

  fitted(kind: ResourceKind, name: string, resource: Resource | undefined): Resource | undefined {
    return resource && this.#fit ? this.#fit(kind, name, resource) : resource;
  }

  get(kind: ResourceKind, name: string): Resource | undefined {
    const collection = this.#resources[kind];
    const settled = collection.changed.has(name) ? collection.changed.get(name) : collection.get(name);
    return this.fitted(kind, name, settled);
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
