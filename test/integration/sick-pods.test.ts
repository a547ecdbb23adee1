import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import { after, before, describe, it } from 'node:test';
import type { Request } from '../rig/client.ts';
import { FilePortico } from '../rig/files.ts';
import { gateway, listener, routeObject, ruleTo } from '../rig/gateway-objects.ts';
import { freePorts, LOOPBACK } from '../rig/loopback.ts';
import { policyObject } from '../rig/route-policies.ts';
import { until } from '../rig/wait.ts';
import { configMap } from './guards/objects.ts';
import { settings, site } from './options/fixture.ts';
import { type Listed, type Mood, outcomesOf, Pod, serviceOf, tally } from './pods/fixture.ts';

const PATIENCE_MS = 20_000;
const HASTY = { 'proxy-read-timeout': 1 };
const ONE_TRY = { 'proxy-next-upstream': 'off' };
const TERMINATING = { conditions: { ready: false, serving: true, terminating: true } };

const ports = await freePorts('gateway', 'health', 'tcp');
let portico: FilePortico;

const asking =
  (name: string, request: Partial<Request> = {}, path = '/') =>
  () =>
    portico.send({ url: `http://${name}.test${path}`, ...request });

const pair = (mood: Mood): Promise<[Pod, Pod]> => Promise.all([Pod.start('good'), Pod.start('other', mood)]);

/** Waits until `/healthz`, which no mood affects, reaches the pods by way of each worker. */
async function publish(name: string, objects: object[], request: Partial<Request> = {}): Promise<void> {
  portico.write(`${name}.yaml`, objects);
  const ask = asking(name, request, '/healthz');
  await until(PATIENCE_MS, async () => assert.deepEqual(await outcomesOf(10, ask), ['204']));
}

function ingressTo(name: string, pods: Listed[], annotations = {}, policy?: object): object[] {
  const own = policy ? { ...annotations, 'portico.dev/policy': name } : annotations;
  return [...serviceOf(name, pods), site(name, name, own), ...(policy ? [policyObject(name, policy)] : [])];
}

const serve = (...given: Parameters<typeof ingressTo>): Promise<void> => publish(given[0], ingressTo(...given));

function told(name: string): string[] {
  const own = portico.logs().filter(({ service }) => service === `default/${name}`);
  return own.map(({ msg }) => msg ?? '');
}

const untilTold = (name: string, pattern: RegExp): Promise<void> =>
  until(PATIENCE_MS, () => assert.match(told(name).join('\n'), pattern));

const metrics = async (): Promise<string> => (await fetch(`http://${LOOPBACK}:${ports.health}/metrics`)).text();

