import assert from 'node:assert/strict';
import { after, before, type TestContext, test } from 'node:test';
import type { ClusterSourceOptions } from '../../src/sources/cluster/cluster-source.ts';
import { apply, remove } from '../rig/api.ts';
import { type Cluster, startCluster } from '../rig/cluster.ts';
import { inParallel } from '../rig/wait.ts';
import {
  configMap,
  eventually,
  newAccount,
  newNamespace,
  relayedClient,
  secret,
  sourceOn,
} from './kubernetes/fixture.ts';

let cluster: Cluster;
before(async () => {
  cluster = await startCluster();
});
after(() => Promise.all([cluster.apiServer.stop('SIGKILL'), cluster.etcd.stop('SIGKILL')]));

/** A source, and a derivation that reads the Secret or ConfigMap under each key of `wants`. */
async function setUp(t: TestContext, options: Partial<ClusterSourceOptions> = {}, token?: string) {
  const { client } = await relayedClient(t, token);
  const world = sourceOn(t, client, options);
  const wants = world.graph.input<'secrets' | 'configMaps'>('wants');
  const values = world.graph.derive(
    'values',
    wants,
    (kind, read, key) => read.get(world.objects[kind], key)?.data.value ?? 'missing',
  );
  const sees = (key: string, value: string) => eventually(() => assert.equal(values.get(key), value));
  const gets = t.mock.method(client, 'get');
  const fetched = () => gets.mock.calls.map((call) => call.arguments[1]);
  return { ...world, client, wants, values, sees, fetched };
}

test('a Secret is fetched only while it is wanted, and followed through its life', async (t) => {
  const namespace = await newNamespace();
  const [a, b] = [`${namespace}/a`, `${namespace}/b`];
  const { wants, objects, start, sees, fetched } = await setUp(t);
  await apply(secret(namespace, 'unrelated'));
  wants.set(a, 'secrets');
  wants.set(b, 'secrets');
  await start();
  await sees(a, 'missing');
  for (const value of ['one', 'zwei€']) {
    await apply({ ...secret(namespace, 'a'), data: { value: Buffer.from(value).toString('base64') } });
    await sees(a, value);
  }
  await remove(secret(namespace, 'a'));
  await sees(a, 'missing');

  wants.set(a, undefined);
  await eventually(() => assert.equal(objects.secrets.footprint, 1));
  const earlier = fetched().length;
  for (const name of ['a', 'unrelated', 'b']) await apply(secret(namespace, name, 'three'));
  await sees(b, 'three');
  assert.deepEqual(fetched().slice(earlier), [b]);
});

test('a slow answer never replaces a newer one', async (t) => {
  const namespace = await newNamespace();
  const key = `${namespace}/a`;
  const { client, wants, start, sees } = await setUp(t);
  await apply(secret(namespace, 'a', 'old'));
  await apply(secret(namespace, 'marker', 'old'));
  wants.set(`${namespace}/marker`, 'secrets');
  await start();
  await sees(`${namespace}/marker`, 'old');
  const get = client.get.bind(client);
  let deliver: (() => void) | undefined;
  client.get = async (...args) => {
    const answer = await get(...args);
    if (deliver) return answer;
    return new Promise((resolve) => {
      deliver = () => resolve(answer);
    });
  };
  wants.set(key, 'secrets');
  await eventually(() => assert.notEqual(deliver, undefined));
  for (const name of ['a', 'marker']) await apply(secret(namespace, name, 'new'));
  await sees(`${namespace}/marker`, 'new');
  deliver?.();
  await apply(secret(namespace, 'marker', 'newer'));
  await sees(`${namespace}/marker`, 'newer');
  await sees(key, 'new');
});

test('a crowd of certificates comes from a list and the rest one by one, and an audit fetches none of them again', async (t) => {
  const namespace = await newNamespace();
  const names = Array.from({ length: 250 }, (_, index) => `s${index}`);
  const certificate = (name: string, value = name) => ({
    ...secret(namespace, name),
    type: 'kubernetes.io/tls',
    data: { 'tls.crt': '', 'tls.key': '', value: btoa(value) },
  });
  await inParallel(8, names.slice(10), (name) => apply(certificate(name)));
  await inParallel(8, names.slice(0, 10), (name) => apply(secret(namespace, name, name)));
  const { client, wants, values, start, sees, fetched } = await setUp(t, { timing: { auditMs: 300 } });
  // Single fetches are held back until the list has answered.
  const get = client.get.bind(client);
  const listed = eventually(() => assert.ok([...values.values()].length > 0, 'nothing is listed'));
  client.get = (...args) => listed.then(() => get(...args));
  for (const name of names) wants.set(`${namespace}/${name}`, 'secrets');
  await start();
  await eventually(() => assert.deepEqual([...values.values()].sort(), names.toSorted()));
  assert.ok(fetched().length < 50, 'the list was not used');
  const lists = t.mock.method(client, 'list');
  const audited = (count: number) =>
    eventually(() => {
      const audits = lists.mock.calls.filter(({ arguments: [kind, o] }) => kind.kind === 'Secret' && !o?.pageSize);
      assert.ok(audits.length >= count, 'too few audits');
    });
  await audited(2);
  const settled = fetched().length;
  await audited(4);
  assert.equal(fetched().length, settled);
  await apply(certificate('s99', 'renewed'));
  await sees(`${namespace}/s99`, 'renewed');
});

test('a key that no object can have is missing, and is not asked for', async (t) => {
  const { wants, start, sees, fetched } = await setUp(t, { namespace: 'default' });
  const keys = ['default/', 'default/../x', '/x', 'x', 'other/a,b=c'];
  for (const key of keys) wants.set(key, 'secrets');
  await start();
  for (const key of keys) await sees(key, 'missing');
  assert.deepEqual(fetched(), []);
});

test('a forbidden Secret is missing until it is permitted', async (t) => {
  const namespace = await newNamespace();
  const account = await newAccount(namespace);
  await account.grant(['*'], ['list', 'watch']);
  await apply(secret(namespace, 'a'));
  const { wants, start, sees, logged } = await setUp(t, { timing: { forbiddenRetryMs: 200 } }, account.token);
  wants.set(`${namespace}/a`, 'secrets');
  await start();
  await sees(`${namespace}/a`, 'missing');
  assert.match(logged(), /Cannot read Secret .*\/a: .*forbidden.* Grant/);
  await account.grant(['secrets']);
  await sees(`${namespace}/a`, 'one');
});

test('objects outside the watched namespace are watched one by one', async (t) => {
  const [namespace, other] = [await newNamespace(), await newNamespace()];
  const { wants, source, objects, start, sees } = await setUp(t, { namespace });
  const service = (name: string, externalName: string) =>
    apply({
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { namespace: other, name },
      spec: { type: 'ExternalName', externalName },
    });
  await service('unrelated', 'a.example');
  await service('front', 'a.example');
  source.watchService(`${other}/front`);
  wants.set(`${other}/settings`, 'configMaps');
  await start();
  assert.deepEqual([...objects.services.values()], [{ type: 'ExternalName', ports: [], externalName: 'a.example' }]);
  await service('front', 'b.example');
  await eventually(() => assert.equal(objects.services.get(`${other}/front`)?.externalName, 'b.example'));

  await sees(`${other}/settings`, 'missing');
  await apply(configMap(other, 'settings'));
  await sees(`${other}/settings`, 'one');
  await remove(configMap(other, 'settings'));
  await sees(`${other}/settings`, 'missing');
});
