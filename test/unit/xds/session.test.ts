import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { schema } from '../../../src/protobuf/schema.ts';
import { MESSAGE_TYPES } from '../../../src/xds/resource.ts';
import { mockClock, Stream, World } from './fixture.ts';

function shop(): { world: World; stream: Stream } {
  const world = new World().backend('web').host('shop', 'web').put('listeners', 'https').put('secrets', 'key');
  return { world, stream: Stream.synced(world) };
}

describe('a cold start', () => {
  it('answers each kind when it is asked for, even with nothing', () => {
    const stream = new Stream(new World().backend('web').host('shop', 'web').settle());
    stream.ask('clusters');
    assert.deepEqual(stream.news(), ['clusters web@1']);
    stream.ask('endpoints', { subscribe: ['web'] });
    stream.ask('listeners');
    stream.ask('scopes');
    assert.deepEqual(stream.news(), ['endpoints web@1', 'listeners', 'scopes shop@web']);
    assert.equal(stream.session.state.isInSync, false);
    stream.acceptAll();
    assert.equal(stream.session.state.isInSync, true);
  });

  it('puts every scope in the first response, and splits later ones', () => {
    const world = new World();
    const putAll = (version: string) => {
      for (let host = 0; host < 2500; host++) world.put('scopes', `host-${host}`, version);
      world.settle();
    };
    const stream = new Stream(world);
    const sizes = () => stream.news().map((line) => line.split(' ').length - 1);
    putAll('1');
    stream.ask('scopes');
    stream.acceptAll();
    assert.deepEqual(sizes(), [2500]);
    putAll('2');
    stream.acceptAll();
    assert.deepEqual(sizes(), [1000, 1000, 500]);
  });

  it('answers for the endpoints of a cluster that has gone', () => {
    const { stream } = shop();
    stream.ask('endpoints', { subscribe: ['gone'] });
    assert.match(stream.news().join(), /^endpoints gone@\w+$/);
  });
});

describe('the order', () => {
  it('is cluster, endpoints, secret, scope, listener, with no wait for an answer', () => {
    const { world, stream } = shop();
    world.put('listeners', 'https', '2').host('shop', 'api').put('secrets', 'key', '2').backend('api').settle();
    const expected = ['clusters api@1', 'endpoints api@1', 'secrets key@2', 'scopes shop@api', 'listeners https@2'];
    assert.deepEqual(stream.news(), expected);
  });

  it('follows a changed cluster with its unchanged endpoints', () => {
    const { world, stream } = shop();
    world.put('clusters', 'web', '2').settle();
    assert.deepEqual(stream.news(), ['clusters web@2', 'endpoints web@1']);
  });

  it('holds a scope for a cluster that resolves names, and no other scope', () => {
    const { world, stream } = shop();
    world.put('clusters', 'dns', '1', { resolves: true }).host('far', 'dns').host('near', 'web').settle();
    assert.deepEqual(stream.news(), ['clusters dns@1', 'scopes near@web']);
    stream.answer('clusters');
    assert.deepEqual(stream.news(), ['scopes far@dns']);
  });

  it('holds it for two seconds at most', (t) => {
    const pass = mockClock(t);
    const { world, stream } = shop();
    world.put('clusters', 'dns', '1', { resolves: true }).host('far', 'dns').settle();
    pass(1000);
    assert.deepEqual(stream.news(), ['clusters dns@1']);
    pass(1000);
    assert.deepEqual(stream.news(), ['scopes far@dns']);
  });

  it('holds an extension until its token bucket has been asked for and sent', () => {
    const { world, stream } = shop();
    world
      .put('tokenBuckets', 'errors')
      .put('extensions', 'logging', '1', { tokenBuckets: ['errors'] })
      .settle();
    stream.ask('extensions', { subscribe: ['logging'] });
    assert.deepEqual(stream.news(), []);
    stream.ask('tokenBuckets', { subscribe: ['errors'] });
    assert.deepEqual(stream.news(), ['tokenBuckets errors@1', 'extensions logging@1']);
  });

  it('never shows half of a batch that has paused', () => {
    const { world } = shop();
    const stream = new Stream(world);
    const batch = world.backend('api').host('shop', 'api').drop('listeners', 'https').graph.batch();
    while (world.resources.scopes.changed.size === 0) batch.next();
    for (const kind of ['clusters', 'listeners', 'scopes'] as const) stream.ask(kind);
    assert.deepEqual(stream.news(), ['clusters web@1', 'listeners https@1', 'scopes shop@web']);
  });

  it('sends a secret only while it is subscribed to, and never as removed', () => {
    const { world, stream } = shop();
    world.put('secrets', 'other').drop('secrets', 'key').settle();
    assert.deepEqual(stream.news(), []);
    stream.ask('secrets', { subscribe: ['other'] });
    world.put('secrets', 'key', '2').settle();
    assert.deepEqual(stream.news(), ['secrets other@1', 'secrets key@2']);
    stream.ask('secrets', { unsubscribe: ['other'] });
    world.put('secrets', 'other', '2').settle();
    assert.deepEqual(stream.news(), []);
  });
});

