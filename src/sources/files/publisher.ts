import { kindNamed } from '../../objects/kinds.ts';
import type { Objects } from '../../objects/objects.ts';
import { storeObject } from '../../objects/objects.ts';
import { SERVICES_NAMESPACE } from '../../objects/services-mark.ts';
import type { EndpointSlice } from '../../objects/types.ts';
import type { DefinedObject } from './definition-index.ts';
import { type DefinitionIndex, type Edit, idOf } from './definition-index.ts';
import { REMOVAL_GRACE_MS } from './limits.ts';

/** Writes the index's changes to the inputs: additions and edits at once, and removals after a grace period. */
export class Publisher {
  readonly #objects: Objects;
  readonly #index: DefinitionIndex;
  /** The objects that no file defines any longer, each with the timer that will remove it. */
  readonly #leaving = new Map<string, NodeJS.Timeout>();

  constructor(objects: Objects, index: DefinitionIndex) {
    this.#objects = objects;
    this.#index = index;
  }

  publish(edits: readonly Edit[]): void {
    for (const entry of entriesOf(edits, 'incoming')) {
      this.#leaving.delete(idOf(entry));
      this.#write(entry);
    }
    const gone: DefinedObject[] = [];
    for (const entry of entriesOf(edits, 'outgoing')) {
      if (this.#index.get(idOf(entry))) continue;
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
  #isRemovedServer({ kind, key, value }: DefinedObject): boolean {
    if (kind !== 'EndpointSlice' || !key.startsWith(`${SERVICES_NAMESPACE}/`)) return false;
    return this.#index.get(idOf({ kind: 'Service', key: (value as EndpointSlice).service })) !== undefined;
  }

  #removeLater(entries: readonly DefinedObject[]): void {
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

  /** Sets an object to what the index now says, which may be nothing. */
  #write(object: DefinedObject): void {
    const kind = kindNamed(object.kind);
    if (kind) storeObject(this.#objects, kind, object.key, this.#index.get(idOf(object)));
  }
}

function* entriesOf(edits: readonly Edit[], side: keyof Edit): Generator<DefinedObject> {
  for (const edit of edits) {
    for (const document of edit[side]) yield* document.entries;
  }
}
