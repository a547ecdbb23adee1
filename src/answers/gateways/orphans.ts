// A Gateway whose class does not exist, or a route whose parent does not, gets no status from any controller.

import { keyOfReferent } from '../../gateway/grants.ts';
import { type ObjectRef, ownerKey } from '../../model/owner.ts';
import { GATEWAY_KINDS, ROUTE_COLLECTIONS } from '../../objects/gateway-api/kinds.ts';
import { GATEWAY_GROUP, type Reference } from '../../objects/gateway-api/types.ts';
import { splitKey } from '../../objects/keys.ts';
import { likelySpelling } from '../../support/spelling.ts';
import type { Inventory } from '../survey/inventory.ts';
import { someOf } from '../terminal.ts';

export interface Orphaning {
  reason: 'UnknownClass' | 'NotAttached';
  field: string;
  message: string;
  fix: string;
}

function unknownGatewayClass({ objects }: Inventory, key: string): Orphaning[] {
  const name = objects.gateways.get(key)?.spec.gatewayClassName;
  const isHidden = objects.unlisted.get('gatewayClasses') === 'forbidden';
  if (name === undefined || isHidden || objects.gatewayClasses.get(name)) return [];
  const known = [...objects.gatewayClasses.values()].map((found) => found.name).sort();
  const meant = likelySpelling(name, known);
  const choice = known.length > 0 ? `, or name one of: ${someOf(known)}` : '';
  return [
    {
      reason: 'UnknownClass',
      field: 'spec.gatewayClassName',
      message: `There is no GatewayClass ${name}, so no controller serves the Gateway.`,
      fix: meant ? `Did you mean ${meant}?` : `Create that GatewayClass${choice}.`,
    },
  ];
}

function missingParent(
  { objects, seesGatewaysOnlyIn }: Inventory,
  child: ObjectRef,
  reference: Reference,
  field: string,
): Orphaning[] {
  const collection = (['gateways', 'listenerSets'] as const).find(
    (name) => GATEWAY_KINDS[name].kind === reference.kind,
  );
  if (reference.group !== GATEWAY_GROUP || !collection || objects.unlisted.get(collection) === 'forbidden') return [];
  const parent = { kind: reference.kind, key: keyOfReferent(child, reference) };
  const isHidden = seesGatewaysOnlyIn !== undefined && splitKey(parent.key)[0] !== seesGatewaysOnlyIn;
  if (isHidden || objects[collection].get(parent.key)) return [];
  const namesake = [...objects[collection].values()].find(({ name }) => name === reference.name);
  const fix = namesake
    ? `Did you mean the one in the namespace ${namesake.namespace}?`
    : 'Create it, or correct the name.';
  return [{ reason: 'NotAttached', field, message: `The ${ownerKey(parent)} does not exist.`, fix }];
}

/** Nothing for files, which need no class, and whose parents may well be elsewhere. */
export function orphaningsOf(object: ObjectRef, inventory: Inventory): Orphaning[] {
  const { cluster, objects } = inventory;
  if (!cluster) return [];
  if (object.kind === 'Gateway') return unknownGatewayClass(inventory, object.key);
  const set = object.kind === 'ListenerSet' ? objects.listenerSets.get(object.key) : undefined;
  if (set) return missingParent(inventory, object, set.spec.parentRef, 'spec.parentRef');
  const collection = ROUTE_COLLECTIONS.find((name) => GATEWAY_KINDS[name].kind === object.kind);
  const parentRefs = (collection && objects[collection].get(object.key)?.spec.parentRefs) ?? [];
  return parentRefs.flatMap((reference, at) => missingParent(inventory, object, reference, `spec.parentRefs[${at}]`));
}
