// What RoutePolicies are attached to as the objects are written, whichever controller serves those.

import { type ObjectRef, ownerKey } from '../../model/owner.ts';
import { objectKey, splitKey } from '../../objects/keys.ts';
import type { ReadonlyObjects } from '../../objects/objects.ts';
import { POLICY_ANNOTATION, POLICY_GROUP, ROUTE_POLICY } from '../../objects/route-policy/schema.ts';
import { byKey } from '../survey/survey.ts';
import { routesIn, type WrittenRoute } from './objects.ts';

export interface PolicyAttachment {
  /** Such as `Gateway infra/edge`. */
  object: string;
  sectionName?: string;
}

function namesInFilters({ spec }: WrittenRoute): string[] {
  const holders = (spec.rules ?? []).flatMap((rule) => [rule, ...(rule.backendRefs ?? [])]);
  const references = holders.flatMap(({ filters = [] }) => filters.flatMap(({ extensionRef }) => extensionRef ?? []));
  return references
    .filter(({ group, kind }) => group === POLICY_GROUP && kind === ROUTE_POLICY)
    .map(({ name }) => name);
}

/** By the policy's key: its targets, and then the routes and Ingresses that name it. */
export function policyAttachmentsIn(objects: ReadonlyObjects): Map<string, PolicyAttachment[]> {
  const attachments = new Map<string, PolicyAttachment[]>();
  for (const [key, { namespace, spec }] of objects.routePolicies.entries()) {
    const targets = (spec.targetRefs ?? []).map(({ kind, name, sectionName }) => ({
      object: ownerKey({ kind, key: objectKey(namespace, name) }),
      sectionName,
    }));
    attachments.set(key, targets);
  }
  const addUser = (user: ObjectRef, names: string[]): void => {
    const [namespace] = splitKey(user.key);
    for (const name of new Set(names)) attachments.get(objectKey(namespace, name))?.push({ object: ownerKey(user) });
  };
  for (const route of routesIn(objects)) addUser(route.object, namesInFilters(route));
  for (const [key, { annotations }] of [...objects.ingresses.entries()].sort(byKey)) {
    const names = annotations[POLICY_ANNOTATION]?.split(',').map((name) => name.trim());
    addUser({ kind: 'Ingress', key }, names ?? []);
  }
  return attachments;
}
