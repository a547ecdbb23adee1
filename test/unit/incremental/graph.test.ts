import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import type { Collection } from '../../../src/incremental/collection.ts';
import { feed } from '../../../src/incremental/feed.ts';
import { Graph } from '../../../src/incremental/graph.ts';
import { Scheduler } from '../../../src/incremental/scheduler.ts';
import { equal } from '../../../src/support/equal.ts';

const runs = (graph: Graph, name: string) => graph.statistics()[name]?.computations;
const keysHeld = (graph: Graph) => Object.values(graph.statistics()).reduce((sum, { keys }) => sum + keys, 0);

function changesOf<T>(collection: Collection<T>): string[] {
  const seen: string[] = [];
  collection.onChange((key, value, previous) => seen.push(`${key}: ${previous} to ${value}`));
  return seen;
}

describe('derived collections', () => {
  it('run the foot of a diamond once, with both sides new', () => {
    const graph = new Graph();
    const numbers = graph.input<number>('numbers');
    const doubled = graph.derive('doubled', numbers, (value) => value * 2);
    const squared = graph.derive('squared', numbers, (value) => value ** 2);
    const both = graph.derive('both', doubled, (value, read, key) => `${value}+${read.get(squared, key)}`);
    const seen = changesOf(both);
    for (const value of [3, 5]) {
      numbers.set('a', value);
      graph.settle();
    }
    assert.deepEqual(seen, ['a: undefined to 6+9', 'a: 6+9 to 10+25']);
    assert.equal(runs(graph, 'both'), 2);
  });

  it('stop a change at an equal result', () => {
    const graph = new Graph();
    const numbers = graph.input<number>('numbers');
    const parity = graph.derive('parity', numbers, (value) => ({ odd: value % 2 === 1 }));
    graph.derive('words', parity, ({ odd }) => (odd ? 'odd' : 'even'));
    for (const value of [1, 3, 3]) {
      numbers.set('a', value);
      graph.settle();
    }
    assert.deepEqual([runs(graph, 'parity'), runs(graph, 'words')], [2, 1]);
  });

  it('see only the last of the writes in a batch', () => {
    const graph = new Graph();
    const numbers = graph.input<number>('numbers');
    const seen = changesOf(graph.derive('same', numbers, (value) => value));
    numbers.set('kept', 1);
    numbers.set('kept', 2);
    numbers.set('fleeting', 1);
    numbers.set('fleeting', undefined);
    graph.settle();
    assert.deepEqual(seen, ['kept: undefined to 2']);
  });

  it('follow what they read last, absent keys included', () => {
    const graph = new Graph();
    const [numbers, pointers] = [graph.input<number>('numbers'), graph.input<string>('pointers')];
    const found = graph.derive('found', pointers, (target, read) => read.get(numbers, target));
    pointers.set('p', 'a');
    graph.settle();
    numbers.set('a', 1);
    graph.settle();
    assert.equal(found.get('p'), 1);

    pointers.set('p', 'b');
    graph.settle();
    numbers.set('a', 2);
    graph.settle();
    assert.deepEqual([found.get('p'), runs(graph, 'found')], [undefined, 3]);
  });

  it('keep a failure to its key, and recover from it', () => {
    const failures: string[] = [];
    const graph = new Graph((_, collection, key) => failures.push(`${collection} ${key}`));
    const texts = graph.input<string>('texts');
    const parsed = graph.derive('parsed', texts, (text) => JSON.parse(text));
    texts.set('a', '1');
    graph.settle();
    texts.set('a', '{');
    texts.set('b', '2');
    graph.settle();
    assert.deepEqual([parsed.get('a'), parsed.get('b'), failures], [1, 2, ['parsed a']]);
    texts.set('a', '3');
    graph.settle();
    assert.equal(parsed.get('a'), 3);
  });
});

describe('a memo', () => {
  it('is computed once for all its readers, and forgotten with the last', () => {
    const graph = new Graph();
    const [numbers, pointers] = [graph.input<number>('numbers'), graph.input<string>('pointers')];
    const shared = graph.memo('shared', (key, read) => read.get(numbers, key) ?? 0);
    const found = graph.derive('found', pointers, (target, read) => read.get(shared, target));
    for (const key of ['p', 'q']) pointers.set(key, 'a');
    graph.settle();
    numbers.set('a', 7);
    graph.settle();
    assert.deepEqual([[...found.values()], runs(graph, 'shared')], [[7, 7], 2]);

    for (const key of ['p', 'q']) pointers.set(key, undefined);
    graph.settle();
    numbers.set('a', undefined);
    graph.settle();
    assert.deepEqual([keysHeld(graph), runs(graph, 'shared')], [0, 2]);
  });
});

describe('a group', () => {
  it('lists its items by their key whatever the order of writes, and goes when empty', () => {
    const graph = new Graph();
    const teams = graph.input<string>('teams');
    const members = graph.group(
      'members',
      feed(teams, (team, person) => [[team, person]]),
    );
    const write = (person: string, team?: string) => {
      teams.set(person, team);
      graph.settle();
      return Object.fromEntries(members.entries());
    };
    write('zoe', 'red');
    assert.deepEqual(write('ada', 'red'), { red: ['ada', 'zoe'] });
    assert.deepEqual(write('zoe', 'blue'), { red: ['ada'], blue: ['zoe'] });
    assert.deepEqual(write('ada'), { blue: ['zoe'] });
    write('zoe');
    assert.equal(keysHeld(graph), 0);
  });
});

