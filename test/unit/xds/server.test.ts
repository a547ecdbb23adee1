import assert from 'node:assert/strict';
import { once } from 'node:events';
import { it, type TestContext } from 'node:test';
import { status } from '@grpc/grpc-js';
import { pino } from 'pino';
import { nodeClusterOf } from '../../../src/xds/identity.ts';
import { MAX_KEPT_BYTES, MAX_STREAMS, MAX_UNANSWERED } from '../../../src/xds/quotas.ts';
import { AdsServer } from '../../../src/xds/server.ts';
import { typeUrlOf } from '../../../src/xds/wire.ts';
import { openAdsStream } from '../../rig/ads-client.ts';
import { until } from '../../rig/wait.ts';
import { World } from './fixture.ts';

const eventually = (check: () => unknown) => until(20_000, check, 5);

async function serve(t: TestContext, world: World, more = {}) {
  const lines: string[] = [];
  const log = pino({ level: 'error' }, { write: (line) => lines.push(line) });
  const ads = new AdsServer({ ...world, resources: world.placed, ...more, log, batchBegan: () => performance.now() });
  const port = await ads.listen({ host: '127.0.0.1', port: 0 });
  t.after(() => ads.close());
  world.settle();

  function connect(id: string, kind, more = {}) {
    const { client, call, received } = openAdsStream(port);
    const say = (fields) => call.write({ type_url: typeUrlOf(kind), ...fields });

    t.after(() => client.close());
    say({ node: { id }, ...more });
    return { client, call, received, say };
  }
  return { ads, connect, lines };
}

it('says nothing until it is opened, and then frames the bytes as they are', async (t) => {
  const world = new World().put('scopes', 'bücher', 'v1', { bytes: '\xff\x00'.repeat(20_000) });
  const { ads, connect } = await serve(t, world);
  const { call, received } = connect('one', 'scopes');
  await eventually(() => assert.equal(ads.proxies[0]?.id, 'one'));
  assert.deepEqual([ads.proxies[0].resourcesSent, received], [0, []]);
  ads.open();
  const [{ type_url, resources }] = await once(call, 'data');
  const [{ name, version, resource }] = resources;
  assert.deepEqual([type_url, name, version, resource.type_url], [typeUrlOf('scopes'), 'bücher', 'v1', type_url]);
  assert.equal(resource.value.toString('latin1'), world.resources.scopes.get('bücher').bytes);
  assert.equal(ads.proxies[0].id, 'one');
  call.cancel();
  await eventually(() => assert.deepEqual(ads.proxies, []));
});

it('during a cold start, gives a new proxy its clusters, and a serving one nothing', async (t) => {
  const { ads, connect } = await serve(t, new World().put('clusters', 'web').put('scopes', 'shop'));
  const fresh = connect('fresh', 'clusters');
  fresh.say({ type_url: typeUrlOf('scopes') });
  const serving = connect('serving', 'clusters', { initial_resource_versions: { 'not-yet-known': 'v1' } });
  const sent = () => Object.fromEntries(ads.proxies.map(({ id, resourcesSent }) => [id, resourcesSent]));
  await eventually(() => assert.deepEqual(sent(), { fresh: 0, serving: 0 }));
  ads.open('listeners');
  await eventually(() => assert.equal(fresh.received.length, 1));
  assert.deepEqual(sent(), { fresh: 1, serving: 0 });
  ads.open();
  await eventually(() => assert.deepEqual([fresh.received.length, serving.received.length], [2, 1]));
});

it("during a cold start, a request that must wait does not hold up another kind's", async (t) => {
  const { ads, connect } = await serve(t, new World().put('clusters', 'web').put('scopes', 'shop'));
  ads.open('listeners');
  const { say, received } = connect('fresh', 'scopes');
  say({ type_url: typeUrlOf('clusters') });
  const kinds = () => received.map(({ type_url }) => type_url);
  await eventually(() => assert.deepEqual(kinds(), [typeUrlOf('clusters')]));
  ads.open();
  await eventually(() => assert.deepEqual(kinds(), [typeUrlOf('clusters'), typeUrlOf('scopes')]));
});

