// Several controllers in one cluster: their classes, and what each writes back.
import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import { apply, get, type Manifest } from '../rig/api.ts';
import { Backend } from '../rig/backend.ts';
import { send } from '../rig/client.ts';
import { kubeconfig, startCluster } from '../rig/cluster.ts';
import { eventsOf } from '../rig/events.ts';
import { PROXY } from '../rig/network.ts';
import { ingressObject } from '../rig/objects.ts';
import { startPods } from '../rig/pods.ts';
import { assertCleanLog, runPortico } from '../rig/portico.ts';
import type { Program } from '../rig/process.ts';
import { envoyPath } from '../rig/tools.ts';
import { until } from '../rig/wait.ts';

const PORTS = { internal: 18100, public: 18200 };
const INTERNAL_ADDRESS = '192.0.2.1';
const running: Program[] = [];
const eventually = (check: () => unknown) => until(60_000, check, 50);

function run(command: string, className: string, ...flags: string[]): Program {
  const program = runPortico([
    command,
    `--kubeconfig=${kubeconfig}`,
    `--ingress-class=${className}`,
    '--ingress-class-only',
    ...flags,
  ]);
  running.push(program);
  return program;
}

function up(className: keyof typeof PORTS, ...flags: string[]): Program {
  const ports = [`--http-port=${PORTS[className]}`, `--https-port=${PORTS[className] + 1}`];
  return run('up', className, `--envoy=${envoyPath()}`, '--concurrency=1', ...ports, ...flags);
}

function ingress(name: string, ingressClassName: string): Manifest {
  const object = ingressObject({ name, host: `${name}.test`, service: 'web' });
  return { ...object, spec: { ...object.spec, ingressClassName } };
}

function addClass(name: string): Promise<unknown> {
  const spec = { controller: 'portico.dev/controller' };
  return apply({ apiVersion: 'networking.k8s.io/v1', kind: 'IngressClass', metadata: { name }, spec });
}

async function statusAt(className: keyof typeof PORTS, name: string): Promise<number> {
  return (await send({ url: `http://${name}.test/` }, { ...PROXY, http: PORTS[className] })).status;
}

async function addressesOf(name: string): Promise<string[]> {
  const { status } = await get(ingress(name, ''));
  return (status.loadBalancer.ingress ?? []).map(({ ip, hostname }) => ip ?? hostname);
}

const isServed = (className: keyof typeof PORTS, name: string) =>
  eventually(async () => assert.equal(await statusAt(className, name), 200));
const shows = (name: string, ...addresses: string[]) =>
  eventually(async () => assert.deepEqual(await addressesOf(name), addresses));
const hasEvent = (name: string) =>
  eventually(async () => assert.deepEqual(await eventsOf('default', name), ['Scheduled for sync']));

describe('controllers that share a cluster and a controller id', () => {
  let publicAddress: string;

  before(async () => {
    await startCluster();
    await startPods();
    await new Backend('default', 'web').create();
    const spec = { type: 'NodePort', ports: [{ port: 80 }] };
    const service = await apply({
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { namespace: 'kube-system', name: 'edge' },
      spec,
    });
    publicAddress = service.spec.clusterIP;
    await addClass('internal');
    await Promise.all([apply(ingress('wiki', 'internal')), apply(ingress('shop', 'public'))]);
    up('internal', `--publish-status-address=${INTERNAL_ADDRESS}`);
    up('public', '--publish-service=kube-system/edge', '--watch-namespace=default');
  });

  after(async () => {
    await Promise.all(running.map((program) => program.stop()));
    for (const program of running) assertCleanLog(program);
  });

  it('a class that appears later picks up its Ingresses', async () => {
    await isServed('internal', 'wiki');
    await eventually(async () => assert.equal(await statusAt('public', 'shop'), 404));
    await addClass('public');
    await isServed('public', 'shop');
  });

  it("each serves and writes its own Ingresses, and not the other's", async () => {
    await shows('wiki', INTERNAL_ADDRESS);
    await shows('shop', publicAddress);
    await Promise.all([hasEvent('wiki'), hasEvent('shop')]);
    assert.deepEqual([await statusAt('internal', 'shop'), await statusAt('public', 'wiki')], [404, 404]);
    const { metadata } = await get(ingress('wiki', ''));
    const writers = metadata.managedFields.filter(({ subresource }) => subresource).map(({ manager }) => manager);
    assert.deepEqual(writers, ['portico-internal']);
  });

  it('an Ingress that changes class changes controller and address', async () => {
    await apply(ingress('wiki', 'public'));
    await isServed('public', 'wiki');
    await shows('wiki', publicAddress);
    await eventually(async () => assert.equal(await statusAt('internal', 'wiki'), 404));
    await apply(ingress('wiki', 'nginx'));
    await shows('wiki');
  });

  it('--update-status=false writes events and no status', async () => {
    await addClass('quiet');
    await apply(ingress('quiet', 'quiet'));
    const flags = ['--update-status=false', '--publish-status-address=192.0.2.2', '--disable-leader-election'];
    const quiet = run('serve', 'quiet', '--ads-address=127.0.0.1:18300', ...flags);
    await hasEvent('quiet');
    await apply(ingress('later', 'quiet'));
    await hasEvent('later');
    assert.deepEqual(await addressesOf('quiet'), []);
    assert.equal(await quiet.stop(), 0);
  });

  it('of two replicas only the holder of the Lease writes, and stopping clears no address', async () => {
    await addClass('pair');
    await apply(ingress('paired', 'pair'));
    const replica = (number: number) =>
      run(
        'serve',
        'pair',
        `--ads-address=127.0.0.1:1840${number}`,
        `--publish-status-address=replica-${number}.test`,
        '--election-ttl=10s',
      );
    const first = replica(1);
    await shows('paired', 'replica-1.test');
    const second = replica(2);
    await eventually(() => assert.match(second.stderr(), /The configuration is complete/));
    await get({ apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name: 'portico-pair-leader' } });
    assert.doesNotMatch(second.stderr(), /holds the Lease/);
    await first.stop();
    await shows('paired', 'replica-2.test');
    await second.stop();
    assert.deepEqual(await addressesOf('paired'), ['replica-2.test']);
  });
});