describe('changes coalesce', () => {
  it('behind two unanswered responses of scopes', () => {
    const { world, stream } = shop();
    for (const version of ['2', '3', '4', '5']) world.host('shop', 'web', version).settle();
    assert.deepEqual(stream.news(), ['scopes shop@2', 'scopes shop@3']);
    stream.answer('scopes');
    assert.deepEqual(stream.news(), ['scopes shop@5']);
  });

  it("behind one unanswered listener, while its chain's secret is answered", () => {
    const { world, stream } = shop();
    for (const version of ['2', '3', '4']) world.put('listeners', 'https', version).put('secrets', 'new').settle();
    stream.ask('secrets', { subscribe: ['new'] });
    assert.deepEqual(stream.news(), ['listeners https@2', 'secrets new@1']);
    stream.answer('listeners');
    assert.deepEqual(stream.news(), ['listeners https@4']);
  });

  it('behind a full socket, where what comes and goes leaves no trace', () => {
    const { world, stream } = shop();
    stream.isFull = true;
    world.backend('api').host('shop', 'api').settle();
    for (let round = 0; round < 100; round++) {
      world.backend(`brief-${round}`).host(`brief-${round}`, `brief-${round}`).settle();
      world.drop('clusters', `brief-${round}`).drop('scopes', `brief-${round}`).settle();
    }
    const { ledgers, retirement } = stream.session.state;
    assert.deepEqual(
      [...Object.values(ledgers).flatMap(({ dirty }) => [...dirty]), ...retirement.names],
      ['api', 'shop'],
    );
    assert.deepEqual(stream.news(), ['clusters api@1']);
    stream.isFull = false;
    stream.session.drained();
    assert.deepEqual(stream.news(), ['endpoints api@1', 'scopes shop@api']);
  });
});

describe('a cluster that is no longer used', () => {
  function moved() {
    const { world, stream } = shop();
    world.backend('api').host('shop', 'api').drop('clusters', 'web').settle();
    stream.news();
    return { world, stream };
  }

  it('is removed 20 seconds after the scope is accepted', (t) => {
    const pass = mockClock(t);
    const { stream } = moved();
    pass(60_000);
    stream.acceptAll();
    pass(20_000);
    assert.deepEqual(stream.news(), []);
    pass(1000);
    assert.deepEqual(stream.news(), ['clusters -web']);
  });

  it('stays while the proxy keeps the old scope, having refused the new one', (t) => {
    const pass = mockClock(t);
    const { world, stream } = moved();
    stream.answer('scopes', 'bad');
    pass(60_000);
    world.host('shop', 'api', 'mended').settle();
    stream.acceptAll();
    assert.deepEqual(stream.news(), ['scopes shop@mended']);
    pass(21_000);
    assert.deepEqual(stream.news(), ['clusters -web']);
  });

  it('is kept as it is if it comes back', (t) => {
    const pass = mockClock(t);
    const { world, stream } = moved();
    stream.acceptAll();
    pass(10_000);
    world.backend('web').settle();
    pass(60_000);
    assert.deepEqual(stream.news(), ['endpoints web@1']);
  });
});

