// A kind that comes with a CRD: it may be missing at the start, and its status is shared with other controllers.

import assert from 'node:assert/strict';
import { before, test } from 'node:test';
import { Graph } from '../../src/incremental/graph.ts';
import { Scheduler } from '../../src/incremental/scheduler.ts';
import { resource } from '../../src/objects/api-resource.ts';
import { trimObject } from '../../src/objects/objects.ts';
import { watchAll } from '../../src/sources/cluster/full-store.ts';
import { DEFAULT_WATCH_TIMING } from '../../src/sources/cluster/list-watch.ts';
import { StatusWriter } from '../../src/write-back/status.ts';
import { call } from '../rig/api.ts';
import { startCluster } from '../rig/cluster.ts';
import { eventually, newNamespace, recordingLog, relayedClient } from './kubernetes/fixture.ts';

const WIDGETS = {
  ...resource('example.test/v1', 'Widget', 'widgets'),
  trim: ({ spec }) => spec,
  trimStatus: ({ status }) => status ?? { parents: [] },
};

const DEFINITION = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'widgets.example.test' },
  spec: {
    group: 'example.test',
    scope: 'Namespaced',
    names: { kind: 'Widget', plural: 'widgets' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        subresources: { status: {} },
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
};

/** Our entry keeps its time for as long as it says the same. */
function merge({ parents }, wanted: number | undefined, { now }) {
  const own = parents.find(({ controller }) => controller === 'ours');
  if (own?.count === wanted) return { parents };
  const others = parents.filter((parent) => parent !== own);
  return { parents: wanted === undefined ? others : [...others, { controller: 'ours', count: wanted, since: now }] };
}

before(() => startCluster());

test('an optional kind is picked up when its CRD appears, and its status is written beside another controller', async (t) => {
  const { client } = await relayedClient(t);
  const { log, logged } = recordingLog();
  const graph = new Graph();
  const [widgets, held] = [graph.input<{ count?: number }>('widgets'), graph.input('held')];
  const wanted = graph.derive('wanted', widgets, ({ count }) => count);
  const writer = new StatusWriter({ kind: WIDGETS, held, wanted, merge }, { client, log, fieldManager: 'ours' });
  let isUnavailable = false;
  const watch = watchAll(
    { client, log, timing: DEFAULT_WATCH_TIMING },
    { resource: WIDGETS, options: {} },
    {
      trim: (object) => trimObject(WIDGETS, object),
      write(key, object) {
        widgets.set(key, object?.value);
        held.set(key, object?.status);
      },
      onUnavailable() {
        isUnavailable = true;
      },
    },
  );
  t.after(() => {
    watch.stop();
    writer.stop();
  });
  await watch.start();
  assert.ok(isUnavailable, 'the start has not waited for the CRD');
  new Scheduler(graph).start();
  writer.start();

  await call('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', DEFINITION);
  const namespace = await newNamespace();
  const key = `${namespace}/one`;
  await eventually(() => client.create(WIDGETS, { metadata: { namespace, name: 'one' }, spec: {} }));
  const theirs = { controller: 'theirs' };
  await client.patch(WIDGETS, key, { status: { parents: [theirs] } }, { subresource: 'status' });
  const shows = (count?: number) =>
    eventually(async () => {
      const { parents } = (await client.get(WIDGETS, key)).status;
      assert.deepEqual(
        parents.map(({ since: _, ...parent }) => parent),
        count ? [theirs, { controller: 'ours', count }] : [theirs],
      );
    });

  // More writes than the damper allows for one wish. Were they slowed, the later ones would take minutes.
  for (let count = 1; count <= 10; count++) {
    await client.patch(WIDGETS, key, { spec: { count } });
    await shows(count);
  }
  await client.patch(WIDGETS, key, { spec: { count: null } });
  await shows(undefined);
  assert.doesNotMatch(logged(), /overwritten/);
  assert.equal(logged().match(/Cannot read widgets/g).length, 1);
});
