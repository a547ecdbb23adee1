// Two fleets of a test producer, each with a real Envoy, on one ADS server with mutual TLS.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { after, it } from 'node:test';
import { credentials } from '@grpc/grpc-js';
import { pino } from 'pino';
import { adsSecretFiles } from '../../src/envoy/bootstrap/ads-tls.ts';
import { certificateSecret } from '../../src/envoy/names.ts';
import { renderResources } from '../../src/envoy/resources.ts';
import { Graph } from '../../src/incremental/graph.ts';
import { assembleModel } from '../../src/model/assemble.ts';
import { MAIN_FLEET } from '../../src/model/fleet.ts';
import type { Host } from '../../src/model/host.ts';
import { CATCH_ALL } from '../../src/model/host.ts';
import type { Route } from '../../src/model/route.ts';
import type { ServerName } from '../../src/model/server-name.ts';
import { Identity } from '../../src/pki/identity.ts';
import { issueForFleet, issueGeneration } from '../../src/pki/issue.ts';
import { MutualCredentials } from '../../src/pki/mutual-credentials.ts';
import { nodeClusterOf } from '../../src/xds/identity.ts';
import { encodeResource } from '../../src/xds/resource.ts';
import { AdsServer } from '../../src/xds/server.ts';
import { typeUrlOf } from '../../src/xds/wire.ts';
import { openAdsStream } from '../rig/ads-client.ts';
import { selfSigned } from '../rig/certificates.ts';
import { type Request, send } from '../rig/client.ts';
import { connect } from '../rig/connect.ts';
import { startEnvoyFor } from '../rig/control-plane.ts';
import { writeFolder } from '../rig/files.ts';
import { freePorts, LOOPBACK, startEcho } from '../rig/loopback.ts';
import {
  answer,
  backendAt,
  forwardTo,
  httpPort,
  plainFleet,
  route,
  type Supply,
  testProducer,
  tlsPort,
} from '../rig/producer.ts';
import { until } from '../rig/wait.ts';

const ports = await freePorts(
  'ads',
  'redAdmin',
  'redHttp',
  'redOther',
  'redTls',
  'redTls2',
  'blueAdmin',
  'blueHttp',
  'blueTls',
  'dead',
);
const [redPod, bluePod, sharedPod] = await Promise.all([startEcho('red'), startEcho('blue'), startEcho('shared')]);
const backends = {
  red: backendAt('red-app', redPod.port),
  blue: backendAt('blue-app', bluePod.port),
  shared: backendAt('shared-app', sharedPod.port),
};
const keyPairs = {
  'red-key': selfSigned(['a.test']),
  'red-key-2': selfSigned(['a.test']),
  'red-key-3': selfSigned(['b.test']),
  'blue-key': selfSigned(['a.test']),
};

function table(fleet: string, name: string, hosts: Record<string, Route['action']>): Host[] {
  return Object.entries({ [CATCH_ALL]: answer(404), ...hosts }).map(([host, action]) => ({
    fleet,
    table: name,
    name: host,
    routes: [route(action)],
  }));
}

function serverName(fleet: string, port: string, name: string, certificate: string): ServerName {
  return { fleet, port, name, handshake: { kind: 'terminate', certificate } };
}

const RED: Supply = {
  fleets: [plainFleet('team/red')],
  ports: [
    httpPort('team/red', 'web', ports.redHttp),
    httpPort('team/red', 'other', ports.redOther),
    tlsPort('team/red', 'tls', ports.redTls),
    tlsPort('team/red', 'tls-2', ports.redTls2),
  ],
  serverNames: [
    serverName('team/red', 'tls', 'a.test', 'red-key'),
    serverName('team/red', 'tls-2', 'a.test', 'red-key-2'),
  ],
  hosts: [
    ...table('team/red', 'web', {
      'a.test': forwardTo(backends.red),
      '*.w.test': answer(201),
      'dead.test': forwardTo(backendAt('dead', ports.dead)),
    }),
    ...table('team/red', 'other', { 'a.test': forwardTo(backends.shared), [CATCH_ALL]: answer(410) }),
    ...table('team/red', 'tls', { 'a.test': forwardTo(backends.red) }),
    ...table('team/red', 'tls-2', { 'a.test': forwardTo(backends.shared) }),
  ],
};
const BLUE: Supply = {
  fleets: [plainFleet('team/blue')],
  ports: [httpPort('team/blue', 'web', ports.blueHttp), tlsPort('team/blue', 'tls', ports.blueTls)],
  serverNames: [serverName('team/blue', 'tls', 'a.test', 'blue-key')],
  hosts: [
    ...table('team/blue', 'web', { 'a.test': forwardTo(backends.blue), 'shared.test': forwardTo(backends.shared) }),
    ...table('team/blue', 'tls', { 'a.test': forwardTo(backends.blue) }),
  ],
};

