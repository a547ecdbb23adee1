import type { FleetView } from './fleets.ts';
import type { Resource, ResourceKind } from './resource.ts';

/** Turns a resource into what one proxy needs. Most come back as they are. */
export type Fit = (kind: ResourceKind, name: string, resource: Resource) => Resource;

/** What one proxy should have: its fleet's resources, fitted to its pod. */
export class Catalog {
  readonly #view: FleetView;
  readonly #fit: Fit | undefined;

  constructor(view: FleetView, fit?: Fit) {
    this.#view = view;
    this.#fit = fit;
  }

  get tlsListeners(): ReadonlySet<string> {
    return this.#view.tlsListeners;
  }

  fitted(kind: ResourceKind, name: string, resource: Resource | undefined): Resource | undefined {
    return resource && this.#fit ? this.#fit(kind, name, resource) : resource;
  }

  get(kind: ResourceKind, name: string): Resource | undefined {
    return this.fitted(kind, name, this.#view.resources[kind].get(name));
  }

  names(kind: ResourceKind): Iterable<string> {
    return this.#view.resources[kind].keys();
  }
}