it('gives a change to 100 proxies, and times each answer', async (t) => {
  const world = new World().put('scopes', 'other');
  const { ads, connect } = await serve(t, world);
  ads.open();
  let applied = 0;
  ads.on('applied', () => applied++);
  const proxies = Array.from({ length: 100 }, (_, index) => connect(`proxy-${index}`, 'scopes'));
  for (const { call, say } of proxies) call.on('data', ({ nonce }) => say({ response_nonce: nonce }));
  await eventually(() => assert.equal(proxies.filter(({ received }) => received.length === 1).length, 100));
  // These bytes are no message, so they can arrive only if nothing decodes them or encodes them again.
  world.put('scopes', 'shop', '1', { bytes: '\x07opaque' }).settle();
  await eventually(() => assert.equal(applied, 100));
  const contents = proxies.map(({ received }) => received[1].resources.map(({ resource }) => String(resource.value)));
  assert.deepEqual(contents, Array(100).fill(['\x07opaque']));
});

it('stops writing to a proxy that does not read, and serves another meanwhile', async (t) => {
  const world = new World();
  const { ads, connect } = await serve(t, world);
  ads.open();
  const [frozen, lively] = [connect('frozen', 'clusters'), connect('lively', 'clusters')];
  await Promise.all([once(frozen.call, 'data'), once(lively.call, 'data')]);
  frozen.call.pause();
  const versionAt = ({ received }) => received.at(-1).resources[0]?.version;
  for (let round = 1; round <= 200; round++) {
    world.put('clusters', 'large', String(round), { bytes: 'x'.repeat(100_000) }).settle();
    await once(lively.call, 'data');
    assert.equal(versionAt(lively), String(round));
  }
  const { resourcesSent } = ads.proxies.find(({ id }) => id === 'frozen');
  assert.ok(resourcesSent < 60, `${resourcesSent} versions were queued for the frozen proxy`);
  frozen.call.resume();
  await eventually(() => assert.equal(versionAt(frozen), '200'));
});

it('takes a first request of more than 4 MB', async (t) => {
  const { ads, connect } = await serve(t, new World());
  ads.open();
  const held = { ['x'.repeat(1000)]: 'v'.repeat(5_000_000) };
  const [{ removed_resources }] = await once(
    connect('large', 'scopes', { initial_resource_versions: held }).call,
    'data',
  );
  assert.deepEqual(removed_resources, Object.keys(held));
});

it('logs and counts a refusal, without the key that it quotes', async (t) => {
  const { ads, connect, lines } = await serve(t, new World().put('clusters', 'web'));
  ads.open();
  const { call, say } = connect('one', 'clusters');
  const [{ nonce }] = await once(call, 'data');
  const message = 'Invalid: string_value: "ada:$apr1$SECRET" key -----BEGIN PRIVATE KEY-----\nSECRET';
  say({ response_nonce: nonce, error_detail: { message } });
  await once(ads, 'rejections');
  const [rejection] = ads.rejections;
  assert.deepEqual(rejection, {
    fleet: 'main',
    kind: 'clusters',
    name: 'web',
    reason: 'Invalid: string_value: [redacted] key [redacted]',
  });
  assert.equal(ads.nacks.clusters, 1);
  assert.deepEqual(
    lines.map((line) => JSON.parse(line).msg),
    ['Envoy rejected a resource'],
  );
  assert.doesNotMatch(lines.join(), /SECRET/);
});

it("a throw in one proxy's session ends that stream alone", async (t) => {
  const world = new World().put('scopes', 'shop');
  let proxies = 0;
  const fitFor = () =>
    proxies++ > 0 ? undefined : (_kind, name, resource) => (name === 'shop' ? resource : assert.fail('a bug'));
  const { ads, connect, lines } = await serve(t, world, { fitFor });
  ads.open();
  await once(connect('broken', 'scopes').call, 'data');
  const { received } = connect('sound', 'scopes');
  await eventually(() => assert.equal(received.length, 1));
  world.put('scopes', 'blog').settle();
  await eventually(() => assert.deepEqual([ads.proxies.map(({ id }) => id), received.length], [['sound'], 2]));
  assert.match(lines.join(), /A bug in Portico/);
});

