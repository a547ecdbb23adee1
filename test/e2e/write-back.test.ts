import assert from 'node:assert/strict';
import { after, before, type TestContext, test } from 'node:test';
import type { CoreV1Event, V1Ingress } from '@kubernetes/client-node';
import type { ObjectRef } from '../../src/model/owner.ts';
import { ownerKey } from '../../src/model/owner.ts';
import type { Problem } from '../../src/model/problem.ts';
import { EventWriter } from '../../src/write-back/events.ts';
import { ingressStatusKind } from '../../src/write-back/ingress-status.ts';
import { publishedAddresses } from '../../src/write-back/publish.ts';
import { StatusWriter } from '../../src/write-back/status.ts';
import { apply, call, get, pathOf, remove } from '../rig/api.ts';
import { type Cluster, startCluster } from '../rig/cluster.ts';
import { configMap, eventually, ingress, newNamespace, relayedClient, sourceOn } from './kubernetes/fixture.ts';

let cluster: Cluster;
before(async () => {
  cluster = await startCluster();
});
after(() => Promise.all([cluster.apiServer.stop('SIGKILL'), cluster.etcd.stop('SIGKILL')]));

const OURS = [{ ip: '192.0.2.1' }, { hostname: 'lb.example' }];
const THEIRS = { ip: '192.0.2.9', ports: [{ port: 443, protocol: 'TCP' }] };

/** A controller that serves the class `ours` in one namespace. Its writers are not started. */
async function controller(t: TestContext, namespace: string, statusAddresses = ['lb.example', '192.0.2.1']) {
  const { client, relay } = await relayedClient(t);
  const { graph, objects, log, logged, start } = sourceOn(t, client, { namespace });
  const served = graph.derive('served', objects.ingresses, ({ className }) => className === 'ours' || undefined);
  const problems = graph.input<Problem[]>('problems');
  const addresses = publishedAddresses(graph, objects, { statusAddresses, service: `${namespace}/front` });
  const status = new StatusWriter(ingressStatusKind(graph, objects, served, addresses), {
    client,
    log,
    fieldManager: 'portico-ours',
  });
  const events = new EventWriter({ client, log, objects, served, problems, component: 'portico', instance: 'pod' });
  t.after(() => {
    status.stop();
    events.stop();
  });
  await start();
  const patches = t.mock.method(client, 'patch').mock;
  const idle = () =>
    eventually(() => assert.ok(!graph.hasWrites && status.pending + events.pending === 0, 'still writing'));
  /** Waits until the controller has seen the Ingress as it is now, and has nothing left to write. */
  const caughtUp = async (name: string) => {
    await eventually(async () => {
      const { metadata } = await get(ingress(namespace, name));
      assert.equal(objects.statuses.ingresses.get(`${namespace}/${name}`)?.resourceVersion, metadata.resourceVersion);
    });
    await idle();
  };
  const report = (object: ObjectRef, ...faults: Partial<Problem>[]) => {
    const base = { object, field: 'spec', reason: 'MissingService', message: 'Gone.', fix: 'Make it.' } as const;
    problems.set(ownerKey(object), faults.length > 0 ? faults.map((fault) => ({ ...base, ...fault })) : undefined);
    return idle();
  };
  return { relay, objects, status, events, logged, patches, idle, caughtUp, report };
}

async function addressesOf(namespace: string, name: string) {
  return (await get<V1Ingress>(ingress(namespace, name))).status?.loadBalancer?.ingress;
}

const shows = (namespace: string, name: string, entries?: object[]) =>
  eventually(async () => assert.deepEqual(await addressesOf(namespace, name), entries));

function overwrite(namespace: string, name: string, entries: object[]) {
  const path = `${pathOf(ingress(namespace, name))}/status?fieldManager=rival`;
  return call('PATCH', path, { status: { loadBalancer: { ingress: entries } } }, 'application/merge-patch+json');
}

