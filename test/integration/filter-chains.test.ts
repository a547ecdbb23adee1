// Filter chains by FCDS, on the real Envoy. Run these at each upgrade of Envoy: they lean on how it shares secrets.
import assert from 'node:assert/strict';
import { it, type TestContext } from 'node:test';
import { authority, selfSigned } from '../rig/certificates.ts';
import { type Request, send } from '../rig/client.ts';
import { type ControlPlaneOptions, envoyStat, startControlPlane, startEnvoyFor } from '../rig/control-plane.ts';
import { freePorts, LOOPBACK, startEcho } from '../rig/loopback.ts';
import { ingressObject, tlsSecretObject } from '../rig/objects.ts';
import { NO_LOSSES, underTraffic } from '../rig/traffic.ts';
import { until } from '../rig/wait.ts';
import { CONFIG_FLAG, configMap, secret, settings } from './guards/objects.ts';

const pair = selfSigned(['*.test']);
const otherPair = selfSigned(['*.test']);

function tlsHost(name: string, { tls = name, certificate = pair, annotations = {} } = {}) {
  const ingress = ingressObject({ name, host: `${name}.test`, service: 'web', tls, annotations });
  return [tlsSecretObject('default', tls, certificate), ingress];
}

async function start(t: TestContext, more: object[], options: ControlPlaneOptions = {}) {
  const ports = await freePorts('ads', 'admin', 'http', 'https');
  const target = { address: LOOPBACK, ...ports };
  const web = await startEcho('web');
  const envoy = startEnvoyFor(ports);
  const control = (objects: object[], changed: ControlPlaneOptions = {}) =>
    startControlPlane([...web.objects, ...objects], ports, {
      flags: [CONFIG_FLAG, '--enable-ssl-passthrough', '--tcp-services-configmap=default/tcp'],
      ...options,
      ...changed,
    });
  const world = {
    target,
    plane: await control(more),
    ask: (name: string, more?: Partial<Request>) => send({ url: `https://${name}.test/`, ...more }, target),
    presents: (name: string, { fingerprint } = pair) =>
      until(30_000, async () => assert.equal((await world.ask(name)).fingerprint, fingerprint), 5),
    stat: (name: string) => envoyStat(ports.admin, `listener_manager.${name}`),
    heap: async () => Number((await (await fetch(`http://${LOOPBACK}:${ports.admin}/memory`)).json()).allocated),
    async restart(objects: object[], changed?: ControlPlaneOptions) {
      world.plane.ads.close();
      world.plane = await control(objects, changed);
      await until(30_000, () => assert.ok(world.plane.ads.proxies[0]?.inSync, 'not in sync'));
    },
    /** Envoy drains in order, so once a port that is opened and closed now has drained, so has all before it. */
    async outlastDrain() {
      const probe = await freePorts('port');
      const entry = { [probe.port]: 'default/web:80' };
      const removed = await world.stat('listener_removed');
      world.plane.put(tcpServices({ ...world.tcp, ...entry }));
      await until(30_000, () => send({ url: 'http://any.test/', port: probe.port }, target));
      world.plane.put(tcpServices(world.tcp));
      await until(30_000, async () => {
        assert.ok((await world.stat('listener_removed')) > removed, 'not removed');
        assert.equal(await world.stat('total_listeners_draining'), 0);
      });
    },
    tcp: {},
  };
  t.after(async () => {
    const refused = Object.entries(world.plane.ads.nacks).filter(([, count]) => count > 0);
    world.plane.ads.close();
    web.close();
    envoy.assertRunning();
    await envoy.stop();
    assert.deepEqual(refused, []);
  });
  await until(60_000, () => world.ask('any'));
  return world;
}

const tcpServices = (data: Record<string, string>) => configMap('tcp', data);

/** Makes new connections to the host, one after another, until `change` ends. Returns the answers that there were. */
async function answersDuring(ask: () => Promise<unknown>, change: () => Promise<unknown>): Promise<unknown[]> {
  const answers = new Set();
  let isChanging = true;
  const asking = (async () => {
    while (isChanging) answers.add(await ask().catch((error) => `failed: ${error.message}`));
  })();
  await change().finally(() => {
    isChanging = false;
  });
  await asking;
  return [...answers];
}

it('Envoy still needs a holder for a chain that comes late', async (t) => {
  const world = await start(t, [], { edit: (_, draft) => ({ ...draft, holder: undefined }) });
  world.plane.put(...tlsHost('late'));
  await until(30_000, () => assert.rejects(world.ask('late')));
});