describe('a proxy that reconnects', () => {
  function resume(world: World, versions: Record<string, Record<string, string>>): Stream {
    const stream = new Stream(world.settle());
    for (const [kind, held] of Object.entries(versions)) {
      const isByName = kind === 'endpoints' || kind === 'secrets';
      stream.ask(kind, { versions: held, subscribe: isByName ? Object.keys(held) : [] });
    }
    return stream;
  }
  const HELD = {
    clusters: { web: '1' },
    endpoints: { web: '1' },
    listeners: { https: '1' },
    secrets: { key: '1' },
    scopes: { shop: 'web' },
  };

  it('is sent nothing that it has', () => {
    const stream = resume(shop().world, HELD);
    assert.deepEqual(stream.news(), []);
    assert.equal(stream.session.state.isInSync, true);
  });

  it('loses what has gone meanwhile, and its clusters only after the grace', (t) => {
    const pass = mockClock(t);
    const stream = resume(shop().world.drop('clusters', 'web').drop('scopes', 'shop'), HELD);
    pass(60_000);
    assert.deepEqual(stream.news(), ['scopes -shop']);
    stream.acceptAll();
    pass(21_000);
    assert.deepEqual(stream.news(), ['clusters -web']);
  });

  it('gets the endpoints of a changed cluster again', () => {
    const stream = resume(shop().world.put('clusters', 'web', '2'), HELD);
    assert.deepEqual(stream.news(), ['clusters web@2', 'endpoints web@1']);
  });

  it('gets all endpoints again if it asks for them before clusters, as it does while one is warming', () => {
    assert.deepEqual(resume(shop().world, { endpoints: { web: '1' } }).news(), ['endpoints web@1']);
  });
});

describe('a host whose requests wait for their bodies', () => {
  it('keeps its old cluster for as long as one may still be on its way', (t) => {
    const pass = mockClock(t);
    const { world, stream } = shop();
    world.put('scopes', 'shop', 'buffering', { clusters: ['web'], holdsSeconds: 100 }).settle();
    world.backend('next').host('shop', 'next').drop('clusters', 'web').settle();
    stream.acceptAll();
    stream.news();
    pass(100_000);
    assert.deepEqual(stream.news(), []);
    pass(22_000);
    assert.deepEqual(stream.news(), ['clusters -web']);
  });
});

describe('a refusal', () => {
  it('is narrowed to one resource, which is not sent again until it changes', () => {
    const { world, stream } = shop();
    for (const name of ['a', 'b', 'bad', 'c']) world.put('scopes', name);
    world.settle();
    while (stream.unanswered[0]) {
      stream.answer('scopes', stream.unanswered[0].resources.some(([name]) => name === 'bad') ? 'no' : undefined);
    }
    const halves = ['scopes a@1 b@1 bad@1 c@1', 'scopes a@1 b@1', 'scopes bad@1 c@1', 'scopes bad@1', 'scopes c@1'];
    assert.deepEqual(stream.news(), halves);
    assert.deepEqual(stream.culprits, ['bad']);
    world.put('scopes', 'a', '2').settle().put('scopes', 'bad', '2').settle();
    assert.deepEqual(stream.news(), ['scopes a@2', 'scopes bad@2']);
  });

  it('changes the bytes of the scopes that are sent again, and nothing but the name of their table', () => {
    const { world, stream } = shop();
    world.put('scopes', 'a').put('scopes', 'b').settle();
    stream.answer('scopes', 'no');
    const [[, again]] = stream.unanswered[0].resources;
    const decoded = schema.lookupType(MESSAGE_TYPES.scopes).decode(Buffer.from(again.bytes, 'latin1')).toJSON();
    assert.match(JSON.stringify(decoded), /^{"name":"a","route_configuration":{"name":"resent-\w+"}}$/);
  });

  it('cannot spoil the removal of a scope', () => {
    const { world, stream } = shop();
    world.drop('scopes', 'shop').put('scopes', 'new').settle();
    assert.deepEqual(stream.news(), ['scopes new@1', 'scopes -shop']);
  });

  it('blames nothing that has changed since', () => {
    const { world, stream } = shop();
    world.host('shop', 'web', 'bad').settle().host('shop', 'web', 'mended').settle();
    stream.answer('scopes', 'no');
    stream.acceptAll();
    assert.deepEqual(stream.culprits, []);
    assert.equal(stream.session.state.isInSync, true);
  });
});
