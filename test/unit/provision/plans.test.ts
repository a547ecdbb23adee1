// When a Gateway's objects may be deleted.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import type { WantedInfrastructure } from '../../../src/gateway/infrastructure.ts';
import { Graph } from '../../../src/incremental/graph.ts';
import { createObjects } from '../../../src/objects/objects.ts';
import type { Provisioned } from '../../../src/provision/kinds.ts';
import { provisioningPlans } from '../../../src/provision/plans.ts';
import { manifestsWith, TEMPLATE, wantedWith } from './fixture.ts';

const KEY = 'shop/edge';

/** The Gateway has its objects. Whether it is ours is still being loaded. */
function world() {
  const graph = new Graph();
  const objects = createObjects(graph);
  const served = graph.input<true>('served');
  served.loadOnDemand({ want() {}, release() {} });
  const infrastructure = graph.input<WantedInfrastructure>('infrastructure');
  const provisioned = graph.input<Provisioned>('provisioned');
  const plans = provisioningPlans(graph, { template: TEMPLATE, objects, served, infrastructure, provisioned });
  provisioned.set(KEY, manifestsWith());
  objects.statuses.gateways.set(KEY, { uid: 'uid-1', resourceVersion: '1', status: {} });
  graph.settle();
  const plan = () => {
    graph.settle();
    const found = plans.get(KEY);
    return found && { wanted: Object.keys(found.wanted), prunes: found.prunes };
  };
  return { objects, served, infrastructure, plan };
}

it('a Gateway loses its objects only once it is known not to be ours', () => {
  const { objects, served, plan } = world();
  assert.equal(plan(), undefined);
  for (const name of ['gateways', 'gatewayClasses']) {
    served.set(KEY, undefined);
    assert.deepEqual(plan(), { wanted: [], prunes: true });
    objects.unlisted.set(name, true);
    assert.equal(plan(), undefined);
    objects.unlisted.set(name, undefined);
    plan();
  }
});

it('nothing is done while its parameters load, and only its certificate is kept up while it is not accepted', () => {
  const { served, infrastructure, plan } = world();
  served.set(KEY, true);
  assert.equal(plan(), undefined);
  infrastructure.set(KEY, wantedWith({ isFrozen: true }));
  assert.deepEqual(plan(), { wanted: ['secret'], prunes: false });
});

it("a Gateway keeps its objects while its class is missing, and loses them to another controller's", () => {
  const { objects, served, plan } = world();
  served.set(KEY, undefined);
  objects.gateways.set(KEY, { spec: { gatewayClassName: 'edge' } });
  assert.equal(plan(), undefined);
  objects.gatewayClasses.set('edge', { spec: { controllerName: 'other.test/gateway' } });
  assert.deepEqual(plan(), { wanted: [], prunes: true });
});
