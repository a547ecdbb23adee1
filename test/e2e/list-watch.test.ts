import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, type TestContext, test } from 'node:test';
import type { Collection } from '../../src/incremental/collection.ts';
import type { ApiClient } from '../../src/kubernetes/client.ts';
import { connect } from '../../src/kubernetes/connect.ts';
import { keyOf, versionOf } from '../../src/objects/api-resource.ts';
import { KINDS } from '../../src/objects/kinds.ts';
import type { ClusterSourceOptions } from '../../src/sources/cluster/cluster-source.ts';
import { watchAll } from '../../src/sources/cluster/full-store.ts';
import { DEFAULT_WATCH_TIMING, ListWatch } from '../../src/sources/cluster/list-watch.ts';
import { API_SERVER, apply, remove } from '../rig/api.ts';
import { type Cluster, ETCD_URL, startApiServer, startCluster } from '../rig/cluster.ts';
import { scratch } from '../rig/scratch.ts';
import {
  configMap,
  eventually,
  ingress,
  newAccount,
  newNamespace,
  recordingLog,
  relayedClient,
  secret,
  sourceOn,
} from './kubernetes/fixture.ts';

let cluster: Cluster;
before(async () => {
  cluster = await startCluster();
});
after(() => Promise.all([cluster.apiServer.stop('SIGKILL'), cluster.etcd.stop('SIGKILL')]));

const names = (collection: Collection<unknown>) => [...collection.entries()].map(([key]) => key.split('/')[1]).sort();

/** A source that watches a namespace of its own. */
async function setUp(t: TestContext, options: Partial<ClusterSourceOptions> = {}) {
  const namespace = await newNamespace();
  const { client, relay } = await relayedClient(t);
  return { namespace, client, relay, ...sourceOn(t, client, { namespace, ...options }) };
}

function contextOn(client: ApiClient, timing = {}) {
  const { log, logged } = recordingLog();
  return { client, log, logged, watch: true, timing: { ...DEFAULT_WATCH_TIMING, ...timing } };
}

/** Makes etcd forget its history, so that every older version answers 410. */
async function compact() {
  const post = (path: string, body: object) =>
    fetch(`${ETCD_URL}/v3/kv/${path}`, { method: 'POST', body: JSON.stringify(body) });
  const { header } = (await (await post('range', { key: btoa('/') })).json()) as { header: { revision: string } };
  assert.equal((await post('compaction', { revision: header.revision })).status, 200);
}

test('every page is listed, and changes follow with multi-byte text intact', async (t) => {
  const { namespace, objects, source, start } = await setUp(t, { timing: { pageSize: 2 }, asked: ['namespaces'] });
  const text = '€😀é'.repeat(20_000);
  for (const name of ['a', 'b', 'c']) await apply(ingress(namespace, name, 'ours', { text }));
  await apply(ingress('default', 'elsewhere'));
  await start();
  assert.deepEqual(names(objects.ingresses), ['a', 'b', 'c']);
  assert.equal(objects.ingresses.get(`${namespace}/c`)?.annotations.text, text);
  assert.equal(objects.ingressClasses.get('nginx')?.controller, 'k8s.io/ingress-nginx');
  assert.equal(objects.namespaces.get(namespace)?.labels['kubernetes.io/metadata.name'], namespace);

  await apply(ingress(namespace, 'd', 'ours', { text }));
  await remove(ingress(namespace, 'a'));
  await eventually(() => assert.deepEqual(names(objects.statuses.ingresses), ['b', 'c', 'd']));
  assert.equal(objects.ingresses.get(`${namespace}/d`)?.annotations.text, text);
  await eventually(() => assert.deepEqual([...new Set(Object.values(source.connections))], [true]));
});

test('a slice of names is dropped', async (t) => {
  const { namespace, objects, start } = await setUp(t);
  for (const [addressType, address] of Object.entries({ FQDN: 'pod.example.com', IPv4: '10.200.0.9' })) {
    await apply({
      apiVersion: 'discovery.k8s.io/v1',
      kind: 'EndpointSlice',
      metadata: { namespace, name: addressType.toLowerCase(), labels: { 'kubernetes.io/service-name': 'web' } },
      addressType,
      endpoints: [{ addresses: [address] }],
    });
  }
  await start();
  assert.deepEqual(names(objects.endpointSlices), ['ipv4']);
});

