// No pod ever stops answering, so every failed request and every cut stream is Portico's doing.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { before, describe, it, type TestContext } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { envoyArguments } from '../../src/launch/envoy-process.ts';
import { nodeClusterOf } from '../../src/xds/identity.ts';
import { apply, call, pathOf, remove } from '../rig/api.ts';
import { Backend } from '../rig/backend.ts';
import { authority, podCertificate, selfSigned } from '../rig/certificates.ts';
import { type Response, send } from '../rig/client.ts';
import { kubeconfig, startCluster } from '../rig/cluster.ts';
import { writeFolder } from '../rig/files.ts';
import { installGatewayApi } from '../rig/gateway-crds.ts';
import {
  backendRef,
  backendTlsPolicy,
  caConfigMap,
  coreRef,
  FROM_ALL,
  gateway,
  gatewayClass,
  listener,
  listenerSet,
  parentRef,
  referenceGrant,
  routeObject,
  ruleTo,
  terminating,
} from '../rig/gateway-objects.ts';
import { GrpcStream } from '../rig/grpc-stream.ts';
import { PROXY } from '../rig/network.ts';
import { tlsSecretObject } from '../rig/objects.ts';
import { startPods } from '../rig/pods.ts';
import { assertCleanLog, runPortico } from '../rig/portico.ts';
import { Program } from '../rig/process.ts';
import { envoyPath } from '../rig/tools.ts';
import { NO_LOSSES, underTraffic } from '../rig/traffic.ts';
import { until } from '../rig/wait.ts';

const PLAIN = 'http://plain.test/';
const WILD = 'http://a.b.wild.test/';
const SECURE = 'https://secure.test/';
const ADS = '--ads-address=127.0.0.1:18000';
const ROUNDS = 6;
const PACE_MS = 100;

const edge = (...more: object[]) =>
  gateway(
    'edge',
    [
      listener('http', 'HTTP', PROXY.http, FROM_ALL),
      listener('https', 'HTTPS', PROXY.https, { hostname: 'secure.test', ...terminating('secure') }),
      ...more,
    ],
    { allowedListeners: { namespaces: { from: 'Same' } } },
  );

const onHost = (name: string, ...rules: object[]) =>
  routeObject('HTTPRoute', name, { parents: 'edge', hostnames: [`${name}.test`], rules });

const web = (...backendRefs: object[]) =>
  routeObject('HTTPRoute', 'web', {
    parents: 'edge',
    hostnames: ['plain.test', 'secure.test', '*.wild.test'],
    rules: [ruleTo('', '/', { backendRefs })],
  });

const rpc = (...backendRefs: object[]) =>
  routeObject('GRPCRoute', 'rpc', {
    parents: 'edge',
    rules: [{ backendRefs }],
    hostnames: ['plain.test', 'secure.test'],
  });

async function issue(name: string): Promise<string> {
  const certificate = selfSigned([`${name}.test`]);
  await apply(tlsSecretObject('default', name, certificate));
  return certificate.fingerprint;
}

/** Makes changes at a steady pace without waiting for their effect, so that they may overlap. */
async function inRounds(change: (round: number) => Promise<unknown>): Promise<void> {
  for (let round = 0; round < ROUNDS; round++) {
    await change(round);
    await sleep(PACE_MS);
  }
}

function awaitResponse(url: string, holds: (response: Response) => unknown, target = PROXY): Promise<void> {
  return until(
    60_000,
    async () => assert.ok(holds(await send({ url }, target)), `${url} does not show the change`),
    10,
  );
}

const awaitBackend = (url: string, name: string) => awaitResponse(url, ({ seen }) => seen?.backend === name);

async function assertLossless(t: TestContext, change: () => Promise<unknown>): Promise<void> {
  const streams = await Promise.all([PLAIN, SECURE].map((url) => GrpcStream.to(url, PROXY)));
  t.after(() => streams.map((stream) => stream.close()));
  const { requests, losses } = await underTraffic([PLAIN, WILD, SECURE], change);
  t.diagnostic(`${requests} requests`);
  assert.deepEqual(losses, NO_LOSSES);
  assert.deepEqual(await Promise.all(streams.map((stream) => stream.stillEchoes())), [true, true]);
}

const startController = () => runPortico(['serve', `--kubeconfig=${kubeconfig}`, '--gateway-api', ADS]);

async function startEnvoy(): Promise<Program> {
  const bootstrap = runPortico(['bootstrap', ADS, '--for-gateway']);
  assert.equal(await bootstrap.exited, 0, bootstrap.stderr());
  const bootstrapPath = join(writeFolder({ 'envoy.yaml': bootstrap.stdout() }), 'envoy.yaml');
  const flags = envoyArguments({ bootstrapPath, concurrency: 2, logLevel: 'warn' });
  return new Program('envoy', envoyPath(), [...flags, '--service-cluster', nodeClusterOf('default/edge')]);
}