async function eventsOf(namespace: string, uid?: unknown) {
  const selector = uid ? `?fieldSelector=involvedObject.uid=${uid}` : '';
  return (await call<{ items: CoreV1Event[] }>('GET', `/api/v1/namespaces/${namespace}/events${selector}`)).items;
}

async function told(namespace: string, uid?: unknown) {
  return (await eventsOf(namespace, uid)).map(({ type, reason, count }) => `${type} ${reason} ${count}`).sort();
}

test('served Ingresses get exactly our addresses, and only when theirs differ', async (t) => {
  const namespace = await newNamespace();
  for (const name of ['empty', 'stale', 'right']) await apply(ingress(namespace, name));
  await apply(ingress(namespace, 'foreign', 'theirs'));
  await overwrite(namespace, 'stale', [THEIRS]);
  await overwrite(namespace, 'right', OURS.toReversed());
  await overwrite(namespace, 'foreign', OURS);
  const { status, patches, caughtUp } = await controller(t, namespace);
  status.start();
  await apply(ingress(namespace, 'later'));
  for (const name of ['empty', 'stale', 'later']) await shows(namespace, name, OURS);
  await caughtUp('later');
  const written = patches.calls.map(({ arguments: [, key] }) => key.split('/')[1]);
  assert.deepEqual(written.sort(), ['empty', 'later', 'stale']);

  status.stop();
  await apply(ingress(namespace, 'after-stop'));
  await caughtUp('after-stop');
  assert.equal(await addressesOf(namespace, 'after-stop'), undefined);
  assert.deepEqual(await addressesOf(namespace, 'empty'), OURS);
});

test('an Ingress that leaves loses our addresses and no other, also across a restart', async (t) => {
  const namespace = await newNamespace();
  for (const name of ['shared', 'unseen']) await apply(ingress(namespace, name));
  const first = await controller(t, namespace);
  first.status.start();
  for (const name of ['shared', 'unseen']) await shows(namespace, name, OURS);
  first.status.stop();
  await overwrite(namespace, 'shared', [...OURS, THEIRS]);
  for (const name of ['shared', 'unseen']) await apply(ingress(namespace, name, 'theirs'));

  const second = await controller(t, namespace);
  second.status.start();
  await shows(namespace, 'unseen', undefined);
  await second.caughtUp('shared');
  assert.deepEqual(await addressesOf(namespace, 'shared'), [...OURS, THEIRS]);

  await first.caughtUp('shared');
  first.status.start();
  await shows(namespace, 'shared', [THEIRS]);
  await overwrite(namespace, 'shared', OURS);
  await first.caughtUp('shared');
  assert.deepEqual(await addressesOf(namespace, 'shared'), OURS);
});

test("the address follows the published Service, and outlives the Service's loss", async (t) => {
  const namespace = await newNamespace();
  await apply(ingress(namespace, 'a'));
  const { objects, status, idle } = await controller(t, namespace, []);
  status.start();
  const service = { apiVersion: 'v1', kind: 'Service', metadata: { namespace, name: 'front' } };
  for (const hostname of ['one.example', 'two.example']) {
    await apply({ ...service, spec: { type: 'ExternalName', externalName: `${hostname}.` } });
    await shows(namespace, 'a', [{ hostname }]);
  }
  await remove(service);
  await eventually(() => assert.equal(objects.services.get(`${namespace}/front`), undefined));
  await idle();
  assert.deepEqual(await addressesOf(namespace, 'a'), [{ hostname: 'two.example' }]);
});

test('a fight with another controller is damped and named', async (t) => {
  const namespace = await newNamespace();
  await apply(ingress(namespace, 'a'));
  const { status, logged } = await controller(t, namespace);
  status.start();
  for (let round = 0; round < 3; round++) {
    await shows(namespace, 'a', OURS);
    await overwrite(namespace, 'a', [THEIRS]);
  }
  await eventually(() => assert.match(logged(), /Ingress .*\/a keeps being overwritten by rival/));
  await apply(ingress(namespace, 'b'));
  await shows(namespace, 'b', OURS);
  assert.deepEqual(await addressesOf(namespace, 'a'), [THEIRS]);
});

