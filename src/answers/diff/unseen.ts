// What the two sides lack for their Gateways to be compared, and what stays uncompared.

import { type ObjectRef, ownerKey } from '../../model/owner.ts';
import { GATEWAY_KINDS, ROUTE_COLLECTIONS } from '../../objects/gateway-api/kinds.ts';
import type { Objects } from '../../objects/objects.ts';
import { equal } from '../../support/equal.ts';
import {
  assumeCertificates,
  assumedCertificatesNote,
  lacksSource,
  mayExist,
} from '../gateways/assumed-certificates.ts';
import { certificateSourcesIn, GATEWAY_COLLECTIONS, type GatewayCollection } from '../gateways/objects.ts';
import type { Inventory } from '../survey/inventory.ts';
import type { ControllerTranslation } from '../survey/survey.ts';
import { someOf } from '../terminal.ts';
import { assumeGateways } from './assumed-gateways.ts';
import { paired } from './change.ts';

/** Returns what was assumed. What only one side has is a change, and is left as it is. */
export function assumeUnseen(sides: readonly ControllerTranslation[], old: Inventory): string[] {
  if (!sides.every(({ translation }) => translation.gatewayApi)) return [];
  const all = sides.map(({ objects }) => objects);
  const gateways = old.cluster ? [] : assumeGateways(all);
  const isUnseen = (source: ObjectRef): boolean =>
    mayExist(old, source) && all.every((one) => lacksSource(one, source));
  const unseen = new Set(all.flatMap(certificateSourcesIn).filter(isUnseen).map(ownerKey));
  const certificates = all.flatMap((objects) => assumeCertificates(objects, (source) => unseen.has(ownerKey(source))));
  for (const { graph } of sides) graph.settle();
  const notes = assumedCertificatesNote(certificates);
  if (gateways.length === 0) return notes;
  const cause = `Neither side holds the Gateway ${someOf(gateways)}`;
  return [`${cause}, so it is assumed to take its routes, on ports that are made up.`, ...notes];
}

/** Whether some object is in view that the grant speaks of. */
function hasGrantee(objects: Objects, key: string): boolean {
  const grantees = objects.referenceGrants.get(key)?.spec.from ?? [];
  return grantees.some(({ kind, namespace }) => {
    const name = GATEWAY_COLLECTIONS.find((collection) => GATEWAY_KINDS[collection].kind === kind);
    return name !== undefined && [...objects[name].values()].some((object) => object.namespace === namespace);
  });
}

function isExamined(
  { objects, translation: { gatewayApi } }: ControllerTranslation,
  name: GatewayCollection,
  key: string,
): boolean {
  if (!gatewayApi) return false;
  if (name === 'gatewayClasses') return gatewayApi.classes.get(key) !== undefined;
  if (name === 'backendTlsPolicies') return Boolean(gatewayApi.policies.get(key)?.ancestors.length);
  if (name === 'referenceGrants') return hasGrantee(objects, key);
  const routes = ROUTE_COLLECTIONS.find((collection) => collection === name);
  const { kind } = GATEWAY_KINDS[name];
  return (routes ? gatewayApi.routes[routes].get(key) : gatewayApi.owners.get(ownerKey({ kind, key }))) !== undefined;
}

/** Names the objects that change, and that none of the translations has read. */
export function unexaminedGatewayNote(
  old: Inventory,
  next: Inventory,
  translations: readonly ControllerTranslation[],
): string[] {
  const changed = GATEWAY_COLLECTIONS.flatMap((name) => {
    const specsIn = ({ objects }: Inventory): Map<string, unknown> =>
      new Map([...objects[name].entries()].map(([key, { spec }]) => [key, spec]));
    return paired(specsIn(old), specsIn(next))
      .filter(
        ([key, before, after]) => !equal(before, after) && !translations.some((one) => isExamined(one, name, key)),
      )
      .map(([key]) => ownerKey({ kind: GATEWAY_KINDS[name].kind, key }));
  });
  if (changed.length === 0) return [];
  return [`The change to ${someOf(changed)} is not shown, since no Gateway that was compared has to do with it.`];
}