const graph = new Graph();
const { input, producer } = testProducer(graph, keyPairs);
const model = assembleModel(graph, () => [], producer);
const encoded: string[] = [];
const resources = renderResources(graph, model, { sidecarPort: 1 }, (kind, draft) => {
  if (kind === 'clusters') encoded.push(draft.message.name);
  return encodeResource(kind, draft);
});
const errors: string[] = [];
const log = pino({ level: 'error' }, { write: (line) => errors.push(line) });
const ads = new AdsServer({ graph, resources, fleets: model.fleets, log, batchBegan: () => 0 });

function supply(key: string, value: Supply | undefined): void {
  input.set(key, value);
  graph.settle();
  ads.open();
}

input.set('red', RED);
supply('blue', BLUE);
const generation = await issueGeneration([LOOPBACK, 'controller.test'], Date.now(), 3_600_000);
const identity = new Identity();
identity.set({ ...generation.server, ca: generation.authority });
await ads.listen({ host: LOOPBACK, port: ports.ads }, new MutualCredentials(identity));
const certificateFor = (fleet: string) => issueForFleet(fleet, generation.authority, generation.authorityKey);

/** Its bootstrap says that it belongs to `claimed`. */
async function envoyOf(fleet: string, claimed: string, admin: number) {
  const { cert, key } = await certificateFor(fleet);
  const folder = writeFolder({ 'ca.crt': generation.authority, 'tls.crt': cert, 'tls.key': key });
  const tls = { folder, serverName: LOOPBACK, secretsFolder: writeFolder({}) };
  for (const [path, content] of adsSecretFiles(tls)) writeFileSync(path, JSON.stringify(content));
  return startEnvoyFor({ ads: ports.ads, admin }, { tls, fleet: claimed, nodeId: claimed });
}

const envoys = [
  await envoyOf('team/red', 'team/blue', ports.redAdmin),
  await envoyOf('team/blue', 'team/red', ports.blueAdmin),
];
after(async () => {
  await Promise.all(envoys.map((envoy) => envoy.stop()));
  ads.close();
  for (const pod of [redPod, bluePod, sharedPod]) pod.close();
});

const ask = (port: number, url: string, more: Partial<Request> = {}) =>
  send({ url, ...more }, { address: LOOPBACK, http: port, https: port });
const servedBy = async (port: number, url: string) => (await ask(port, url)).seen?.backend;
const sentTo = (fleet: string) => ads.proxies.find((proxy) => proxy.fleet === fleet)?.resourcesSent;
const inSync = () =>
  until(30_000, () =>
    assert.deepEqual(
      ads.proxies.map((proxy) => proxy.inSync),
      [true, true],
    ),
  );

await until(60_000, async () => {
  assert.deepEqual(
    [await servedBy(ports.redTls, 'https://a.test/'), await servedBy(ports.blueTls, 'https://a.test/')],
    ['red', 'blue'],
  );
});

it("a route's own HSTS is sent on TLS connections only, in a fleet that has none", async () => {
  const routes = [route(forwardTo(backends.blue), { hsts: 'max-age=5' })];
  const hosts = ['web', 'tls'].map((name) => ({ fleet: 'team/blue', table: name, name: '*.hsts.test', routes }));
  supply('hsts', { hosts });
  const hstsAt = async (port: number, url: string) => (await ask(port, url)).headers['strict-transport-security'];
  await until(30_000, async () => {
    const { headers } = await ask(ports.blueTls, 'https://a.hsts.test/', { sni: 'a.test' });
    assert.equal(headers['strict-transport-security'], 'max-age=5');
  });
  assert.equal(await hstsAt(ports.blueTls, 'https://a.test/'), undefined);
  assert.equal(await hstsAt(ports.blueHttp, 'http://a.hsts.test/'), undefined);
  supply('hsts', undefined);
  await inSync();
});