test('a connection that stays open but passes nothing is replaced', async (t) => {
  const { namespace, relay, objects, source, start, logged } = await setUp(t, { timing: { watchSeconds: 1 } });
  await start();
  await eventually(() => assert.equal(source.connections.ingresses, true));
  relay.silence();
  await apply(ingress(namespace, 'late'));
  await eventually(() => assert.deepEqual(names(objects.ingresses), ['late']));
  assert.match(logged(), /Cannot read ingresses .*no answer/);
});

test('a long watch that has gone silent is replaced, without a warning', async (t) => {
  const { namespace, relay, objects, source, start, logged } = await setUp(t, { timing: { quietSeconds: 1 } });
  await start();
  await eventually(() => assert.deepEqual([...new Set(Object.values(source.connections))], [true]));
  relay.silence();
  await apply(ingress(namespace, 'late'));
  await eventually(() => assert.deepEqual(names(objects.ingresses), ['late']));
  assert.doesNotMatch(logged(), /Cannot read/);
});

test('a silent watch is replaced as soon as another request gets no answer', async (t) => {
  const { namespace, relay, client, objects, source, start } = await setUp(t);
  await start();
  await eventually(() => assert.deepEqual([...new Set(Object.values(source.connections))], [true]));
  // This leaves a connection in the pool, as the Lease's requests do.
  await client.get(KINDS.secrets, 'default/none');
  relay.silence();
  await apply(ingress(namespace, 'late'));
  await assert.rejects(client.get(KINDS.secrets, 'default/none', { timeoutMs: 200 }), /no answer/);
  await eventually(() => assert.deepEqual(names(objects.ingresses), ['late']));
});

test('an unreachable server is explained and waited for', async (t) => {
  const { namespace, relay, objects, source, start, logged } = await setUp(t);
  await apply(ingress(namespace, 'a'));
  relay.cut();
  const started = start();
  await eventually(() => assert.match(logged(), /Cannot read ingresses .* Check that the API server is running/));
  assert.equal(source.connections.ingresses, false);
  relay.mend();
  await started;
  assert.deepEqual(names(objects.ingresses), ['a']);
});

test('forbidden IngressClasses do not hold up the start, and arrive once permitted', async (t) => {
  const account = await newAccount('default');
  await account.grant(['services', 'endpointslices', 'secrets', 'configmaps']);
  const { client } = await relayedClient(t, account.token);
  const { objects, start, logged } = sourceOn(t, client, { timing: { forbiddenRetryMs: 200 } });
  const started = start();
  await eventually(() => assert.match(logged(), /Cannot read ingresses .*forbidden.* Grant that permission/));
  await account.grant(['ingresses']);
  await started;
  assert.equal(objects.unlisted.get('ingressClasses'), 'forbidden');
  await account.grant(['ingressclasses']);
  await eventually(() => assert.equal(objects.ingressClasses.get('nginx')?.name, 'nginx'));
  assert.equal(objects.unlisted.get('ingressClasses'), undefined);
});

test('a rotated token is picked up, and requests share a connection', async (t) => {
  const { relay } = await relayedClient(t);
  const kubeconfig = join(scratch, 'rotating');
  const config = {
    'current-context': 'c',
    contexts: [{ name: 'c', context: { cluster: 'c', user: 'u' } }],
    clusters: [{ name: 'c', cluster: { server: relay.url, 'certificate-authority': API_SERVER.caFile } }],
    users: [{ name: 'u', user: { tokenFile: 'token' } }],
  };
  writeFileSync(kubeconfig, JSON.stringify(config));
  writeFileSync(join(scratch, 'token'), 'expired');
  const client = await connect({ kubeconfig });
  await assert.rejects(client.get(KINDS.secrets, 'default/none'), { status: 401 });
  writeFileSync(join(scratch, 'token'), `${API_SERVER.token}\n`);
  for (const key of ['default/none', 'default/', 'default/..', 'default/a/b', 'default/none']) {
    assert.equal(await client.get(KINDS.secrets, key), undefined);
  }
  assert.equal(relay.accepted, 1);
});

