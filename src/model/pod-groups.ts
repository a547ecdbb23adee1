import type { Endpoint } from './backend.ts';

// A request's key hashes to one of a fixed number of buckets, and each bucket belongs to one group of pods. Only the
// endpoints say which, so no route changes when pods come and go.

/** envoy/policy/affinity.lua has the same number. */
const BUCKETS = 256;

/** The buckets of each group. Each further group takes its share from the fullest, so few keys move when one is added. */
function shareBuckets(groupCount: number): number[][] {
  const groups = [Array.from({ length: BUCKETS }, (_, bucket) => bucket)];
  while (groups.length < groupCount) {
    const taken: number[] = [];
    while (taken.length < Math.floor(BUCKETS / (groups.length + 1))) {
      const fullest = groups.reduce((most, group) => (group.length > most.length ? group : most));
      taken.push(...fullest.splice(-1));
    }
    groups.push(taken);
  }
  return groups;
}

function byAddress(left: Endpoint, right: Endpoint): number {
  if (left.address === right.address) return left.port - right.port;
  return left.address < right.address ? -1 : 1;
}

/** The pods with their buckets. As in ingress-nginx, the first pods also fill up the last group. */
export function inGroups(pods: readonly Endpoint[], wantedSize: number): Endpoint[] {
  const size = Math.min(Math.max(wantedSize, Math.ceil(pods.length / BUCKETS)), pods.length);
  const grouped = pods.toSorted(byAddress).map((pod) => ({ ...pod, buckets: [] as number[] }));
  for (const [group, buckets] of shareBuckets(Math.ceil(pods.length / size)).entries()) {
    for (let member = 0; member < size; member++) {
      grouped[(group * size + member) % pods.length]?.buckets.push(...buckets);
    }
  }
  return grouped;
}
