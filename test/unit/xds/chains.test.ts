import assert from 'node:assert/strict';
import { it } from 'node:test';
import { mockClock, Stream, World } from './fixture.ts';

const HOUR_AND_A_CHECK_MS = 4_000_000;

function setUp(chains: string[]) {
  const world = new World().put('listeners', 'https', '1', { discoversChains: true });
  for (const name of chains) world.put('chains', name);
  const stream = Stream.synced(world);
  stream.ask('chains', { subscribe: chains });
  stream.acceptAll();
  stream.news();
  return { world, stream };
}

it('a chain that has gone is emptied after an hour, but not while the proxy refuses the listener without it', (t) => {
  const advance = mockClock(t);
  const { world, stream } = setUp(['old']);
  world.drop('chains', 'old').put('listeners', 'https', '2', { discoversChains: true }).settle();
  stream.answer('listeners', 'cannot bind');
  advance(HOUR_AND_A_CHECK_MS);
  assert.deepEqual(stream.news(), ['listeners https@2']);

  stream.session.sendAgain('listeners', 'https');
  stream.acceptAll();
  assert.match(stream.news().join(), /^listeners https@2,chains old@\w+,listeners https@2$/);
});

it('a proxy keeps a thousand retired chains, and the oldest go first', (t) => {
  mockClock(t);
  const names = Array.from({ length: 1002 }, (_, index) => `c${index}`);
  const { world, stream } = setUp(names);
  for (const name of names) world.drop('chains', name);
  world.settle();
  assert.match(stream.news()[0], /^chains c0@\w+ c1@\w+$/);
});
