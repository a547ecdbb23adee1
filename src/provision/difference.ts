// How an object differs from what is wanted. As with `kubectl apply`, an annotation records what was last written, so
// that a field which is no longer wanted can be told from one that the API server or another controller has added.

import type { ApiObject } from '../objects/api-resource.ts';

const RECORD = 'portico.dev/last-applied';

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The object as it is to be written. A Secret's data stays out of the record. */
export function withAppliedRecord(wanted: ApiObject & { data?: unknown }): ApiObject {
  const { data: _, ...recorded } = wanted;
  const annotations = { ...wanted.metadata?.annotations, [RECORD]: JSON.stringify(recorded) };
  return { ...wanted, metadata: { ...wanted.metadata, annotations } };
}

/** The API server adds defaults, and leaves out most empty values. */
function contains(found: unknown, wanted: unknown): boolean {
  if (wanted === undefined || wanted === null) return true;
  if (Array.isArray(wanted)) {
    const items: unknown[] = Array.isArray(found) ? found : [];
    return items.length === wanted.length && wanted.every((item, at) => contains(items[at], item));
  }
  if (!isFields(wanted)) return found === wanted || (found === undefined && !wanted);
  return Object.entries(wanted).every(([key, value]) => contains(isFields(found) ? found[key] : undefined, value));
}

function recordIn({ metadata }: ApiObject): unknown {
  try {
    return JSON.parse(metadata?.annotations?.[RECORD] ?? '{}');
  } catch {
    return {};
  }
}

/** In a merge patch, `null` removes a field. */
function withRemovals(wanted: unknown, previous: unknown): unknown {
  if (!isFields(wanted) || !isFields(previous)) return wanted;
  const patch = { ...wanted };
  for (const [key, value] of Object.entries(previous)) {
    // Without a number of replicas the autoscaler decides. Removing the field would first scale down to one pod.
    if (key === 'replicas' && typeof value === 'number') continue;
    patch[key] = withRemovals(wanted[key], value) ?? null;
  }
  return patch;
}

/** A JSON merge patch that holds only for this version of `found`, or nothing if it is as wanted. */
export function patchTowards(wanted: ApiObject, found: ApiObject): object | undefined {
  const recorded = withAppliedRecord(wanted);
  if (contains(found, recorded)) return undefined;
  const metadata = { ...recorded.metadata, resourceVersion: found.metadata?.resourceVersion };
  return withRemovals({ ...recorded, metadata }, recordIn(found)) as object;
}
