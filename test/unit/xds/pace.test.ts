import assert from 'node:assert/strict';
import { it } from 'node:test';
import { mockClock, Stream, World } from './fixture.ts';

it('after a burst, changes to the HTTPS listener wait and coalesce, and other listeners do not', (t) => {
  const advance = mockClock(t);
  const world = new World();
  const stream = Stream.synced(world);
  const change = (name: string, version: number): string[] => {
    world.put('listeners', name, String(version), {
      discoversChains: name === 'https' || undefined,
      bytes: 'x'.repeat(900_000),
    });
    world.settle();
    stream.acceptAll();
    return stream.news();
  };
  const sent = [1, 2, 3, 4, 5, 6, 7].flatMap((version) => change('https', version));
  assert.deepEqual(
    sent,
    [1, 2, 3, 4, 5].map((version) => `listeners https@${version}`),
  );
  assert.deepEqual(change('http', 1), ['listeners http@1']);
  advance(3000);
  assert.deepEqual(stream.news(), ['listeners https@7']);
});
