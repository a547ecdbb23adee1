import assert from 'node:assert/strict';
import { it } from 'node:test';
import { ListenerPace } from '../../../src/xds/pace.ts';
import { mockClock, Stream, World } from './fixture.ts';

it('after a burst, changes to the HTTPS listener wait and coalesce, and other listeners do not', (t) => {
  const advance = mockClock(t);
  const world = new World();
  const stream = Stream.synced(world);
  const change = (name: string, version: number): string[] => {
    world.put('listeners', name, String(version), {
      discoversChains: name === 'https' || undefined,
      bytes: 'x'.repeat(180_000),
    });
    world.settle();
    stream.acceptAll();
    return stream.news();
  };
  const versions = Array.from({ length: 30 }, (_, at) => at + 1);
  assert.deepEqual(
    versions.flatMap((version) => change('https', version)),
    versions.slice(0, 23).map((version) => `listeners https@${version}`),
  );
  assert.deepEqual(change('http', 1), ['listeners http@1']);
  advance(1000);
  assert.deepEqual(stream.news(), ['listeners https@30']);
});

it('a burst has twenty listeners of up to a megabyte, and fewer that are larger', (t) => {
  mockClock(t);
  const burstOf = (bytes: number): number => {
    const pace = new ListenerPace(200_000, () => {});
    let sent = 0;
    for (; pace.hasRoom; sent++) pace.spend(bytes);
    return sent;
  };
  assert.deepEqual([650_000, 5_000_000].map(burstOf), [21, 5]);
});
