import assert from 'node:assert/strict';
import { it } from 'node:test';
import { inGroups } from '../../../src/model/pod-groups.ts';

it('fills each group with as many different pods as the size says, up to 256 groups', () => {
  const expected = [
    { pods: 0, size: 3, sizes: [] },
    { pods: 2, size: 3, sizes: [2] },
    { pods: 6, size: 3, sizes: [3, 3] },
    { pods: 7, size: 3, sizes: [3, 3, 3] },
    { pods: 768, size: 3, sizes: Array(256).fill(3) },
    { pods: 1000, size: 3, sizes: Array(250).fill(4) },
  ];
  for (const { pods, size, sizes } of expected) {
    const endpoints = Array.from({ length: pods }, (_, at) => ({ address: '10.0.0.1', port: 1000 + at }));
    const members: number[] = [];
    for (const { groups } of inGroups(endpoints, size)) {
      for (const group of new Set(groups)) members[group] = (members[group] ?? 0) + 1;
    }
    assert.deepEqual(members, sizes);
  }
});
