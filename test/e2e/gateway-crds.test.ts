// Gateway API's CRDs may be missing, old, upgraded or deleted while the controller runs.

import assert from 'node:assert/strict';
import { before, test } from 'node:test';
import { KINDS } from '../../src/objects/kinds.ts';
import { eventFor, SERVED } from '../../src/write-back/event-record.ts';
import { StatusWriter } from '../../src/write-back/status.ts';
import { apply, get, remove } from '../rig/api.ts';
import { startCluster } from '../rig/cluster.ts';
import { definitionOf } from '../rig/gateway-crds.ts';
import { gatewayApiObject } from '../rig/gateway-objects.ts';
import { eventually, newAccount, relayedClient, sourceOn } from './kubernetes/fixture.ts';

const GROUP = 'gateway.networking.k8s.io';

before(() => startCluster());

test('a kind that is forbidden is told from one that is not installed', async (t) => {
  const account = await newAccount('default');
  await account.grant([
    'ingresses',
    'ingressclasses',
    'services',
    'endpointslices',
    'secrets',
    'configmaps',
    'gateways',
  ]);
  const { client } = await relayedClient(t, account.token);
  await eventually(() => client.get(KINDS.ingresses, 'default/none'));
  const { objects, source, start } = sourceOn(t, client, { asked: ['gateways', 'backendTlsPolicies'] });
  await start();
  assert.equal(objects.unlisted.get('gateways'), 'not installed');
  assert.equal(objects.unlisted.get('backendTlsPolicies'), 'forbidden');
  assert.deepEqual([source.connections.gateways, source.connections.backendTlsPolicies], [undefined, false]);
});

test('a kind is followed from no CRD to an old one, through an upgrade, and back to none', async (t) => {
  const { client } = await relayedClient(t);
  const { graph, objects, source, log, logged, start } = sourceOn(t, client, { asked: ['tlsRoutes'] });
  const held = objects.statuses.tlsRoutes;
  const wanted = graph.derive('wanted', objects.tlsRoutes, ({ spec }) => ({ seen: spec.hostnames }));
  const merge = (_: unknown, status: unknown) => status;
  const writer = new StatusWriter({ kind: KINDS.tlsRoutes, held, wanted, merge }, { client, log, fieldManager: 'us' });
  t.after(() => writer.stop());
  await start();
  writer.start();
  assert.equal(objects.unlisted.get('tlsRoutes'), 'not installed');

  const isServedAt = async (version: string) => {
    const apiVersion = `${GROUP}/${version}`;
    const route = { ...gatewayApiObject('TLSRoute', 'one', { hostnames: [version] }), apiVersion };
    await eventually(() => apply(route));
    await eventually(async () => {
      assert.deepEqual((await get(route)).status, { seen: [version] });
      const identity = held.get('default/one') ?? assert.fail('the route is not held');
      const event = eventFor({ kind: 'TLSRoute', key: 'default/one' }, identity, SERVED, {
        component: '',
        instance: '',
      });
      assert.equal(event.involvedObject.apiVersion, apiVersion);
      assert.equal(source.connections.tlsRoutes, true);
    });
  };
  await apply(definitionOf(KINDS.tlsRoutes, { v1alpha2: true }));
  await isServedAt('v1alpha2');
  assert.equal(objects.unlisted.get('tlsRoutes'), undefined);

  let removals = 0;
  objects.tlsRoutes.onChange((_, route) => {
    if (!route) removals++;
  });
  await apply(definitionOf(KINDS.tlsRoutes, { v1alpha2: true, v1alpha3: true }));
  await isServedAt('v1alpha3');
  await apply(definitionOf(KINDS.tlsRoutes, { v1alpha2: false, v1alpha3: false, v1: true }));
  await isServedAt('v1');
  assert.equal(removals, 0, 'an upgrade never takes the route away');

  await remove(definitionOf(KINDS.tlsRoutes, {}));
  await eventually(() => assert.equal(objects.unlisted.get('tlsRoutes'), 'not installed'));
  assert.equal(objects.tlsRoutes.get('default/one'), undefined);
  assert.equal(source.connections.tlsRoutes, undefined);
  assert.equal(logged().match(/no CRD for TLSRoute/g)?.length, 2);
  assert.doesNotMatch(logged(), /Cannot read/);
});
