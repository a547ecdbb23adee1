import type { Endpoint } from './backend.ts';

/** Envoy looks at every pod for each group. envoy/policy/affinity.lua has the same number. */
const MAX_GROUPS = 256;

function byAddress(left: Endpoint, right: Endpoint): number {
  if (left.address === right.address) return left.port - right.port;
  return left.address < right.address ? -1 : 1;
}

/** The pods with their groups, which are numbered from 0. The first pods also fill up the last group. */
export function inGroups(pods: readonly Endpoint[], wantedSize: number): Endpoint[] {
  const size = Math.min(Math.max(wantedSize, Math.ceil(pods.length / MAX_GROUPS)), pods.length);
  const groupCount = Math.ceil(pods.length / size);
  const vacancies = groupCount * size - pods.length;
  return pods.toSorted(byAddress).map((pod, at) => {
    const own = Math.floor(at / size);
    return { ...pod, groups: at < vacancies ? [own, groupCount - 1] : [own] };
  });
}
