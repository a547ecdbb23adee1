import { equal } from '../support/equal.ts';
import type { Placed, Resource, ResourceChange, ResourceKind, Resources } from './resource.ts';
import { RESOURCE_KINDS } from './resource.ts';

type ByKind<T> = Record<ResourceKind, Map<string, T>>;

const byKind = <T>(): ByKind<T> => Object.fromEntries(RESOURCE_KINDS.map((kind) => [kind, new Map()])) as ByKind<T>;

/** One fleet's resources as of the last batch that settled. It is all that the fleet's proxies can be sent. */
export class FleetView {
  readonly resources = byKind<Resource>();
  /** The listeners that have `hasServerNames`. */
  readonly tlsListeners = new Set<string>();

  set(kind: ResourceKind, name: string, resource: Resource | undefined): void {
    if (resource) this.resources[kind].set(name, resource);
    else this.resources[kind].delete(name);
    if (kind !== 'listeners') return;
    if (resource?.hasServerNames) this.tlsListeners.add(name);
    else this.tlsListeners.delete(name);
  }

  get isEmpty(): boolean {
    return RESOURCE_KINDS.every((kind) => this.resources[kind].size === 0);
  }
}

export type ViewChange = Omit<ResourceChange, 'at'>;

/** Sorts the resources by fleet. A long batch pauses and proxies are answered meanwhile, so views change only after it. */
export class FleetViews {
  readonly #views = new Map<string, FleetView>();
  #gone: (readonly Placed[])[] = [];
  #come: (readonly Placed[])[] = [];

  constructor(resources: Resources) {
    for (const collection of resources) {
      for (const list of collection.values()) this.#come.push(list);
      collection.onChange((_, current, previous) => {
        if (previous) this.#gone.push(previous);
        if (current) this.#come.push(current);
      });
    }
  }

  of(fleet: string): FleetView {
    const view = this.#views.get(fleet) ?? new FleetView();
    this.#views.set(fleet, view);
    return view;
  }

  /** For a fleet that no proxy is connected to. */
  forgetIfEmpty(fleet: string): void {
    if (this.#views.get(fleet)?.isEmpty) this.#views.delete(fleet);
  }

  /** Brings the views up to date, and returns what has changed in each, by fleet. */
  update(): Map<string, ViewChange[]> {
    const changes = new Map<string, ViewChange[]>();
    for (const [fleet, wanted] of this.#takeWanted()) {
      const view = this.of(fleet);
      const own: ViewChange[] = [];
      for (const kind of RESOURCE_KINDS) {
        for (const [name, current] of wanted[kind]) {
          const previous = view.resources[kind].get(name);
          if (equal(current, previous)) continue;
          view.set(kind, name, current);
          own.push({ kind, name, current, previous });
        }
      }
      if (own.length > 0) changes.set(fleet, own);
    }
    return changes;
  }

  #takeWanted(): Map<string, ByKind<Resource | undefined>> {
    const wanted = new Map<string, ByKind<Resource | undefined>>();
    const note = ({ fleets, kind, name }: Placed, resource: Resource | undefined): void => {
      for (const fleet of fleets) {
        const own = wanted.get(fleet) ?? byKind();
        wanted.set(fleet, own);
        own[kind].set(name, resource);
      }
    };
    // What has gone is noted first, since its name may have come again under another key.
    for (const placed of this.#gone.flat()) note(placed, undefined);
    for (const placed of this.#come.flat()) note(placed, placed.resource);
    this.#gone = [];
    this.#come = [];
    return wanted;
  }
}
