import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inGroups } from '../../../src/model/pod-groups.ts';

/** The addresses that serve each bucket. */
function groupsOf(podCount: number, size: number): string[][] {
  const pods = Array.from({ length: podCount }, (_, at) => ({ address: `10.0.0.1`, port: 1000 + at }));
  const groups = Array.from({ length: 256 }, (): string[] => []);
  for (const { port, buckets = [] } of inGroups(pods, size)) {
    assert.ok(buckets.length > 0, 'a pod is idle');
    for (const bucket of buckets) groups[bucket]?.push(String(port));
  }
  return groups;
}

it('gives each bucket as many different pods as the size says, and each pod some buckets', () => {
  const expected = [
    [0, 3, 0],
    [2, 3, 2],
    [6, 3, 3],
    [7, 3, 3],
    [100, 1, 1],
    [768, 3, 3],
    [1000, 3, 4],
  ] as const;
  for (const [pods, size, perBucket] of expected) {
    assert.deepEqual(new Set(groupsOf(pods, size).map((group) => new Set(group).size)), new Set([perBucket]));
  }
});

it('moves only the buckets that a new group takes', () => {
  const before = groupsOf(9, 3);
  const moved = groupsOf(12, 3).filter((group, bucket) => group.join() !== before[bucket]?.join());
  assert.equal(moved.length, 256 / 4);
});
