// ReferenceGrants: which objects may refer to which in another namespace.
import type { Collection } from '../incremental/collection.ts';
import { feed } from '../incremental/feed.ts';
import type { Graph } from '../incremental/graph.ts';
import type { Reader } from '../incremental/reader.ts';
import type { ReadonlyObjects } from '../objects/objects.ts';

/** Has a key for each kind of reference that some ReferenceGrant allows. */
export type Grants = Collection<number>;

/** Stands for every name. No object can have it. */
const EVERY_NAME = '/';

interface Side {
  group: string;
  kind: string;
  namespace: string;
}

function grantKey(from: Side, to: Side, name: string): string {
  return JSON.stringify([from.group, from.kind, from.namespace, to.group, to.kind, to.namespace, name]);
}

export function indexGrants(graph: Graph, objects: ReadonlyObjects): Grants {
  return graph.count(
    'grants',
    feed(objects.referenceGrants, ({ namespace, spec }) =>
      spec.from.flatMap((from) =>
        spec.to.map((to) => [grantKey(from, { ...to, namespace }, to.name ?? EVERY_NAME), true] as const),
      ),
    ),
  );
}

export function isGranted(read: Reader, grants: Grants, from: Side, to: Side & { name: string }): boolean {
  if (to.namespace === from.namespace) return true;
  return [to.name, EVERY_NAME].some((name) => read.get(grants, grantKey(from, to, name)));
}
