// Releases beside each other, and beside ingress-nginx.
import assert from 'node:assert/strict';
import { before, describe, it } from 'node:test';
import { apply, call, get, mergePatch, pathOf } from '../../rig/api.ts';
import { Backend } from '../../rig/backend.ts';
import { namespaceObject } from '../../rig/objects.ts';
import { lacking } from '../../rig/tools.ts';
import { until } from '../../rig/wait.ts';
import {
  addressesOf,
  awaitAddress,
  awaitStatus,
  ingressOf,
  PATIENCE_MS,
  RunningRelease,
  startWorld,
} from './running.ts';
import type { WorkloadPod } from './workload-pod.ts';

const NGINX_ADDRESS = '10.200.0.80';

async function start(release: RunningRelease, values: object): Promise<WorkloadPod[]> {
  await release.install(values);
  return Promise.all([release.readyPod('control-plane'), release.readyPod('envoy')]);
}

describe('the chart', { skip: lacking('helm') }, () => {
  before(startWorld);

  it('keeps two releases apart by their class, one of them confined to a namespace', async () => {
    await apply(namespaceObject('team'));
    await new Backend('team', 'app').create();
    const [internal, outer] = [new RunningRelease('internal'), new RunningRelease('public')];
    const scope = { enabled: true, namespace: 'team' };
    const confined = { rbac: { scope: true }, controller: { scope, ingressClassResource: { name: 'internal' } } };
    const started = await Promise.all([
      start(internal, confined),
      start(outer, { controller: { ingressClassResource: { name: 'public' } } }),
    ]);
    assert.deepEqual(
      (await internal.render(confined)).filter(({ metadata }) => !metadata.namespace).map(({ kind }) => kind),
      ['IngressClass'],
    );

    // Each release hears of what it must not serve before it hears of what it must.
    const ingresses = [
      ingressOf('internal', { name: 'stray' }),
      ingressOf('internal', { name: 'wiki', namespace: 'team' }),
      ingressOf('public', { name: 'shop', namespace: 'team' }),
      ingressOf('internal', { name: 'last', namespace: 'team' }),
    ];
    for (const ingress of ingresses) await apply(ingress);
    await awaitStatus(internal, 'last.test', 200);
    await awaitStatus(outer, 'shop.test', 200);
    for (const host of ['shop.test', 'stray.test']) await awaitStatus(internal, host, 404);
    await awaitStatus(outer, 'wiki.test', 404);
    await awaitAddress(ingresses[1], internal.address);
    await awaitAddress(ingresses[2], outer.address);
    await Promise.all(started.flat().map((pod) => pod.kill()));
  });

  it("serves ingress-nginx's class beside it, cuts over, and goes back", async () => {
    const release = new RunningRelease('beside');
    const valuesIn = (mode: string) => ({
      migration: { mode, lease: 'ingress-nginx/ingress-nginx-leader' },
      controlPlane: { shutdownDelaySeconds: 0 },
    });
    const ingress = ingressOf('nginx', { name: 'legacy' });
    const metadata = { namespace: 'ingress-nginx', name: 'ingress-nginx-leader' };
    const lease = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata };
    const holder = async () => (await get(lease)).spec.holderIdentity;
    async function leadAsNginx(): Promise<void> {
      await apply({ ...lease, spec: { holderIdentity: 'nginx', leaseDurationSeconds: 30 } });
      const status = { loadBalancer: { ingress: [{ ip: NGINX_ADDRESS }] } };
      await mergePatch(`${pathOf(ingress)}/status`, { status });
    }
    /** Once an event about a new Ingress has been written, status would have been too. */
    async function assertLeftAlone(name: string): Promise<void> {
      const fresh = await apply(ingressOf('nginx', { name }));
      await awaitStatus(release, `${name}.test`, 200);
      const events = `/api/v1/namespaces/default/events?fieldSelector=involvedObject.name=${name}`;
      await until(PATIENCE_MS, async () => assert.notDeepEqual((await call('GET', events)).items, []));
      assert.deepEqual([await addressesOf(ingress), await addressesOf(fresh)], [[NGINX_ADDRESS], []]);
      assert.equal(await holder(), 'nginx');
    }
    await apply(namespaceObject('ingress-nginx'));
    await apply(ingress);
    await leadAsNginx();

    let [controller] = await start(release, valuesIn('sideBySide'));
    async function switchTo(mode: string): Promise<void> {
      await release.deploy(valuesIn(mode));
      await controller.terminate();
      controller = await release.readyPod('control-plane');
    }
    await assertLeftAlone('before');

    await switchTo('cutOver');
    await awaitAddress(ingress, release.address);
    await until(PATIENCE_MS, async () => assert.equal(await holder(), 'portico'));

    await switchTo('sideBySide');
    assert.deepEqual(await addressesOf(ingress), [release.address]);
    await leadAsNginx();
    await assertLeftAlone('after');
  });
});
