// Two controllers and two Envoys from the chart, under steady traffic with open WebSockets.
import assert from 'node:assert/strict';
import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { apply, call, pathOf, remove } from '../../rig/api.ts';
import { selfSigned } from '../../rig/certificates.ts';
import { startApiServer } from '../../rig/cluster.ts';
import { tlsSecretObject } from '../../rig/objects.ts';
import { assertCleanLog } from '../../rig/portico.ts';
import { lacking } from '../../rig/tools.ts';
import { NO_LOSSES, underTraffic } from '../../rig/traffic.ts';
import { until } from '../../rig/wait.ts';
import {
  awaitAddress,
  awaitStatus,
  ingressOf,
  PATIENCE_MS,
  RunningRelease,
  startWorld,
  type World,
} from './running.ts';
import { pods, type WorkloadPod } from './workload-pod.ts';

const URLS = ['http://plain.test/', 'https://secure.test/'];
const VALUES = {
  // It makes the controllers look at their Secrets every few seconds. The test ages the certificates itself.
  controlPlane: { certificateLifetime: '3m' },
  envoy: { drainDelaySeconds: 1, concurrency: 1 },
};

const release = new RunningRelease();
const running = (component: string): WorkloadPod[] =>
  pods.filter(({ isReady, labels }) => isReady && labels['app.kubernetes.io/component'] === component);
const controllers = (): WorkloadPod[] => running('control-plane');
const envoys = (): WorkloadPod[] => running('controller');
const eventually = (check: () => unknown) => until(PATIENCE_MS, check);

async function total(metric: string, label?: string): Promise<number> {
  const values = await Promise.all(controllers().map((pod) => pod.metric(metric, label)));
  return values.reduce((sum, value) => sum + value, 0);
}

async function controllerWith(metric: string): Promise<WorkloadPod> {
  for (const pod of controllers()) if ((await pod.metric(metric)) > 0) return pod;
  throw new Error(`no controller has ${metric}`);
}

async function awaitEverywhere(name: string, status: number): Promise<void> {
  assert.equal(envoys().length, 2);
  for (const envoy of envoys()) await awaitStatus(envoy, `${name}.test`, status);
}

/** Shows that changes still arrive. */
async function addHost(name: string): Promise<void> {
  await apply(ingressOf('portico', { name }));
  await awaitEverywhere(name, 200);
}

async function losesNothing(failure: () => Promise<unknown>): Promise<void> {
  assert.deepEqual((await underTraffic(URLS, failure, release)).losses, NO_LOSSES);
}

/** Moves the stored generations into the past, each by its share of the lifetime. */
async function age(...shares: number[]): Promise<void> {
  const secret = await release.object('Secret', 'control-plane-tls');
  const generations = JSON.parse(atob(secret.data['generations.json'])).map((generation, index) => {
    const lifetime = generation.expires - generation.issued;
    const issued = Date.now() - lifetime * (shares[index] ?? 1);
    return { ...generation, issued, expires: issued + lifetime };
  });
  const data = { ...secret.data, 'generations.json': btoa(JSON.stringify(generations)) };
  await call('PUT', pathOf(secret), { ...secret, data });
}

