import assert from 'node:assert/strict';
import { it } from 'node:test';
import { feed } from '../../../src/incremental/feed.ts';
import { Graph } from '../../../src/incremental/graph.ts';
import { Scheduler } from '../../../src/incremental/scheduler.ts';
import { until } from '../../rig/wait.ts';

function setUp() {
  const errors: string[] = [];
  const graph = new Graph((_, collection, key) => errors.push(`${collection} ${key}`));
  const input = graph.input<string>('input');
  const write = (values: Record<string, string | undefined>): void => {
    for (const [key, value] of Object.entries(values)) input.set(key, value);
    graph.settle();
  };
  const standing = () => [...graph.failures()].map(([{ name }, key]) => `${name} ${key}`);
  return { graph, input, errors, write, standing };
}

function checked(value: string | undefined): string | undefined {
  if (value === 'poison') throw new Error('a bug');
  return value;
}

it('a feed that throws leaves that key in its groups, until it recovers or goes', () => {
  const { graph, input, write, standing } = setUp();
  const groups = graph.group(
    'groups',
    feed(input, function* (value, key) {
      yield [String(checked(value)), key] as const;
    }),
  );
  const seen = () => Object.fromEntries(groups.entries());
  write({ a: 'x', b: 'x', c: 'poison' });
  write({ a: 'poison', b: 'y' });
  assert.deepEqual([seen(), standing().sort()], [{ x: ['a'], y: ['b'] }, ['groups a', 'groups c']]);
  write({ a: 'y', c: undefined });
  assert.deepEqual([seen(), standing()], [{ y: ['a', 'b'] }, []]);
});

it('a derivation whose stand-in throws too keeps its value, and recovers', () => {
  const { graph, input, write, standing } = setUp();
  const derived = graph.derive('derived', input, checked, { whenFailing: checked });
  write({ a: 'x', b: 'x' });
  write({ a: 'poison', b: 'y' });
  assert.deepEqual([[...derived.values()], standing()], [['x', 'y'], ['derived a']]);
  write({ a: undefined });
  assert.deepEqual([[...derived.values()], standing()], [['y'], []]);
});

it('a listener that throws misses one key, and other listeners none', () => {
  const { input, write, standing } = setUp();
  const heard: unknown[] = [];
  input.onChange((_, value) => heard.push(checked(value)));
  input.onChange((key) => heard.push(key));
  write({ a: 'poison', b: 'y' });
  assert.deepEqual([heard, standing()], [['y', 'a', 'b'], ['input a']]);
  write({ a: 'x' });
  assert.deepEqual(standing(), []);
});

it('a value that cannot be compared, and a loader that throws, cost their own key', () => {
  const { graph, input, errors, write } = setUp();
  const loaded = graph.input<string>('loaded');
  loaded.loadOnDemand({ want: (key) => loaded.set(key, key), release: checked });
  const derived = graph.derive('derived', input, (value, read) => read.get(loaded, value));
  const objects = graph.input<object>('objects');
  objects.set('a', { field: 1 });
  write({ a: 'poison' });
  objects.set('a', Object.defineProperty({}, 'field', { get: () => checked('poison') }));
  objects.set('b', {});
  write({ a: 'x' });
  assert.deepEqual([derived.get('a'), objects.get('b'), errors], ['x', {}, ['objects a', 'loaded poison']]);
});

it('the scheduler outlives a listener that throws after every batch', async () => {
  const { graph, input, errors } = setUp();
  let batches = 0;
  graph.onSettled(() => checked('poison'));
  graph.onSettled(() => batches++);
  new Scheduler(graph).start();
  await until(10_000, () => assert.equal(batches, 1), 1);
  input.set('a', 'x');
  await until(10_000, () => assert.deepEqual([input.get('a'), batches, errors.length], ['x', 2, 2]), 1);
});
