// Each of these would leave a value stale without a word.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import type { Collection } from '../../../src/incremental/collection.ts';
import { Graph } from '../../../src/incremental/graph.ts';

class Point {}

for (const value of [new Set(), new Map(), new Date(), /a/, new Point()]) {
  const refusal = new RegExp(`A ${value.constructor.name} is not plain data`);

  it(`refuses a ${value.constructor.name} in a collection's first value`, () => {
    const graph = new Graph();
    const numbers = graph.input<number>('numbers');
    graph.derive('wrapped', numbers, () => ({ list: [{ value }] }));
    numbers.set('a', 1);
    assert.throws(() => graph.settle(), refusal);
  });

  it(`refuses a ${value.constructor.name} in a later value, before a change to it can go unseen`, () => {
    const graph = new Graph();
    const things = graph.input<object>('things');
    things.set('plain', {});
    things.set('odd', { value });
    graph.settle();
    things.set('odd', { value: Object.create(Object.getPrototypeOf(value)) });
    assert.throws(() => graph.settle(), refusal);
  });
}

it('refuses a read of a later collection, and of the reader itself', () => {
  for (const target of ['later', 'early']) {
    const graph = new Graph();
    const numbers = graph.input<number>('numbers');
    const all: Record<string, Collection<number>> = {};
    all.early = graph.derive('early', numbers, (_, read, key) => read.get(all[target], key));
    all.later = graph.derive('later', numbers, (value) => value);
    numbers.set('a', 1);
    assert.throws(() => graph.settle(), new RegExp(`early reads ${target}, which settles later`));
  }
});

it('refuses a collection or a loader that comes after the first batch', () => {
  const graph = new Graph();
  const numbers = graph.input<number>('numbers');
  graph.settle();
  assert.throws(() => graph.derive('late', numbers, (value) => value), /late is made after the first batch/);
  assert.throws(() => graph.input('late'), /late is made after the first batch/);
  assert.throws(() => numbers.loadOnDemand({ want() {}, release() {} }), /numbers gets its loader after/);
});