test('writes that fail are made once the API server is back', async (t) => {
  const namespace = await newNamespace();
  await apply(ingress(namespace, 'a'));
  const { relay, status, events, logged, idle } = await controller(t, namespace);
  relay.cut();
  status.start();
  events.start();
  await eventually(() => assert.match(logged(), /Cannot write the status of Ingress/));
  relay.mend();
  await idle();
  assert.deepEqual(await addressesOf(namespace, 'a'), OURS);
  assert.deepEqual(await told(namespace), ['Normal Sync 1']);
});

test('each thing is told once, whoever leads, and again only if it comes back', async (t) => {
  const namespace = await newNamespace();
  const owner = { kind: 'Ingress', key: `${namespace}/a` } as const;
  await apply(ingress(namespace, 'old'));
  await overwrite(namespace, 'old', OURS);
  const first = await controller(t, namespace);
  first.events.start();
  await apply(ingress(namespace, 'a'));
  await first.caughtUp('a');
  await first.report(owner, {});
  await first.report(owner, {}, { reason: 'NoEffect' });
  await apply(ingress(namespace, 'a', 'ours', { unrelated: 'edit' }));
  await first.caughtUp('a');
  const once = ['Normal NoEffect 1', 'Normal Sync 1', 'Warning MissingService 1'];
  assert.deepEqual(await told(namespace), once);
  first.events.stop();

  const second = await controller(t, namespace);
  await second.report(owner, {});
  second.events.start();
  await second.idle();
  assert.deepEqual(await told(namespace), once);
  await second.report(owner);
  await second.report(owner, {});
  assert.deepEqual(await told(namespace), ['Normal NoEffect 1', 'Normal Sync 1', 'Warning MissingService 2']);

  await remove(ingress(namespace, 'a'));
  const { metadata } = await apply(ingress(namespace, 'a'));
  await eventually(async () => assert.match(String(await told(namespace, metadata.uid)), /Normal Sync 1/));
});

test('every kind of owner is told by its uid, whatever the length of its name and of the message', async (t) => {
  const namespace = await newNamespace();
  const name = `${'a'.repeat(229)}-${'b'.repeat(23)}`;
  const owners = [
    { kind: 'Ingress', key: `${namespace}/${name}`, object: ingress(namespace, name, 'theirs') },
    { kind: 'ConfigMap', key: `${namespace}/settings`, object: configMap(namespace, 'settings') },
    {
      kind: 'IngressClass',
      key: 'ours',
      object: {
        apiVersion: 'networking.k8s.io/v1',
        kind: 'IngressClass',
        metadata: { name: 'ours', namespace: undefined },
        spec: { controller: 'portico.dev/controller' },
      },
    },
  ] as const;
  for (const { object } of owners) await apply(object);
  const { events, report } = await controller(t, namespace);
  events.start();
  for (const { kind, key, object } of owners) {
    await report({ kind, key }, { message: '😀'.repeat(400) });
    const [event] = await eventsOf(object.metadata.namespace ?? 'default', (await get(object)).metadata.uid);
    assert.equal(event?.involvedObject.kind, kind);
    assert.equal(event?.message, `spec: ${'😀'.repeat(253)}…`);
  }
  await report({ kind: 'ConfigMap', key: `${namespace}/absent` }, {});
  assert.equal((await eventsOf(namespace)).length, 2);
});

test('a replica that does not lead tells what its own Envoys reject, and nothing else', async (t) => {
  const namespace = await newNamespace();
  await apply(configMap(namespace, 'tcp'));
  const { report } = await controller(t, namespace);
  await report({ kind: 'ConfigMap', key: `${namespace}/tcp` }, {}, { reason: 'RejectedByProxy' });
  assert.deepEqual(await told(namespace), ['Warning RejectedByProxy 1']);
});