describe('nothing fails when', { skip: lacking('helm') }, () => {
  let world: World;

  before(async () => {
    world = await startWorld();
    await release.install(VALUES);
    await apply(tlsSecretObject('default', 'secure', selfSigned(['secure.test'])));
    await apply(ingressOf('portico', { name: 'plain' }));
    await apply(ingressOf('portico', { name: 'secure', tls: 'secure' }));
    await Promise.all(['control-plane', 'control-plane', 'envoy', 'envoy'].map((name) => release.readyPod(name)));
  });

  after(() => {
    for (const { containers } of pods) assertCleanLog(containers.controller ?? containers.sidecar);
  });

  it('the certificates between Envoy and the controller rotate', async () => {
    const mounted = (envoy: WorkloadPod, name: string) => readFileSync(join(envoy.volume('portico-tls'), name), 'utf8');
    const issuerAt = (envoy: WorkloadPod) => new X509Certificate(mounted(envoy, 'tls.crt')).issuer;
    const awaitAuthorities = (count: number) =>
      eventually(() => {
        for (const envoy of envoys()) assert.equal(mounted(envoy, 'ca.crt').match(/BEGIN/g).length, count);
      });
    const first = issuerAt(envoys()[0]);
    await losesNothing(async () => {
      await age(0.55);
      await awaitAuthorities(2);
      await age(1, 0.2);
      await awaitAuthorities(1);
      for (const envoy of envoys()) assert.notEqual(issuerAt(envoy), first);
      // The old authority is now trusted by nobody, so a new stream proves that both sides have reloaded.
      release.control.cut();
      await eventually(async () => assert.equal(await total('portico_envoys_connected'), 0));
      release.control.mend();
      await addHost('rotated');
    });
  });

  it('the leader is killed, so that its Envoys move and another replica writes status', async (t) => {
    const leader = await eventually(() => controllerWith('portico_leader'));
    const standby = controllers().find((pod) => pod !== leader);
    await eventually(async () => {
      if ((await leader.metric('portico_envoys_connected')) > 0) return;
      release.control.cut();
      release.control.mend();
      throw new Error('no Envoy is connected to the leader');
    });
    await losesNothing(async () => {
      const killed = performance.now();
      await leader.kill();
      await addHost('moved');
      assert.equal(await standby.metric('portico_envoys_connected'), 2);
      await awaitAddress(ingressOf('portico', { name: 'moved' }), release.address);
      t.diagnostic(`status resumed after ${((performance.now() - killed) / 1000).toFixed(1)} s`);
    });
  });

  it('the last controller is killed, and changes are made before the next one starts', async () => {
    await losesNothing(async () => {
      await controllers()[0].kill();
      await apply(ingressOf('portico', { name: 'meanwhile' }));
      await remove(ingressOf('portico', { name: 'moved' }));
      await release.readyPod('control-plane');
      await awaitEverywhere('meanwhile', 200);
      await awaitEverywhere('moved', 404);
    });
  });

  it('the API server stalls, then restarts, and changes are made before the controller reaches it', async () => {
    await losesNothing(async () => {
      world.apiServer.child.kill('SIGSTOP');
      const log = controllers()[0].containers.controller;
      await eventually(() => assert.match(log.stderr(), /Cannot use the Lease/));
      world.api.cut();
      await world.apiServer.stop('SIGKILL');
      await startApiServer();
      await apply(ingressOf('portico', { name: 'restarted' }));
      await remove(ingressOf('portico', { name: 'meanwhile' }));
      assert.equal(await controllers()[0].probe('controller', 'readinessProbe'), 200);
      world.api.mend();
      await awaitEverywhere('restarted', 200);
      await awaitEverywhere('meanwhile', 404);
    });
  });

  it('one Envoy is frozen: the other follows every change, and nothing piles up for the frozen one', async () => {
    const [frozen, other] = envoys();
    const sentTo = ({ name }: WorkloadPod) => total('portico_envoy_resources_sent_total', `envoy="${name}"`);
    const before = await sentTo(frozen);
    frozen.containers.envoy.child.kill('SIGSTOP');
    for (let round = 1; round <= 40; round++) {
      const annotations = {
        'permanent-redirect': 'https://example.com/',
        'permanent-redirect-code': 301 + (round % 2),
      };
      await apply(ingressOf('portico', { name: 'restarted', annotations }));
      await awaitStatus(other, 'restarted.test', annotations['permanent-redirect-code']);
    }
    await eventually(async () => assert.equal(await total('portico_envoys_lagging'), 1));
    const piled = (await sentTo(frozen)) - before;
    assert.ok(piled < 10, `${piled} resources were queued for the frozen Envoy over 40 changes`);

    frozen.containers.envoy.child.kill('SIGCONT');
    await awaitStatus(frozen, 'restarted.test', 301);
    await frozen.ready();
  });

  it('one of two Envoys is drained and replaced', async () => {
    const [leaving, staying] = envoys();
    let ended: Promise<unknown>;
    // All connections begin at the Envoy that leaves.
    staying.isListed = false;
    const { losses } = await underTraffic(
      URLS,
      async () => {
        staying.isListed = true;
        ended = leaving.terminate();
        await eventually(async () => assert.equal(await leaving.probe('envoy', 'readinessProbe'), 503));
        await eventually(() => assert.match(leaving.containers.sidecar.stderr(), /for connections to end/));
        await release.readyPod('envoy');
      },
      release,
    );
    assert.deepEqual([losses.failed, losses.lostWebSockets], [{}, 0]);
    assert.ok(losses.closedConnections > 0, 'no client was asked to move');
    assert.deepEqual(await ended, [0, 0]);
    assert.match(leaving.containers.sidecar.stderr(), /no connections left/);
    await awaitEverywhere('plain', 200);
  });
});
