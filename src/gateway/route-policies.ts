// Which RoutePolicies hold for the routes of a listener.

import type { Collection } from '../incremental/collection.ts';
import { feed } from '../incremental/feed.ts';
import type { Graph } from '../incremental/graph.ts';
import type { Reader } from '../incremental/reader.ts';
import { ownerKey } from '../model/owner.ts';
import { objectKey } from '../objects/keys.ts';
import type { ReadonlyObjects } from '../objects/objects.ts';
import type { PolicyField } from '../objects/route-policy/schema.ts';
import { byRank, rankOf } from './precedence.ts';

/** By `targetKeyOf`. */
export type TargetingPolicies = Collection<readonly { key: string; rank: string }[]>;

/** The `ownerKey` of a Gateway or a ListenerSet, or the key of one of its listeners. */
export function targetKeyOf(namespace: string, { kind, name, sectionName }: PolicyField<'targetRefs'>[number]): string {
  const owner = ownerKey({ kind, key: objectKey(namespace, name) });
  return sectionName ? `${owner} ${sectionName}` : owner;
}

/** It goes by the objects themselves, so a broken policy keeps its targets, and closes them. */
export function indexTargetingPolicies(graph: Graph, objects: ReadonlyObjects): TargetingPolicies {
  return graph.group(
    'targetingPolicies',
    feed(objects.routePolicies, (policy, key) =>
      (policy.spec?.targetRefs ?? []).map(
        (target) => [targetKeyOf(policy.namespace, target), { key, rank: rankOf(policy) }] as const,
      ),
    ),
  );
}

/** Their keys, in the order in which they apply: the Gateway's, the ListenerSet's, the listener's. Of equals, the oldest wins. */
export function policiesOnListener(
  read: Reader,
  targeting: TargetingPolicies,
  gateway: string,
  listenerKey: string,
): string[] {
  const owner = listenerKey.slice(0, listenerKey.lastIndexOf(' '));
  const targets = new Set([ownerKey({ kind: 'Gateway', key: gateway }), owner, listenerKey]);
  const all = [...targets].flatMap((target) => (read.get(targeting, target) ?? []).toSorted(byRank).reverse());
  return [...new Set(all.map(({ key }) => key))];
}
