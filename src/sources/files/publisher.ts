import type { Input } from '../../incremental/input.ts';
import { type Entry, KINDS } from '../../objects/kinds.ts';
import { SERVICES_NAMESPACE } from '../../objects/services-mark.ts';
import type { EndpointSlice, Objects } from '../../objects/types.ts';
import { type Catalog, type Edit, idOf } from './catalog.ts';
import { REMOVAL_GRACE_MS } from './limits.ts';

/** Writes the catalog's changes to the inputs: additions and edits at once, and removals after a grace period. */
export class Publisher {
  readonly #objects: Objects;
  readonly #catalog: Catalog;
  /** The objects that no file defines any longer, each with the timer that will remove it. */
  readonly #leaving = new Map<string, NodeJS.Timeout>();

  constructor(objects: Objects, catalog: Catalog) {
    this.#objects = objects;
    this.#catalog = catalog;
  }

  publish(edits: readonly Edit[]): void {
    for (const entry of entriesOf(edits, 'incoming')) {
      this.#leaving.delete(idOf(entry));
      this.#write(entry);
    }
    const gone: Entry[] = [];
    for (const entry of entriesOf(edits, 'outgoing')) {
      if (this.#catalog.get(idOf(entry))) continue;
      if (this.#isRemovedServer(entry)) this.#write(entry);
      else gone.push(entry);
    }
    if (gone.length > 0) this.#removeLater(gone);
  }

  stop(): void {
    for (const timer of this.#leaving.values()) clearTimeout(timer);
    this.#leaving.clear();
  }

  /** A listed service's slices cannot turn up anywhere else, and its removed servers must stop getting traffic. */
  #isRemovedServer({ kind, key, value }: Entry): boolean {
    if (kind !== 'EndpointSlice' || !key.startsWith(`${SERVICES_NAMESPACE}/`)) return false;
    return this.#catalog.get(idOf({ kind: 'Service', key: (value as EndpointSlice).service })) !== undefined;
  }

  #removeLater(entries: readonly Entry[]): void {
    const removeAll = (): void => {
      for (const entry of entries) {
        if (this.#leaving.get(idOf(entry)) !== timer) continue;
        this.#leaving.delete(idOf(entry));
        this.#write(entry);
      }
    };
    const timer = setTimeout(removeAll, REMOVAL_GRACE_MS);
    for (const entry of entries) this.#leaving.set(idOf(entry), timer);
  }

  /** Sets an object to what the catalog now says, which may be nothing. */
  #write({ kind, key }: Entry): void {
    const current = this.#catalog.get(idOf({ kind, key }));
    (this.#objects[KINDS[kind].collection] as Input<unknown>).set(key, current?.value);
    if (kind === 'Ingress') this.#objects.ingressStatuses.set(key, current?.status);
  }
}

function* entriesOf(edits: readonly Edit[], side: keyof Edit): Generator<Entry> {
  for (const edit of edits) {
    for (const document of edit[side]) yield* document.entries;
  }
}
