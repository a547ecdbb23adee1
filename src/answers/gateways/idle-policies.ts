// A RoutePolicy whose target does not exist, or that nothing uses, gets no status. Its guards hold for nothing.

import { ownerKey } from '../../model/owner.ts';
import { objectKey } from '../../objects/keys.ts';
import { POLICY_ANNOTATION, type PolicyField } from '../../objects/route-policy/schema.ts';
import { likelySpelling } from '../../support/spelling.ts';
import type { Inventory } from '../survey/inventory.ts';
import type { PolicyAttachment } from './policy-attachments.ts';

export interface PolicyIdleness {
  reason: 'MissingTarget' | 'UnusedPolicy';
  field: string;
  message: string;
  fix: string;
}

type Target = PolicyField<'targetRefs'>[number];

function missingTarget(
  { objects, cluster }: Inventory,
  namespace: string,
  target: Target,
  at: number,
): PolicyIdleness[] {
  const { kind, name } = target;
  const collection = kind === 'Gateway' ? 'gateways' : 'listenerSets';
  const key = objectKey(namespace, name);
  if (objects.unlisted.get(collection) === 'forbidden' || objects[collection].get(key)) return [];
  const all = [...objects[collection].values()];
  const siblings = all.filter((other) => other.namespace === namespace).map((other) => other.name);
  const meant = likelySpelling(name, siblings);
  const namesake = all.find((other) => other.name === name);
  const fixes = [
    meant && `Did you mean ${meant}?`,
    namesake && `A policy targets only its own namespace. Move it to ${namesake.namespace}.`,
  ];
  const [absence, fix] = cluster
    ? ['does not exist, so', 'Create it, or correct the name.']
    : ['is not in these files. Without it,', 'Add it, or make sure that the cluster has it.'];
  return [
    {
      reason: 'MissingTarget',
      field: `spec.targetRefs[${at}].name`,
      message: `The ${ownerKey({ kind, key })} ${absence} the policy does not hold there.`,
      fix: fixes.find(Boolean) ?? fix,
    },
  ];
}

function unused({ objects, cluster }: Inventory): PolicyIdleness[] {
  if (['httpRoutes', 'grpcRoutes'].some((kind) => objects.unlisted.get(kind) === 'forbidden')) return [];
  return [
    {
      reason: 'UnusedPolicy',
      field: '',
      message: `It has no targetRefs, and no route or Ingress ${cluster ? '' : 'in these files '}names it.`,
      fix: `Name it in a rule's ExtensionRef filter or in the annotation ${POLICY_ANNOTATION}, or give it targetRefs.`,
    },
  ];
}

export function idlenessOf(
  key: string,
  attachments: readonly PolicyAttachment[],
  inventory: Inventory,
): PolicyIdleness[] {
  const policy = inventory.objects.routePolicies.get(key);
  if (!policy) return [];
  if (attachments.length === 0) return unused(inventory);
  return (policy.spec.targetRefs ?? []).flatMap((target, at) => missingTarget(inventory, policy.namespace, target, at));
}
