import type { Reader } from '../incremental/reader.ts';
import type { Problem } from '../model/problem.ts';
import type { ReadonlyObjects } from '../objects/objects.ts';
import { unreadableKey } from '../objects/objects.ts';

export const FIX_FOR_UNREADABLE =
  "The controller's log says why, and it keeps trying. Meanwhile an Envoy that already serves this keeps it as it was.";

/** Tells an object that the API server does not hand over from one that does not exist. Both read as absent. */
export function isUnreadable(read: Reader, objects: ReadonlyObjects, kind: string, key: string): boolean {
  return read.get(objects.unreadable, unreadableKey(kind, key)) !== undefined;
}

export function unreadableConfigMap(key: string, consequence: string): Problem {
  const message = `The ConfigMap cannot be read. ${consequence}`;
  return { object: { kind: 'ConfigMap', key }, field: '', reason: 'Unreadable', message, fix: FIX_FOR_UNREADABLE };
}
