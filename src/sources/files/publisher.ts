import { objectKey } from '../../objects/keys.ts';
import { kindNamed } from '../../objects/kinds.ts';
import type { Objects } from '../../objects/objects.ts';
import { storeObject } from '../../objects/objects.ts';
import type { RefusedPolicy } from '../../objects/route-policy/kind.ts';
import { ROUTE_POLICY } from '../../objects/route-policy/schema.ts';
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
  #standIns = new Map<string, DefinedObject>();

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

  /** No route names a policy that has targets, so it would be missed in silence. These count where no file in use defines it. */
  standIn(policies: readonly RefusedPolicy[]): void {
    const before = this.#standIns;
    const entries = policies.map((value) => ({
      kind: ROUTE_POLICY,
      key: objectKey(value.namespace, value.name),
      path: [],
      value,
    }));
    this.#standIns = new Map(entries.map((entry) => [idOf(entry), entry]));
    for (const [id, entry] of [...before, ...this.#standIns]) {
      if (!this.#leaving.has(id)) this.#write(entry);
    }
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
    const id = idOf(object);
    if (kind) storeObject(this.#objects, kind, object.key, this.#index.get(id) ?? this.#standIns.get(id));
  }
}

function* entriesOf(edits: readonly Edit[], side: keyof Edit): Generator<DefinedObject> {
  for (const edit of edits) {
    for (const document of edit[side]) yield* document.entries;
  }
}