it('a resource that cannot be sent is reported, and the others are sent', async (t) => {
  const world = new World().put('scopes', 'shop').put('scopes', 'blog');
  let reads = 0;
  const fitFor = () => (_kind, name, resource) => (name === 'blog' && reads++ > 0 ? assert.fail('a bug') : resource);
  const { ads, connect } = await serve(t, world, { fitFor });
  ads.open();
  const [{ resources, removed_resources }] = await once(connect('one', 'scopes').call, 'data');
  assert.deepEqual([resources.map(({ name }) => name), removed_resources], [['shop'], []]);
  assert.deepEqual(
    ads.rejections.map(({ name }) => name),
    ['blog'],
  );
});

it('on loopback a proxy chooses its fleet, and waits while that does not exist or is not open', async (t) => {
  const world = new World().put('scopes', 'shop');
  const { ads, connect } = await serve(t, world);
  ads.open();
  const other = connect('', 'scopes', { node: { id: 'other', cluster: nodeClusterOf('team/web') } });
  const usual = connect('', 'scopes', { node: { id: 'usual', cluster: "somebody's own name" } });
  const sent = () => Object.fromEntries(ads.proxies.map(({ fleet, resourcesSent }) => [fleet, resourcesSent]));
  await eventually(() => assert.deepEqual([sent(), usual.received.length], [{ 'team/web': 0, main: 1 }, 1]));

  world.fleets.set('team/web', true);
  world.put('scopes', 'blog').settle();
  await eventually(() => assert.equal(usual.received.length, 2));
  assert.deepEqual(other.received, []);
  ads.open();
  await eventually(() =>
    assert.deepEqual(
      other.received.map(({ resources }) => resources),
      [[]],
    ),
  );
});

/** A server with the open fleet `team/web`, and a way to connect as one of its proxies. */
async function serveTenant(t: TestContext) {
  const world = new World().put('scopes', 'shop');
  world.fleets.set('team/web', true);
  const { ads, connect } = await serve(t, world);
  ads.open();
  const connectAs = (id: string, kind, more = {}, fleet = 'team/web') =>
    connect('', kind, { node: { id, cluster: nodeClusterOf(fleet) }, ...more });
  const connected = (...ids: string[]) =>
    eventually(() => assert.deepEqual(ads.proxies.map(({ id }) => id).sort(), ids));
  return { ads, connect, connectAs, connected };
}

const codeThatEnds = async ({ call }) => (await once(call, 'error'))[0].code;

it('ends the stream of a tenant that asks for ever more names, whether its fleet is open or not', async (t) => {
  const { connect, connectAs, connected } = await serveTenant(t);
  connect('operator', 'scopes');
  connectAs('modest', 'secrets', { resource_names_subscribe: ['not-there-yet'] });
  for (const fleet of ['team/web', 'team/deleted']) {
    const greedy = connectAs('greedy', 'secrets', {}, fleet);
    for (let mib = 0; mib <= MAX_KEPT_BYTES / 2 ** 20; mib++) {
      greedy.say({ resource_names_subscribe: [String(mib).padEnd(2 ** 20)] });
    }
    assert.equal(await codeThatEnds(greedy), status.RESOURCE_EXHAUSTED);
    await connected('modest', 'operator');
  }
});

it('ends the stream of a tenant that asks again and again, and never answers', async (t) => {
  const { connectAs, connected } = await serveTenant(t);
  const deaf = connectAs('deaf', 'endpoints');
  for (let sent = 0; sent <= 2 * MAX_UNANSWERED; sent++) deaf.say({ resource_names_subscribe: [`name-${sent}`] });
  assert.equal(await codeThatEnds(deaf), status.RESOURCE_EXHAUSTED);
  await connected();
});

it("refuses a tenant's streams beyond its quota, until one of the others has ended", async (t) => {
  const { ads, connect, connectAs } = await serveTenant(t);
  const [first] = Array.from({ length: MAX_STREAMS }, (_, at) => connectAs(`pod-${at}`, 'scopes'));
  await eventually(() => assert.equal(ads.proxies.length, MAX_STREAMS));
  assert.equal(await codeThatEnds(connectAs('too-many', 'scopes')), status.RESOURCE_EXHAUSTED);
  await once(connect('operator', 'scopes').call, 'data');
  first.call.cancel();
  await eventually(() => assert.equal(ads.proxies.length, MAX_STREAMS));
  await once(connectAs('next', 'scopes').call, 'data');
});