it("each Envoy holds its own fleet's resources and none of the other's, though both lie about their nodes", async () => {
  const namesAt = async (admin: number) => {
    const dump = await (await fetch(`http://${LOOPBACK}:${admin}/config_dump`)).text();
    return [...new Set(dump.match(/(red|blue|shared)-(app|key)/g))].sort();
  };
  assert.deepEqual(await namesAt(ports.redAdmin), ['red-app', 'red-key', 'shared-app']);
  assert.deepEqual(await namesAt(ports.blueAdmin), ['blue-app', 'blue-key', 'shared-app']);
  assert.deepEqual(
    encoded.filter((name) => name === 'shared-app'),
    ['shared-app'],
  );
});

it("a client that asks for another fleet's Secret by name does not get it", async (t) => {
  const secretsGivenTo = async ({ cert, key }: { cert: string; key: string }) => {
    const security = credentials.createSsl(Buffer.from(generation.authority), Buffer.from(key), Buffer.from(cert));
    const { client, call, received } = openAdsStream(ports.ads, security, 'controller.test');
    t.after(() => client.close());
    const node = { id: 'thief', cluster: nodeClusterOf('team/blue') };
    const names = ['blue-key', 'red-key'].map(certificateSecret);
    call.write({ node, type_url: typeUrlOf('secrets'), resource_names_subscribe: names });
    // Requests are answered in order, so the answer to this one shows that no more secrets will come.
    call.write({ type_url: typeUrlOf('listeners') });
    await until(30_000, () =>
      assert.ok(
        received.some(({ type_url }) => type_url === typeUrlOf('listeners')),
        'no listeners',
      ),
    );
    call.cancel();
    return received
      .filter(({ type_url }) => type_url === typeUrlOf('secrets'))
      .flatMap((response) => response.resources.map(({ name }) => name));
  };
  assert.deepEqual(await secretsGivenTo(await certificateFor('team/red')), [certificateSecret('red-key')]);
  supply('main', { fleets: [plainFleet(MAIN_FLEET)] });
  assert.deepEqual(await secretsGivenTo(generation.client), []);
});

it('each port has its own table of hosts, which no header can leave', async () => {
  assert.equal(await servedBy(ports.redHttp, 'http://a.test/'), 'red');
  assert.equal(await servedBy(ports.redOther, 'http://a.test/'), 'shared');
  assert.equal(await servedBy(ports.redOther, 'http://A.test.:81/'), 'shared');
  const statuses = async (url: string) => [
    (await ask(ports.redHttp, url)).status,
    (await ask(ports.redOther, url)).status,
  ];
  assert.deepEqual(await statuses('http://x.w.test/'), [201, 410]);
  assert.deepEqual(await statuses('http://unknown.test/'), [404, 410]);
  const forged = { headers: { 'x-portico-scope': 'table other a.test' } };
  assert.equal((await ask(ports.redHttp, 'http://a.test/', forged)).seen.backend, 'red');
});

it('each TLS port has its own server names, and one can change while the other keeps its connections', async () => {
  const shown = async (port: number, url: string) => (await ask(port, url)).fingerprint;
  assert.equal(await shown(ports.redTls, 'https://a.test/'), keyPairs['red-key'].fingerprint);
  assert.equal(await shown(ports.redTls2, 'https://a.test/'), keyPairs['red-key-2'].fingerprint);
  await assert.rejects(connect({ address: LOOPBACK, http: 0, https: ports.redTls2 }, {}, 'b.test'));

  const open = await Promise.all(
    [ports.redTls, ports.redTls2].map((https) => connect({ address: LOOPBACK, http: 0, https }, {}, 'a.test')),
  );
  const serverNames = [
    RED.serverNames[0],
    serverName('team/red', 'tls-2', 'a.test', 'red-key'),
    serverName('team/red', 'tls-2', 'b.test', 'red-key-3'),
  ];
  supply('red', { ...RED, serverNames });
  await until(30_000, async () =>
    assert.equal(await shown(ports.redTls2, 'https://b.test/'), keyPairs['red-key-3'].fingerprint),
  );
  assert.equal(await shown(ports.redTls2, 'https://a.test/'), keyPairs['red-key'].fingerprint);
  for (const socket of open) {
    socket.write('GET / HTTP/1.1\r\nHost: a.test\r\nConnection: close\r\n\r\n');
    assert.match(await text(socket), /^HTTP\/1.1 200 /);
  }
});

