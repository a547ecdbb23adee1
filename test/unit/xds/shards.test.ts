import assert from 'node:assert/strict';
import { it } from 'node:test';
import { shardName } from '../../../src/xds/shards.ts';
import { Stream, World } from './fixture.ts';

const [OLD, NEW] = [shardName('shop', 'old'), shardName('shop', 'new')];

function shop(): { world: World; stream: Stream } {
  const world = new World().backend('web').host('shop', 'web').put('scopes', OLD);
  return { world, stream: Stream.synced(world) };
}

it('a new shard goes before its index, and the old one goes once that is accepted', () => {
  const { world, stream } = shop();
  world.host('shop', 'web', '2').drop('scopes', OLD).put('scopes', NEW).settle();
  assert.deepEqual(stream.news(), [`scopes ${NEW}@1 shop@2`]);
  stream.acceptAll();
  assert.deepEqual(stream.news(), [`scopes -${OLD}`]);
  assert.equal(stream.session.state.isInSync, true);
});

it('the old shard stays while its index waits for a cluster', () => {
  const { world, stream } = shop();
  world.put('clusters', 'by-name', '1', { resolves: true });
  world.host('shop', 'by-name').drop('scopes', OLD).put('scopes', NEW).settle();
  stream.answer('scopes');
  assert.deepEqual(stream.news(), ['clusters by-name@1', `scopes ${NEW}@1`]);
  stream.acceptAll();
  assert.deepEqual(stream.news(), ['scopes shop@by-name', `scopes -${OLD}`]);
});

it('it stays if the proxy refuses the index', () => {
  const { world, stream } = shop();
  world.host('shop', 'web', '2').drop('scopes', OLD).settle();
  stream.answer('scopes', 'no');
  assert.deepEqual(stream.news(), ['scopes shop@2']);
});

it('a host that is deleted loses its index first', () => {
  const { world, stream } = shop();
  world.drop('scopes', OLD).drop('scopes', 'shop').settle();
  stream.acceptAll();
  assert.deepEqual(stream.news(), ['scopes -shop', `scopes -${OLD}`]);
});

it('an index waits for a shard that the proxy has refused, and the old ones go on serving', () => {
  const { world, stream } = shop();
  world
    .put('scopes', 'shop', '2', { shards: [NEW] })
    .drop('scopes', OLD)
    .put('scopes', NEW)
    .settle();
  stream.answer('scopes', 'no');
  stream.answer('scopes', 'no');
  assert.deepEqual(stream.news(), [`scopes ${NEW}@1 shop@2`, `scopes ${NEW}@1`]);
  assert.deepEqual(stream.culprits, [NEW]);
  world
    .put('scopes', 'shop', '3', { shards: [OLD] })
    .put('scopes', OLD)
    .drop('scopes', NEW)
    .settle();
  stream.acceptAll();
  assert.deepEqual(stream.news(), ['scopes shop@3', `scopes -${NEW}`]);
});

it("after another host's scope is refused, the index follows its shard", () => {
  const { world, stream } = shop();
  world.put('scopes', 'other').settle();
  stream.acceptAll();
  stream.news();
  world
    .put('scopes', NEW)
    .put('scopes', 'other', 'bad')
    .put('scopes', 'shop', '2', { shards: [NEW] })
    .settle();
  while (stream.unanswered[0]) {
    const hasBad = stream.unanswered[0].resources.some(([, { version }]) => version === 'bad');
    stream.answer('scopes', hasBad ? 'no' : undefined);
  }
  const sent = [`${NEW}@1 other@bad shop@2`, `${NEW}@1 other@bad`, `${NEW}@1`, 'other@bad', 'shop@2'];
  assert.deepEqual(
    stream.news(),
    sent.map((names) => `scopes ${names}`),
  );
});

it('a proxy that keeps its index is sent no shard meanwhile, and then only the latest', () => {
  const { world, stream } = shop();
  const PASSING = shardName('shop', 'passing');
  stream.isWaiting = (kind) => kind === 'scopes';
  for (const [version, added, dropped] of [
    ['2', PASSING, OLD],
    ['3', NEW, PASSING],
  ]) {
    world.put('scopes', 'shop', version, { shards: [added] });
    world.put('scopes', added).drop('scopes', dropped).settle();
    stream.acceptAll();
  }
  assert.deepEqual(stream.news(), []);

  stream.isWaiting = undefined;
  stream.session.flush();
  stream.acceptAll();
  assert.deepEqual(stream.news(), [`scopes ${NEW}@1 shop@3`, `scopes -${OLD}`]);
});