describe('an input that loads on demand', () => {
  function lazyGraph() {
    const graph = new Graph();
    const [secrets, users] = [graph.input<string>('secrets'), graph.input<string[]>('users')];
    const calls: string[] = [];
    secrets.loadOnDemand({ want: (key) => calls.push(`want ${key}`), release: (key) => calls.push(`release ${key}`) });
    const upper = graph.memo('upper', (key, read) => read.get(secrets, key)?.toUpperCase() ?? '?');
    const joined = graph.derive('joined', users, (keys, read) => read.getAll(upper, keys).join(''));
    return { graph, secrets, users, joined, calls };
  }

  it('is asked for all keys at once, and only their reader waits', () => {
    const { graph, secrets, users, joined, calls } = lazyGraph();
    users.set('waits', ['a', 'b']);
    users.set('free', []);
    graph.settle();
    assert.deepEqual([calls, [...joined.entries()], graph.isLoading], [['want a', 'want b'], [['free', '']], true]);
    secrets.set('a', 'x');
    secrets.set('b', undefined);
    graph.settle();
    assert.deepEqual([joined.get('waits'), graph.isLoading], ['X?', false]);
  });

  it('leaves the old value, and what it was made from, until the new one can be had', () => {
    const { graph, secrets, users, joined, calls } = lazyGraph();
    users.set('u', ['a']);
    graph.settle();
    secrets.set('a', 'x');
    graph.settle();
    users.set('u', ['b']);
    graph.settle();
    assert.deepEqual([joined.get('u'), calls], ['X', ['want a', 'want b']]);
    secrets.set('b', 'y');
    graph.settle();
    assert.deepEqual([joined.get('u'), calls.at(-1)], ['Y', 'release a']);
  });

  it('drops an answer that nobody waits for any longer', () => {
    const { graph, secrets, users, calls } = lazyGraph();
    users.set('u', ['a']);
    graph.settle();
    users.set('u', undefined);
    graph.settle();
    secrets.set('a', 'late');
    graph.settle();
    assert.deepEqual([calls, keysHeld(graph), graph.isLoading], [['want a', 'release a'], 0, false]);
  });
});

describe('a batch', () => {
  it('leaves the writes made while it pauses to the next', () => {
    const graph = new Graph();
    const numbers = graph.input<number>('numbers');
    const seen = changesOf(graph.derive('same', numbers, (value) => value));
    numbers.set('a', 1);
    for (const _pause of graph.batch()) numbers.set('a', 2);
    assert.deepEqual([seen, graph.hasWrites], [['a: undefined to 1'], true]);
  });

  it('is made of the writes that reach the scheduler together', async () => {
    const graph = new Graph();
    const numbers = graph.input<number>('numbers');
    const seen = changesOf(numbers);
    new Scheduler(graph).start();
    for (const value of [2, 4]) {
      numbers.set('a', value - 1);
      numbers.set('a', value);
      await new Promise<void>((resolve) => graph.onSettled(resolve));
    }
    assert.deepEqual(seen, ['a: undefined to 2', 'a: 2 to 4']);
  });
});

it('equal compares plain data', () => {
  assert.equal(equal({ a: [1, { b: Buffer.from('x') }], c: undefined }, { a: [1, { b: Buffer.from('x') }] }), true);
  const unequal = [
    [{ a: 1 }, { a: 1, b: 2 }],
    [[1], [1, 2]],
    [[], {}],
    [null, {}],
    [Buffer.from('x'), Buffer.from('y')],
  ];
  for (const [left, right] of unequal) assert.deepEqual([equal(left, right), equal(right, left)], [false, false]);
});

it('a derivation that yields pauses the batch, and depends on what it read after the pause', () => {
  const graph = new Graph();
  const [names, greetings] = [graph.input<string>('names'), graph.input<string>('greetings')];
  const log: string[] = [];
  const greeted = graph.derive('greeted', names, function* (name, read) {
    log.push('before');
    yield;
    log.push('after');
    return `${read.get(greetings, 'en')} ${name}`;
  });
  names.set('a', 'Ada');
  greetings.set('en', 'Hello');
  for (const _pause of graph.batch()) log.push('pause');
  assert.match(log.join(), /before,pause,after/);
  greetings.set('en', 'Goodbye');
  graph.settle();
  assert.equal(greeted.get('a'), 'Goodbye Ada');
});

describe('a merge', () => {
  function merging() {
    const graph = new Graph();
    const [first, second] = [graph.input<string>('first'), graph.input<string>('second')];
    const byInitial = (source: Collection<string>) => feed(source, (word) => [[word[0], word]]);
    const merged = graph.merge('merged', byInitial(first), byInitial(second));
    return { graph, first, second, seen: changesOf(merged) };
  }

  it('gives a key to the earlier feed, and to the later one in the batch in which that leaves', () => {
    const { graph, first, second, seen } = merging();
    for (const [input, word] of [
      [second, 'ant'],
      [first, 'ape'],
      [first, undefined],
      [second, undefined],
    ] as const) {
      input.set('x', word);
      graph.settle();
    }
    assert.deepEqual(seen, ['a: undefined to ant', 'a: ant to ape', 'a: ape to ant', 'a: ant to undefined']);
    assert.equal(keysHeld(graph), 0);
  });

  it('sees no change in an item that moves to another source key', () => {
    const { graph, first, seen } = merging();
    first.set('x', 'ant');
    graph.settle();
    first.set('x', undefined);
    first.set('y', 'ant');
    graph.settle();
    assert.deepEqual(seen, ['a: undefined to ant']);
  });
});
