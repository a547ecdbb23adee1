import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import { FilePortico } from '../rig/files.ts';
import { gateway, listener, routeObject, ruleTo } from '../rig/gateway-objects.ts';
import { freePorts } from '../rig/loopback.ts';
import { until } from '../rig/wait.ts';
import { site } from './options/fixture.ts';
import { type Ask, type Listed, outcomesOf, Pod, serviceOf, tally } from './pods/fixture.ts';

const PATIENCE_MS = 20_000;
const CLOSE = { trafficDistribution: 'PreferClose' };
const ONE_TRY = { 'proxy-next-upstream': 'off' };

/** A pod's zone is the first letter of its name. */
const inZones = (...pods: Pod[]): Listed[] => pods.map((pod) => [pod, { zone: pod.name[0] }]);
const hintedFor = (name: string) => ({ hints: { forZones: [{ name }] } });
const podsNamed = (...names: string[]): Promise<Pod[]> => Promise.all(names.map((name) => Pod.start(name)));

const [a1, a2, b1, b2] = await podsNamed('a1', 'a2', 'b1', 'b2');
const failing = await podsNamed('a1', 'a2', 'b1', 'b2');
const dead = await podsNamed('a1', 'a2', 'a3');
const ports = await freePorts('a', 'b');

const withSite = (name: string, pods: Listed[], spec = {}, annotations = {}): object[] => [
  ...serviceOf(name, pods, spec),
  site(name, name, annotations),
];

const leaving = (...pods: Pod[]): object[] => withSite('leaving', inZones(...pods), CLOSE, ONE_TRY);

function start(zone: 'a' | 'b', flags: string[]): Promise<FilePortico> {
  const all = inZones(a1, a2, b1, b2);
  const objects = [
    ...withSite('close', all, CLOSE),
    ...withSite('plain', all),
    ...withSite('hinted', [
      [a1, hintedFor('b')],
      [b1, hintedFor('a')],
    ]),
    ...withSite('hashed', all, CLOSE, { 'upstream-hash-by': '$uri' }),
    ...withSite('pinned', all, CLOSE, { affinity: 'cookie', 'affinity-mode': 'persistent' }),
    ...withSite('failing', inZones(...failing), CLOSE, ONE_TRY),
    ...withSite('dead', inZones(...dead, b1), CLOSE),
    gateway('edge', [listener('http', 'HTTP', ports[zone])]),
    routeObject('HTTPRoute', 'close', { parents: 'edge', rules: [ruleTo('close'), ruleTo('dead', '/dead')] }),
  ];
  const servers = [a1, b1].map(({ address, name }) => ({ address, zone: name[0] }));
  const list = JSON.stringify({ services: [{ name: 'listed', path: '/listed/', servers }] });
  const files = { 'all.yaml': objects, 'leaving.yaml': leaving(a1, a2, b1), 'services.json': list };
  return FilePortico.start(files, [`--zone=${zone}`, '--concurrency=1', ...flags]);
}

describe('two zones', () => {
  let inA: FilePortico;
  let inB: FilePortico;
  before(async () => {
    [inA, inB] = await Promise.all([start('a', ['--enable-topology-aware-routing']), start('b', [])]);
  });
  after(() => Promise.all([inA.stop(), inB.stop()]));

  const asking =
    (portico: FilePortico, name: string, path = '/', more = {}) =>
    () =>
      portico.send({ url: `http://${name}.test${path}`, ...more });
  const settlesOn = (ask: Ask, ...names: string[]): Promise<void> =>
    until(PATIENCE_MS, async () => assert.deepEqual(await outcomesOf(12, ask), names));

  it('all traffic stays local, from Ingresses, Gateway routes and services.json', async () => {
    assert.deepEqual(await tally(100, asking(inA, 'close')), { a1: 50, a2: 50 });
    assert.deepEqual(await tally(100, asking(inB, 'close')), { b1: 50, b2: 50 });
    assert.deepEqual(await outcomesOf(12, asking(inB, 'close', '/', { port: ports.b })), ['b1', 'b2']);
    assert.deepEqual(await outcomesOf(12, asking(inB, 'any', '/listed/')), ['b1']);
    assert.deepEqual(await outcomesOf(12, asking(inA, 'plain')), ['a1', 'a2', 'b1', 'b2']);
  });

  it('hints alone count only with the flag', async () => {
    assert.deepEqual(await outcomesOf(12, asking(inA, 'hinted')), ['b1']);
    assert.deepEqual(await outcomesOf(12, asking(inB, 'hinted')), ['a1', 'b1']);
  });

  it('a hash or a cookie leads to the same pod from each zone', async () => {
    for (let key = 0; key < 20; key++) {
      const [fromA, fromB] = await Promise.all([inA, inB].map((portico) => asking(portico, 'hashed', `/${key}`)()));
      assert.equal(fromA.body, fromB.body);
    }
    const { body, headers } = await asking(inA, 'pinned')();
    assert.match(body, /^a/);
    const cookie = headers['set-cookie'][0].split(';')[0];
    assert.deepEqual(await outcomesOf(12, asking(inB, 'pinned', '/', { headers: { cookie } })), [body]);
  });

  it("no request fails when a zone's pods go and return", async () => {
    const statuses = new Set<number>();
    const ask = async () => {
      const response = await asking(inA, 'leaving')();
      statuses.add(response.status);
      return response;
    };
    const changeTo = async (pods: Pod[], ...names: string[]): Promise<void> => {
      inA.write('leaving.yaml', leaving(...pods));
      await until(PATIENCE_MS, async () => assert.deepEqual(Object.keys(await tally(20, ask, 4)).sort(), names), 0);
    };
    await changeTo([a1, b1, b2], 'a1');
    await changeTo([b1, b2], 'b1', 'b2');
    await changeTo([a2, b1, b2], 'a2');
    assert.deepEqual([...statuses], [200]);
  });

  it("no request fails when a zone's pods die while listed, even if they are too many to eject", async () => {
    for (const pod of dead) pod.stop();
    assert.deepEqual(await tally(20, asking(inA, 'dead')), { b1: 20 });
    assert.deepEqual(await tally(20, asking(inA, 'dead', '/', { method: 'POST', bodyBytes: 10 })), { b1: 20 });
    assert.deepEqual(await tally(20, asking(inA, 'dead', '/dead', { port: ports.a })), { b1: 20 });
  });

  it('other zones are used only once all of its own pods are ejected', async () => {
    failing[0].stop();
    await settlesOn(asking(inA, 'failing'), 'a2');
    failing[1].stop();
    await settlesOn(asking(inA, 'failing'), 'b1', 'b2');
  });
});
