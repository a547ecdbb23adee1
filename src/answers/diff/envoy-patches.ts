import { createTwoFilesPatch } from 'diff';
import { renderResources } from '../../envoy/resources.ts';
import { equal } from '../../support/equal.ts';
import { DEFAULT_PORTS } from '../../support/ports.ts';
import type { Snapshot } from '../../translation/snapshot.ts';
import { type Draft, RESOURCE_KINDS, type ResourceKind, type Resources } from '../../xds/resource.ts';
import { documentOf, draftsOfKind, SECRET_FIELDS } from '../render/documents.ts';
import { paired, type ResourcePatch } from './change.ts';

/** Adds Envoy's resources to a snapshot that has not been read yet. */
export function addResources({ graph, translation }: Snapshot): Resources<Draft> {
  return renderResources(graph, translation.model, { sidecarPort: DEFAULT_PORTS.sidecar }, (_, draft) => draft);
}

function secretsIn(value: unknown): unknown[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([field, part]) => (SECRET_FIELDS.has(field) ? [part] : secretsIn(part)));
}

function patchOf(kind: ResourceKind, name: string, old: Draft | undefined, next: Draft | undefined): string {
  const textOf = (draft?: Draft): string => (draft ? documentOf(kind, name, draft).replace(/^---\n/, '') : '');
  const labelOf = (side: string, draft?: Draft): string => (draft ? `${side}/${kind}/${name}` : '/dev/null');
  // Secret fields are redacted, and no hash of them is shown either: that of a weak password could be reversed.
  const hidesChange = old && next && !equal(secretsIn(old.message), secretsIn(next.message));
  const mark = hidesChange ? '# A redacted key or password has changed.\n' : '';
  const patch = createTwoFilesPatch(labelOf('old', old), labelOf('new', next), textOf(old), textOf(next) + mark);
  return patch.replace(/^=+\n/, '');
}

export function patchesBetween(old: Resources<Draft>, next: Resources<Draft>): ResourcePatch[] {
  return RESOURCE_KINDS.flatMap((kind) =>
    paired(draftsOfKind(old, kind), draftsOfKind(next, kind))
      .filter(([, before, after]) => !equal([before?.message, before?.byZone], [after?.message, after?.byZone]))
      .sort(([left], [right]) => (left < right ? -1 : 1))
      .map(([name, before, after]) => ({ kind, name, patch: patchOf(kind, name, before, after) })),
  );
}
