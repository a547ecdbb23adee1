import type { Collection } from '../incremental/collection.ts';
import { feed } from '../incremental/feed.ts';
import type { Graph } from '../incremental/graph.ts';
import type { Reader } from '../incremental/reader.ts';
import type { ObjectRef } from '../model/owner.ts';
import { GATEWAY_GROUP, type Reference } from '../objects/gateway-api/types.ts';
import { objectKey, splitKey } from '../objects/keys.ts';
import type { ReadonlyObjects } from '../objects/objects.ts';
import type { GatewayFault } from './faults.ts';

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

/** The key of the object that `holder` refers to. */
export function keyOfReferent(holder: ObjectRef, { namespace, name }: Reference): string {
  return objectKey(namespace || splitKey(holder.key)[0], name);
}

/** The fault, if the reference leads to another namespace without a grant. It never tells whether the object exists. */
export function missingGrant(
  read: Reader,
  grants: Grants,
  holder: ObjectRef,
  reference: Reference,
  field: string,
): GatewayFault | undefined {
  const from = { group: GATEWAY_GROUP, kind: holder.kind, namespace: splitKey(holder.key)[0] };
  const to = { ...reference, namespace: reference.namespace || from.namespace };
  if (to.namespace === from.namespace) return undefined;
  if ([to.name, EVERY_NAME].some((name) => read.get(grants, grantKey(from, to, name)))) return undefined;
  return {
    reason: 'RefNotPermitted',
    field,
    message: `No ReferenceGrant allows the use of the ${to.kind} ${objectKey(to.namespace, to.name)}.`,
    fix: `Create one in ${to.namespace}, from the kind ${from.kind} in ${from.namespace} to the kind ${to.kind}.`,
  };
}
