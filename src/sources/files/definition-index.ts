import type { FieldPath } from '../../objects/field-path.ts';
import { parseField } from '../../objects/field-path.ts';
import type { TrimmedObject } from '../../objects/objects.ts';
import { equal } from '../../support/equal.ts';
import type { Document } from './document.ts';
import { describePlace, type FileFault, type Place } from './faults.ts';

/** An object as a document defines it. */
export interface DefinedObject extends TrimmedObject {
  kind: string;
  key: string;
  /** Where it is in its document. */
  path: FieldPath;
}

/** The documents that leave and join when a file changes. */
export interface Edit {
  outgoing: readonly Document[];
  incoming: readonly Document[];
}

interface Definition {
  entry: DefinedObject;
  document: Document;
}

export function idOf({ kind, key }: { kind: string; key: string }): string {
  return `${kind} ${key}`;
}

export function editBetween(before: readonly Document[], after: readonly Document[]): Edit {
  const outgoing = new Set(before);
  const incoming = after.filter((document) => !outgoing.delete(document));
  return { outgoing: [...outgoing], incoming };
}

/** Which documents define each object. Several may, and the first one counts. */
export class DefinitionIndex {
  readonly #definitions = new Map<string, Definition[]>();

  get(id: string): DefinedObject | undefined {
    return this.#definitions.get(id)?.[0]?.entry;
  }

  /** Where an object's field is written, or else its nearest parent. `field` is spelt as in a `Problem`. */
  locate(kind: string, key: string, field = ''): Place | undefined {
    const definition = this.#definitions.get(idOf({ kind, key }))?.[0];
    return definition?.document.locate([...definition.entry.path, ...parseField(field)]);
  }

  /** Applies edits as one, and returns a fault for each incoming object that differs from an earlier definition. */
  apply(edits: readonly Edit[]): FileFault[] {
    for (const document of edits.flatMap((edit) => edit.outgoing)) this.#remove(document);
    return edits.flatMap((edit) => edit.incoming).flatMap((document) => this.#add(document));
  }

  undo(edits: readonly Edit[]): void {
    this.apply(edits.map(({ outgoing, incoming }) => ({ outgoing: incoming, incoming: outgoing })));
  }

  #add(document: Document): FileFault[] {
    const faults: FileFault[] = [];
    for (const entry of document.entries) {
      const id = idOf(entry);
      const definitions = this.#definitions.get(id);
      const first = definitions?.[0];
      if (definitions) definitions.push({ entry, document });
      else this.#definitions.set(id, [{ entry, document }]);
      if (!first || equal(first.entry.value, entry.value)) continue;
      const other = describePlace(first.document.locate(first.entry.path));
      const message = `${id} is also defined, differently, at ${other}. Remove or rename one of them.`;
      faults.push({ ...document.locate(entry.path), message });
    }
    return faults;
  }

  #remove(document: Document): void {
    for (const id of new Set(document.entries.map(idOf))) {
      const others = this.#definitions.get(id)?.filter((definition) => definition.document !== document);
      if (others?.length) this.#definitions.set(id, others);
      else this.#definitions.delete(id);
    }
  }
}