it('a fleet has only the habits that its settings name', async () => {
  const headers = { 'x-forwarded-for': '192.0.2.1', proxy: 'kept', 'x-echo-header': 'X-Accel-Redirect: /other' };
  const upload = await ask(ports.redHttp, 'http://a.test/', {
    method: 'POST',
    bodyBytes: 3_000_000,
    chunked: true,
    headers,
  });
  const { seen } = upload;
  assert.deepEqual(
    [upload.status, seen.bodyBytes, seen.headers['content-length'], seen.path],
    [200, 3_000_000, undefined, '/'],
  );
  assert.equal(upload.headers['x-accel-redirect'], '/other');
  assert.deepEqual(
    [seen.headers['x-forwarded-for'], seen.headers['x-forwarded-port'], seen.headers.proxy],
    ['192.0.2.1, 127.0.0.1', '80', 'kept'],
  );
  assert.deepEqual(
    Object.keys(seen.headers).filter((name) => /scheme|original/.test(name)),
    [],
  );
  const { status, body } = await ask(ports.redHttp, 'http://dead.test/');
  assert.deepEqual([status, body], [503, '503 Service Unavailable']);
});

it('a change is sent only to its own fleet', async () => {
  await inSync();
  const before = sentTo('team/red');
  supply('more', { hosts: table('team/blue', 'web', { 'new.test': answer(202) }).slice(1) });
  await until(30_000, async () => assert.equal((await ask(ports.blueHttp, 'http://new.test/')).status, 202));
  assert.equal(sentTo('team/red'), before);
});

it('the Envoy of a deleted fleet is sent nothing, serves on, and follows when the fleet is back', async () => {
  const since = () => ads.proxies.find(({ fleet }) => fleet === 'team/blue')?.since;
  const first = since();
  supply('blue', undefined);
  await until(30_000, () => assert.ok(since() > first));
  assert.deepEqual([sentTo('team/blue'), await servedBy(ports.blueTls, 'https://a.test/')], [0, 'blue']);

  supply('blue', {
    ...BLUE,
    hosts: [...BLUE.hosts, ...table('team/blue', 'web', { 'back.test': answer(202) }).slice(1)],
  });
  await until(30_000, async () => assert.equal((await ask(ports.blueHttp, 'http://back.test/')).status, 202));
  assert.deepEqual(errors, []);
});

it('Envoy has the long name of a scope only as its key, and drops that scope with its host', async () => {
  const host = 'a-host-with-a-long-name.test';
  const status = async () => (await ask(ports.blueHttp, `http://${host}/`)).status;
  for (const wanted of [202, 203]) {
    supply('long', { hosts: table('team/blue', 'web', { [host]: answer(wanted) }).slice(1) });
    await until(30_000, async () => assert.equal(await status(), wanted));
    const dump = await fetch(`http://${LOOPBACK}:${ports.blueAdmin}/config_dump?resource=dynamic_scoped_route_configs`);
    const scopes = (await dump.json()).configs.flatMap(({ scoped_route_configs }) => scoped_route_configs);
    const scope = scopes.find(({ key }) => key.fragments[0].string_key === `table web ${host}`);
    // A running Envoy would refuse a controller that spelt this alias in another way.
    assert.equal(scope.name, '# Bu7uNQMZGG2pE0u6_Pz_');

    supply('long', undefined);
    await until(30_000, async () => assert.equal(await status(), 404));
  }
});
