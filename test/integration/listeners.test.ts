import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { after, it } from 'node:test';
import { EnvoyProbes } from '../../src/monitoring/envoy-probes.ts';
import { pageAt, startController, startPod } from '../rig/apart.ts';
import { send } from '../rig/client.ts';
import { startControlPlane, startEnvoyFor } from '../rig/control-plane.ts';
import { freePorts, LOOPBACK, startEcho } from '../rig/loopback.ts';
import { ingressObject } from '../rig/objects.ts';
import { assertCleanLog, logEntries } from '../rig/portico.ts';
import { until } from '../rig/wait.ts';
import { CONFIG_FLAG, configMap, guardSecrets, LOGIN, settings } from './guards/objects.ts';

const web = await startEcho('web');
after(() => web.close());

const podPorts = () => freePorts('admin', 'sidecar', 'healthz', 'http', 'https');
const portFlags = ({ http, https, sidecar }) => [
  `--http-port=${http}`,
  `--https-port=${https}`,
  `--sidecar-port=${sidecar}`,
];

async function occupy(port: number): Promise<() => Promise<unknown>> {
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen(port, '0.0.0.0'), 'listening');
  return () => once(server.close(), 'close');
}

it('a port that is in use keeps the pod unready, is told and counted, and opens once it is free', async (t) => {
  const [ports, { tcp }] = [await podPorts(), await freePorts('tcp')];
  const [freeHttps, freeTcp] = [await occupy(ports.https), await occupy(tcp)];
  const objects = [...web.objects, settings(), configMap('tcp', { [tcp]: 'default/web:80' })];
  const flags = [...portFlags(ports), CONFIG_FLAG, '--tcp-services-configmap=default/tcp', '--enable-metrics'];
  const controller = await startController(t, objects, flags);
  const pod = await startPod(t, controller.ads, ports);
  const metric = async (series: string) =>
    Number(new RegExp(`^${series}.* (\\d+)$`, 'm').exec((await pageAt(controller.healthz, '/metrics')).text)?.[1]);
  const reports = (...owners: string[]) =>
    until(60_000, async () => {
      const { rows } = JSON.parse((await pageAt(controller.web, '/api/problems')).text);
      assert.deepEqual(
        rows.map(({ object, field, reason }) => `${object} ${field ?? ''} ${reason}`),
        owners,
      );
      assert.equal(await metric('portico_rejected_resources{kind="listeners"'), owners.length);
      assert.equal(
        await metric('nginx_ingress_controller_config_last_reload_successful{'),
        Number(owners.length === 0),
      );
    });
  const tcpOwner = `ConfigMap default/tcp data[${tcp}] RejectedByProxy`;

  await reports('ConfigMap default/settings  RejectedByProxy', tcpOwner);
  await until(60_000, async () => assert.match((await pod.readiness()).text, /listener https is not open/));
  await until(60_000, async () =>
    assert.ok((await metric('portico_nacks_total{kind="listeners"')) >= 7, 'not tried again'),
  );
  const logged = logEntries(controller.program).filter(({ level, resource }) => level === 50 && resource === 'https');
  assert.equal(logged.length, 1);

  await freeHttps();
  await pod.ready();
  await reports(tcpOwner);
  const target = { address: LOOPBACK, ...ports };
  assert.equal((await send({ url: 'https://any.test/healthz' }, target)).status, 200);

  await freeTcp();
  await reports();
  await until(60_000, async () => assert.equal((await send({ url: 'http://x/', port: tcp }, target)).status, 200));
});

for (const [kind, spoil, lack] of [
  ['scopes', (message) => ({ ...message, key: {} }), /accepted no routes/],
  ['extensions', ({ name, typed_config }) => ({ name, typed_config: { ...typed_config, stat_prefix: '' } }), /no HTTP/],
] as const) {
  it(`an Envoy that refuses all ${kind}, as one that is too old might, is not ready`, async (t) => {
    const ports = await freePorts('ads', 'admin', 'http', 'https');
    const edit = (found, draft) =>
      found === kind && !draft.message.name.startsWith('proxy-') ? { ...draft, message: spoil(draft.message) } : draft;
    const { ads } = await startControlPlane([], ports, { edit });
    const envoy = startEnvoyFor(ports);
    t.after(() => envoy.stop().then(() => ads.close()));
    const probes = new EnvoyProbes(ports.admin, 0);
    await until(60_000, async () => assert.match(String(await probes.whyNotReady()), lack));
  });
}

it("each pod gets its own ports, whatever the controller's flags say", async (t) => {
  const [flagged, own] = [await podPorts(), await podPorts()];
  const local = { apiVersion: 'v1', kind: 'Service', metadata: { namespace: 'default', name: 'local' } };
  const objects = [
    ...web.objects,
    ...guardSecrets(),
    { ...local, spec: { type: 'ExternalName', externalName: LOOPBACK } },
    ingressObject({
      name: 'a',
      host: 'a.test',
      service: 'web',
      annotations: { 'auth-type': 'basic', 'auth-secret': 'users' },
    }),
    ingressObject({ name: 'b', host: 'admin.test', service: 'local', port: own.admin }),
    ingressObject({ name: 'c', host: 'web.test', service: 'local', port: web.port }),
  ];
  const controller = await startController(t, objects, portFlags(flagged));
  const pod = await startPod(t, controller.ads, own, portFlags(own));
  await pod.ready();
  const statusOf = async (url: string, ports: typeof own) =>
    (await send({ url, login: LOGIN }, { address: LOOPBACK, ...ports })).status;

  assert.equal(await statusOf('http://a.test/', own), 200);
  assert.equal(await statusOf('https://web.test/', own), 200);
  assert.equal(await statusOf('http://admin.test/ready', own), 503);
  await assert.rejects(statusOf('http://a.test/', flagged), /ECONNREFUSED/);

  // A bootstrap that says nothing leaves it to the flags.
  await (await startPod(t, controller.ads, flagged)).ready();
  assert.equal(await statusOf('https://a.test/', flagged), 200);
  assertCleanLog(controller.program);
});
