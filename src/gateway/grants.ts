import type { Reader } from '../incremental/reader.ts';
import type { ObjectRef } from '../model/owner.ts';
import { GATEWAY_GROUP, type Reference } from '../objects/gateway-api/types.ts';
import { objectKey, splitKey } from '../objects/keys.ts';
import { type Grants, isGranted } from '../references/grants.ts';
import type { GatewayFault } from './faults.ts';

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
  if (isGranted(read, grants, from, to)) return undefined;
  return {
    reason: 'RefNotPermitted',
    field,
    message: `No ReferenceGrant allows the use of the ${to.kind} ${objectKey(to.namespace, to.name)}.`,
    fix: `Create one in ${to.namespace}, from the kind ${from.kind} in ${from.namespace} to the kind ${to.kind}.`,
  };
}