test('a handler that throws holds back no other object, and the audit makes up for it', async (t) => {
  const { namespace, client } = await setUp(t);
  await apply(configMap(namespace, 'bad-listed'));
  const context = contextOn(client, { auditMs: 200 });
  const written: string[] = [];
  let broken = true;
  const write = (key: string) => {
    if (broken && key.includes('bad')) throw new Error('broken');
    written.push(key.split('/')[1] as string);
  };
  const watch = watchAll(context, { resource: KINDS.configMaps, options: { namespace } }, { trim: () => true, write });
  t.after(() => watch.stop());
  await watch.start();
  await apply(configMap(namespace, 'bad-watched'));
  await apply(configMap(namespace, 'good'));
  await eventually(() => assert.deepEqual(written, ['good']));
  assert.match(context.logged(), /Skipped .*bad-watched/);
  broken = false;
  await eventually(() => assert.deepEqual(written, ['good', 'bad-listed', 'bad-watched']));
});

test('a watch from a version ahead of the server, as after a restore of etcd, is noticed', async (t) => {
  const { namespace, client } = await setUp(t);
  const real = Number(versionOf(await apply(configMap(namespace, 'a'))));
  const versions = [real + 1_000_000, real];
  const seen: string[] = [];
  const watch = new ListWatch(
    contextOn(client, { auditMs: 200 }),
    { resource: KINDS.configMaps, options: { namespace } },
    {
      load: async () => String(versions.shift()),
      apply: (object) => void seen.push(keyOf(object)),
      hasDrifted: async () => false,
    },
  );
  t.after(() => watch.stop());
  await watch.start();
  await apply(configMap(namespace, 'b'));
  await eventually(() => assert.deepEqual(seen, [`${namespace}/b`]));
});

test('what happened during a restart and a compaction arrives, and nothing else is written', async (t) => {
  const { namespace, relay, graph, objects, source, start } = await setUp(t, { timing: { pageSize: 2 } });
  graph.derive('readers', objects.ingresses, (_, read, key) => read.get(objects.secrets, key));
  for (const name of ['deleted', 'recreated', 'same']) await apply(ingress(namespace, name));
  await apply(secret(namespace, 'same'));
  await start();
  await eventually(() => assert.equal(objects.secrets.get(`${namespace}/same`)?.data.value, 'one'));
  const uid = objects.statuses.ingresses.get(`${namespace}/recreated`)?.uid;
  const writes = t.mock.method(objects.ingresses, 'set');

  await cluster.apiServer.stop('SIGKILL');
  relay.cut();
  await eventually(() => assert.equal(source.connections.ingresses, false));
  // Without its cache the server answers from etcd, so that a compaction takes effect at once, here and below.
  cluster.apiServer = await startApiServer(['--watch-cache=false']);
  for (const name of ['deleted', 'recreated']) await remove(ingress(namespace, name));
  for (const name of ['added', 'recreated']) await apply(ingress(namespace, name));
  await apply(secret(namespace, 'same', 'two'));
  await apply(configMap(namespace, 'later'));
  await compact();
  relay.mend();

  await eventually(() => assert.deepEqual(names(objects.ingresses), ['added', 'recreated', 'same']));
  assert.notEqual(objects.statuses.ingresses.get(`${namespace}/recreated`)?.uid, uid);
  const written = writes.mock.calls.map(({ arguments: [key] }) => key.split('/')[1]);
  assert.deepEqual(written, ['added', 'recreated', 'deleted']);
  await eventually(() => assert.equal(objects.secrets.get(`${namespace}/same`)?.data.value, 'two'));
});

test('a list whose snapshot expires between pages starts again, and its first pages are never seen', async (t) => {
  const { namespace, client } = await setUp(t);
  for (const name of ['a', 'b', 'c']) await apply(configMap(namespace, name));
  const list = client.list.bind(client);
  let lists = 0;
  client.list = async function* (resource, options) {
    for await (const page of list(resource, options)) {
      yield page;
      if (lists++ > 0) continue;
      await remove(configMap(namespace, 'a'));
      await compact();
    }
  };
  const written: string[] = [];
  const watch = watchAll(
    contextOn(client, { pageSize: 2 }),
    { resource: KINDS.configMaps, options: { namespace } },
    { trim: () => true, write: (key) => void written.push(key) },
  );
  t.after(() => watch.stop());
  await watch.start();
  assert.deepEqual(written, [`${namespace}/b`, `${namespace}/c`]);
});