it('Envoy still needs an inline chain to change a listener without draining it', async (t) => {
  const edit = (_, draft) =>
    draft.discoversChains
      ? { ...draft, message: { ...draft.message, filter_chains: [] } }
      : { ...draft, holder: undefined };
  const world = await start(t, tlsHost('old'), { edit });
  world.plane.put(tlsHost('new', { tls: 'old' })[1]);
  await world.presents('new');
  assert.equal(await world.stat('listener_modified'), 1);
  assert.equal(await world.stat('listener_in_place_updated'), 0);
});

it('a pod that stops asks the clients of its chains to close their connections', async (t) => {
  const world = await start(t, tlsHost('chat'));
  assert.equal((await world.ask('chat')).headers.connection, undefined);
  await fetch(`http://${LOOPBACK}:${world.target.admin}/healthcheck/fail`, { method: 'POST' });
  await until(30_000, async () => assert.equal((await world.ask('chat')).headers.connection, 'close'));
});

it('no handshake fails or gets a wrong certificate through changes, bursts and restarts', async (t) => {
  const world = await start(t, tlsHost('steady'));
  const certificate = async () => (await world.ask('steady')).fingerprint;
  const hosts = tlsHost('steady');
  const change = async () => {
    for (let round = 0; round < 4; round++) {
      // Each comes while the listener of the one before is still warming.
      const names = Array.from({ length: 10 }, (_, index) => `h${round}-${index}`);
      for (const name of names) {
        world.plane.put(...tlsHost(name, { certificate: otherPair }));
        hosts.push(...tlsHost(name, { certificate: otherPair }));
        await new Promise(setImmediate);
        await new Promise(setImmediate);
      }
      // Every other round, the controller goes before Envoy has them all, and the next one has a host more.
      if (round % 2 === 1) {
        names.push(`missed${round}`);
        hosts.push(...tlsHost(`missed${round}`, { certificate: otherPair }));
        await world.restart(hosts);
      }
      const failures = await answersDuring(
        () => world.ask(names[0]).then(() => 'ok'),
        () => Promise.all(names.map((name) => world.presents(name, otherPair))),
      );
      assert.deepEqual(failures, ['ok']);
    }
    await world.outlastDrain();
  };
  let answers: unknown[] = [];
  const traffic = async () => {
    answers = await answersDuring(certificate, change);
  };
  const { losses } = await underTraffic(['https://steady.test/'], traffic, world.target);
  assert.deepEqual([answers, losses], [[pair.fingerprint], NO_LOSSES]);

  // The holders have gone by now, and the chains still follow their secrets.
  world.plane.put(tlsSecretObject('default', 'h0-0', pair));
  await world.presents('h0-0');
});

it('open connections outlive a TLS setting, another Secret, a retargeted port and a restart', async (t) => {
  const other = await startEcho('other');
  t.after(() => other.close());
  const { port } = await freePorts('port');
  const world = await start(t, [...tlsHost('chat'), ...other.objects, tcpServices({ [port]: 'default/web:80' })]);
  const viaPort = { ...world.target, http: port };
  const change = async () => {
    const config = settings({ 'ssl-protocols': 'TLSv1.3' });
    const moved = tlsHost('chat', { tls: 'next', certificate: otherPair });
    world.tcp = { [port]: 'default/other:80' };
    world.plane.put(config, tcpServices(world.tcp));
    await until(30_000, async () => assert.equal((await send({ url: 'http://x/' }, viaPort)).seen?.backend, 'other'));
    await world.outlastDrain();
    world.plane.put(...moved);
    await world.presents('chat', otherPair);
    await world.restart([config, ...moved, ...tlsHost('more'), ...other.objects, tcpServices(world.tcp)]);
    await world.presents('more');
    await world.outlastDrain();
  };
  const overPort = async () => assert.deepEqual((await underTraffic(['http://x/'], change, viaPort)).losses, NO_LOSSES);
  assert.deepEqual((await underTraffic(['https://chat.test/'], overPort, world.target)).losses, NO_LOSSES);
});