describe('sick pods', { concurrency: true }, () => {
  before(async () => {
    const edge = gateway('edge', [listener('http', 'HTTP', ports.gateway)]);
    const flags = ['--concurrency=2', `--healthz-port=${ports.health}`, '--tcp-services-configmap=default/tcp'];
    portico = await FilePortico.start({ 'edge.yaml': [edge] }, flags);
  });
  after(() => portico.stop());

  it('with one of two pods hung, at most 10 of 1,000 requests wait, and that is logged and counted', async () => {
    const [good, hung] = await pair('hung');
    await serve('hung', [good, hung], HASTY);
    assert.deepEqual(await tally(1000, asking('hung'), 4), { good: 1000 });
    assert.ok(hung.requests <= 10, `${hung.requests} waited`);
    await untilTold('hung', new RegExp(`The pod ${hung.address} of default/hung is ejected: its requests fail`));
    assert.match(await metrics(), /^portico_pod_ejections_total\{.*service="hung",cause="failures"\} 1$/m);
  });

  for (const [name, timeouts] of Object.entries({ whole: { request: '1s' }, attempt: { backendRequest: '1s' } })) {
    it(`a Gateway route's timeout counts: ${Object.keys(timeouts)}`, async () => {
      const rules = [ruleTo(name, '/', { timeouts })];
      const route = routeObject('HTTPRoute', name, { parents: 'edge', hostnames: [`${name}.test`], rules });
      const request = { port: ports.gateway };
      await publish(name, [...serviceOf(name, await pair('hung')), route], request);
      await tally(20, asking(name, request), 4);
      await untilTold(name, /is ejected/);
      assert.deepEqual(await outcomesOf(10, asking(name, request)), ['good']);
    });
  }

  // The defaults are equal too, on an Ingress and on a Gateway.
  it('a timeout counts for a request that is not repeated, where the read and send timeouts are equal', async () => {
    const [good, hung] = await pair('hung');
    await serve('posted', [good, hung], {}, { timeouts: { readIdle: '500ms', sendIdle: '500ms' } });
    await tally(40, asking('posted', { method: 'POST' }));
    assert.ok(hung.requests <= 5, `${hung.requests} waited`);
  });

  it('a pod that resets is ejected, and returns when its time is over', async () => {
    const [good, other] = await pair('well');
    await serve('reset', [good, other], ONE_TRY, { ejection: { duration: '1s' } });
    other.mood = 'resetting';
    await tally(20, asking('reset'));
    await untilTold('reset', /is ejected/);
    other.mood = 'well';
    await untilTold('reset', /is used again/);
    await until(PATIENCE_MS, async () => assert.deepEqual(await outcomesOf(10, asking('reset')), ['good', 'other']));
  });

  it('the keys that hash to a pod that refuses move to another', async () => {
    const [good, other] = await pair('well');
    await serve('hashed', [good, other], { ...ONE_TRY, 'upstream-hash-by': '$uri' });
    other.stop();
    let key = 0;
    const ask = () => asking('hashed', {}, `/${key++}`)();
    await until(PATIENCE_MS, async () => assert.deepEqual(await outcomesOf(40, ask), ['good']));
  });

  it('a pod that refuses spooled uploads is ejected', async () => {
    const [good, other] = await pair('well');
    await serve('spooled', [good, other], { 'proxy-body-size': '0' });
    other.stop();
    assert.deepEqual(await tally(20, asking('spooled', { method: 'POST', bodyBytes: 10, chunked: true })), {
      good: 20,
    });
    await untilTold('spooled', /is ejected/);
  });

  it("a TCP service's pod that refuses is ejected", async () => {
    const [good, other] = await pair('well');
    other.stop();
    portico.write('tcp.yaml', [
      ...serviceOf('tcp', [good, other]),
      configMap('tcp', { [ports.tcp]: 'default/tcp:80' }),
    ]);
    await until(PATIENCE_MS, async () => {
      await asking('tcp', { port: ports.tcp })();
      assert.match(told('tcp').join(), /is ejected/);
    });
  });

  it('the last pod is never ejected, and one that is left alone is tried although it was', async () => {
    const pods = await pair('well');
    await serve('last', pods, ONE_TRY);
    for (const pod of pods) pod.mood = 'resetting';
    assert.deepEqual(await tally(30, asking('last')), { 502: 30 });
    await untilTold('last', /is ejected/);
    assert.equal(told('last').length, 1);

    for (const pod of pods) pod.mood = 'well';
    const ejected = pods.filter(({ address }) => told('last')[0].includes(address));
    portico.write('last.yaml', ingressTo('last', ejected, ONE_TRY));
    await until(PATIENCE_MS, async () => assert.deepEqual(await outcomesOf(5, asking('last')), [ejected[0].name]));
  });

  it("a pod's own 5xx counts only where a policy asks", async () => {
    await serve('erring', await pair('erring'));
    await serve('strict', await pair('erring'), {}, { ejection: { onServerErrors: true } });
    await tally(40, asking('erring'));
    await tally(40, asking('strict'));
    await untilTold('strict', /is ejected/);
    assert.deepEqual(await outcomesOf(10, asking('strict')), ['good']);
    assert.deepEqual(await outcomesOf(10, asking('erring')), ['500', 'good']);
  });

  it('clients that leave, stall their uploads or ask for one slow URL eject nothing', async () => {
    const pods = await pair('well');
    await serve('steady', pods, { ...HASTY, 'proxy-send-timeout': 1, 'proxy-request-buffering': 'off' });
    const begin = (head: string): net.Socket => {
      const socket = net.connect(portico.target.http, LOOPBACK).resume();
      socket.write(`${head}\r\nHost: steady.test\r\n\r\n`);
      return socket;
    };
    const leaving = Array.from({ length: 12 }, () => begin('GET /slow HTTP/1.1'));
    await until(PATIENCE_MS, () => assert.ok(pods[0].requests + pods[1].requests >= leaving.length), 10);
    for (const socket of leaving) socket.destroy();
    await tally(10, asking('steady'));
    const stalling = Array.from({ length: 12 }, () => begin('POST / HTTP/1.1\r\nContent-Length: 10'));
    await Promise.all(stalling.map((socket) => once(socket, 'data').then(() => socket.destroy())));
    assert.equal((await asking('steady', {}, '/slow')()).status, 504);
    assert.deepEqual(await outcomesOf(10, asking('steady')), ['good', 'other']);
    assert.deepEqual(told('steady'), []);
  });

  it('terminating pods that still serve are used only when no ready one is left', async () => {
    const [good, other] = await pair('well');
    await serve('ending', [good, [other, TERMINATING]]);
    assert.deepEqual(await outcomesOf(10, asking('ending')), ['good']);
    const becomes = (outcome: string, pods: Listed[]): Promise<void> => {
      portico.write('ending.yaml', ingressTo('ending', pods));
      return until(PATIENCE_MS, async () => assert.deepEqual(await outcomesOf(5, asking('ending')), [outcome]));
    };
    await becomes('other', [
      [good, { conditions: { ready: false } }],
      [other, TERMINATING],
    ]);
    await becomes('503', [[other, { conditions: { ...TERMINATING.conditions, serving: false } }]]);
  });

  it('a health check comes and changes without a failed request, and spares pods unless all fail', async () => {
    const [good, other] = await pair('well');
    const checking = (pods: Pod[], timeout: string): void => {
      const healthCheck = { type: 'HTTP', path: '/healthz', interval: '1s', timeout };
      portico.write('checked.yaml', ingressTo('checked', pods, ONE_TRY, { healthCheck }));
    };
    const comesTo = (...names: string[]): Promise<void> =>
      until(
        PATIENCE_MS,
        async () => {
          const outcomes = await outcomesOf(8, asking('checked'));
          failures.push(...outcomes.filter((outcome) => /^\d/.test(outcome)));
          assert.deepEqual(outcomes, names);
        },
        10,
      );
    const failures: string[] = [];
    await serve('checked', [good, other], ONE_TRY);
    other.health = 503;
    checking([good, other], '2s');
    await comesTo('good');
    await untilTold('checked', /is ejected: its health check fails/);
    other.health = 204;
    await comesTo('good', 'other');
    await untilTold('checked', /is used again/);
    // The new cluster then takes the whole timeout to warm.
    good.health = 'silent';
    checking([good, other], '3s');
    await comesTo('other');
    other.health = 503;
    await comesTo('good', 'other');
    checking([await Pod.start('new')], '3s');
    await comesTo('new');
    assert.deepEqual(failures, []);
  });

  it('a request beyond a circuit limit gets 503, and counts against no pod', async () => {
    const pods = await pair('well');
    await serve('limited', pods, {}, { circuitLimits: { maxRequests: 1 } });
    const holder = net.connect(portico.target.http, LOOPBACK);
    holder.write('GET /slow HTTP/1.1\r\nHost: limited.test\r\n\r\n');
    await until(PATIENCE_MS, () => assert.equal(pods[0].requests + pods[1].requests, 1));
    assert.deepEqual(await tally(10, asking('limited')), { 503: 10 });
    holder.destroy();
    await until(PATIENCE_MS, async () => assert.deepEqual(await outcomesOf(10, asking('limited')), ['good', 'other']));
    assert.deepEqual(told('limited'), []);
  });
});

it('the ConfigMap turns ejection off, and a policy on again', async (t) => {
  const objects = [
    settings({ 'eject-failing-pods': 'false' }),
    ...ingressTo('off', await pair('resetting'), ONE_TRY),
    ...ingressTo('on', await pair('resetting'), ONE_TRY, { ejection: {} }),
  ];
  portico = await FilePortico.start({ 'all.yaml': objects }, ['--configmap=default/settings', '--concurrency=1']);
  t.after(() => portico.stop());
  assert.deepEqual(await tally(40, asking('off')), { good: 20, 502: 20 });
  await until(PATIENCE_MS, async () => assert.deepEqual(await outcomesOf(10, asking('on')), ['good']));
});