describe('under traffic to a Gateway, no request, WebSocket or gRPC stream is lost when', () => {
  let controller: Program;

  before(async () => {
    await startCluster();
    await Promise.all([startPods(), installGatewayApi()]);
    const names = ['steady', ...Array.from({ length: ROUNDS }, (_, round) => `next-${round}`)];
    await Promise.all([
      ...names.map((name) => new Backend('default', name).create()),
      ...['rpc-0', 'rpc-1'].map((name) => new Backend('default', name, { protocol: 'h2c' }).create()),
      ...[gatewayClass(), edge(), web(backendRef('steady')), rpc(backendRef('rpc-0'))].map((object) => apply(object)),
      issue('secure'),
    ]);
    controller = startController();
    await startEnvoy();
    for (const url of [PLAIN, WILD, SECURE]) await awaitBackend(url, 'steady');
  });

  it('routes move from one backend to the next', (t) =>
    assertLossless(t, async () => {
      await inRounds((round) =>
        Promise.all([apply(web(backendRef(`next-${round}`))), apply(rpc(backendRef(`rpc-${round % 2}`)))]),
      );
      await awaitBackend(WILD, `next-${ROUNDS - 1}`);
    }));

  it('weights shift', (t) =>
    assertLossless(t, async () => {
      const split = (round: number) => [
        backendRef('next-0', { weight: ROUNDS - 1 - round }),
        backendRef('steady', { weight: round }),
      ];
      await inRounds((round) => apply(web(...split(round))));
      await awaitBackend(SECURE, 'steady');
    }));

  it('another route takes the same path over, and gives it back', (t) =>
    assertLossless(t, async () => {
      const closer = routeObject('HTTPRoute', 'closer', {
        parents: 'edge',
        hostnames: ['a.b.wild.test', '*.b.wild.test'],
        rules: [ruleTo('next-1')],
      });
      await inRounds((round) => (round % 2 === 0 ? apply(closer) : remove(closer)));
      await apply(closer);
      await awaitBackend(WILD, 'next-1');
      await remove(closer);
      await awaitBackend(WILD, 'steady');
    }));

  it('listeners and ListenerSets come and go, on new ports and on those in use', (t) =>
    assertLossless(t, async () => {
      const secured = (name: string) =>
        listener(name, 'HTTPS', PROXY.https, { hostname: `${name}.test`, ...terminating(name) });
      await inRounds(async (round) => {
        await Promise.all([issue(`own-${round}`), issue(`set-${round}`)]);
        await apply(edge(secured(`own-${round}`), listener('other', 'HTTP', 9000 + round)));
        await apply(listenerSet('more', 'edge', [secured(`set-${round}`)]));
      });
      const [last, fingerprint] = [ROUNDS - 1, await issue(`set-${ROUNDS - 1}`)];
      await awaitResponse(`https://set-${last}.test/`, (response) => response.fingerprint === fingerprint);
      await awaitResponse(PLAIN, ({ seen }) => seen, { ...PROXY, http: 9000 + last });
    }));

  it('a certificate is renewed', (t) =>
    assertLossless(t, async () => {
      await inRounds(() => issue('secure'));
      const latest = await issue('secure');
      await awaitResponse(SECURE, ({ fingerprint }) => fingerprint === latest);
    }));

  it('the controller is killed, and a route changes before the next one starts', (t) =>
    assertLossless(t, async () => {
      assertCleanLog(controller);
      await controller.stop('SIGKILL');
      await apply(web(backendRef('next-2')));
      controller = startController();
      await awaitBackend(SECURE, 'next-2');
    }));

  it("a backend's CA is deleted just after its first use, and later routes are still served", (t) =>
    assertLossless(t, async () => {
      await new Backend('default', 'sealed', { protocol: 'https' }).create();
      const validation = { hostname: 'pod.test', caCertificateRefs: [coreRef('ConfigMap', 'pods')] };
      await inRounds(async (round) => {
        const ca = caConfigMap('pods', round === 0 ? podCertificate().cert : authority(`pods-${round}`).cert);
        const objects = [ca, backendTlsPolicy('sealed', 'sealed', validation), onHost('sealed', ruleTo('sealed'))];
        await Promise.all(objects.map((object) => apply(object)));
        await sleep(10 * round);
        await remove(ca);
      });
      await awaitResponse('http://sealed.test/', ({ status }) => status === 500);
      await new Backend('default', 'later').create();
      await apply(onHost('later', ruleTo('later')));
      await awaitBackend('http://later.test/', 'later');
    }));

  it("another route's grant is given and withdrawn, which takes effect", (t) =>
    assertLossless(t, async () => {
      await apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'guest' } });
      const grant = referenceGrant('guests', 'HTTPRoute', 'guest', { kind: 'Service' });
      const short = {
        parents: [parentRef('default/edge')],
        hostnames: ['guest.test'],
        rules: [ruleTo('default/steady')],
      };
      const route = routeObject('HTTPRoute', 'guest/visit', short);
      await Promise.all([apply(grant), apply(route)]);
      await awaitBackend('http://guest.test/', 'steady');
      await remove(grant);
      await awaitResponse('http://guest.test/', ({ status }) => status === 500);
      await until(60_000, async () =>
        assert.match(JSON.stringify(await call('GET', pathOf(route))), /RefNotPermitted/),
      );
    }));

  it('all is done, and the log holds no NACK and no error', () => {
    controller.assertRunning();
    assertCleanLog(controller);
  });
});