it('a retired chain goes when its time is over, and works if it comes back', async (t) => {
  const world = await start(t, tlsHost('chat'), { timing: { chainGraceMs: 200 } });
  const { socket } = await world.ask('chat', { websocket: true, keepOpen: true });
  world.plane.put(...tlsHost('chat', { tls: 'next', certificate: otherPair }));
  await until(20_000, () => assert.equal(socket.resume().readable, false));

  // It comes back while Envoy is draining it.
  const updates = await world.stat('listener_in_place_updated');
  world.plane.put(...tlsHost('chat'));
  await until(20_000, async () => assert.equal(await world.stat('listener_in_place_updated'), updates + 2), 5);
  world.plane.put(...tlsHost('chat', { tls: 'next', certificate: otherPair }));
  await world.presents('chat', otherPair);
  const { losses } = await underTraffic(['https://chat.test/'], () => world.outlastDrain(), world.target);
  assert.deepEqual(losses, NO_LOSSES);
});

it('a host that needs a client certificate, or is passed through, is not open while its chain changes', async (t) => {
  const pod = await startEcho('pod', { protocol: 'https' });
  t.after(() => pod.close());
  const passed = ingressObject({ name: 'p', host: 'p.test', service: 'pod', annotations: { 'ssl-passthrough': true } });
  const world = await start(t, [...pod.objects, passed]);
  const podCertificate = (await world.ask('p')).fingerprint;
  const guarded = (ca: string) => [
    secret(ca, { 'ca.crt': authority(ca).cert }),
    ...tlsHost('guarded', { annotations: { 'auth-tls-secret': `default/${ca}` } }),
  ];
  const admits = (issuer: string) =>
    until(30_000, async () => {
      assert.equal((await world.ask('guarded', { clientCert: { issuer, subject: '/CN=ada' } })).status, 200);
    });
  const ask = async () => {
    const [stranger, through] = [await world.ask('guarded'), await world.ask('p')];
    return `admitted: ${stranger.status === 200}, passed: ${through.fingerprint === podCertificate}`;
  };
  const answers = await answersDuring(ask, async () => {
    world.plane.put(...guarded('first'));
    await admits('first');
    world.plane.put(...guarded('second'), settings({ 'proxy-stream-timeout': '99s', 'ssl-protocols': 'TLSv1.3' }));
    await admits('second');
    await world.restart([...pod.objects, passed, ...guarded('third')]);
    await admits('third');
  });
  assert.deepEqual(answers, ['admitted: false, passed: true']);
});

it('a host loses no connection while it moves from chain to chain', async (t) => {
  // The more chains there are, the longer Envoy takes to give its workers a new one.
  const others = Array.from({ length: 300 }, (_, index) => tlsHost(`h${index}`)).flat();
  const world = await start(t, [...others, ...tlsHost('moving')], { timing: { listenerBytesPerSecond: 1e9 } });
  const move = async () => {
    for (let round = 0; round < 30; round++) {
      const certificate = round % 2 === 0 ? otherPair : pair;
      world.plane.put(...tlsHost('moving', { tls: `secret${round}`, certificate }));
      await world.presents('moving', certificate);
    }
  };
  const ask = async () => (await Promise.all([1, 2, 3, 4].map(() => world.ask('moving'))))[0].status;
  assert.deepEqual(await answersDuring(ask, move), [200]);
});

it('an Envoy moves from inline chains to FCDS and back without a failed handshake', async (t) => {
  const hosts = tlsHost('a');
  const world = await start(t, hosts, { inlineChains: true });
  const answers = await answersDuring(
    async () => (await world.ask('a')).fingerprint,
    async () => {
      for (const [name, inlineChains] of [
        ['b', false],
        ['c', true],
      ] as const) {
        hosts.push(...tlsHost(name));
        await world.restart(hosts, { inlineChains });
        await world.presents(name);
        await world.outlastDrain();
      }
    },
  );
  assert.deepEqual(answers, [pair.fingerprint]);
});

it('a host that comes and goes 100 times among 500 leaves less than 0.1 MB behind each time', async (t) => {
  const world = await start(t, Array.from({ length: 500 }, (_, index) => tlsHost(`h${index}`)).flat(), {
    timing: { listenerBytesPerSecond: 1e9 },
  });
  const before = await world.heap();
  for (let round = 0; round < 100; round++) {
    const host = tlsHost(`flap${round}`);
    world.plane.put(...host);
    await world.presents(`flap${round}`);
    world.plane.remove(...host);
  }
  await world.outlastDrain();
  const each = ((await world.heap()) - before) / 100;
  t.diagnostic(`${Math.round(each / 1000)} KB for each`);
  assert.ok(each < 100_000, `${each} bytes for each`);
});
