// One controller with 5,000 Ingresses, and a hundred stand-ins for Envoy.
import { on } from 'node:events';
import { apply } from '../../test/rig/api.ts';
import { kubeconfig } from '../../test/rig/cluster.ts';
import { ingressObject } from '../../test/rig/objects.ts';
import { runPortico } from '../../test/rig/portico.ts';
import { until } from '../../test/rig/wait.ts';
import { AdsClient, type Holdings } from '../lib/ads-client.ts';
import { medianOf } from '../lib/live.ts';
import { createService, populate, startEmptyCluster } from '../lib/population.ts';
import { report, upTo } from '../lib/report.ts';
import { cpuMsDuring, memoryOf, untilQuiet } from '../lib/usage.ts';

const [SIZE, CLIENTS, CHANGES] = [5000, 100, 15];
const ADDRESS = '127.0.0.1:18000';

await startEmptyCluster();
await populate(0, SIZE);
for (const index of upTo(CHANGES)) await createService('default', `new-${index}`, 1);
const controller = runPortico(['serve', `--kubeconfig=${kubeconfig}`, '--controller-class=k8s.io/ingress-nginx']);

await until(60_000, () => {
  if (!controller.stderr().includes('The configuration is complete')) throw new Error('the controller is not ready');
});
await untilQuiet(controller);

const holdings: Holdings = {};
let clients: AdsClient[] = [];

async function connectAll(): Promise<number> {
  const begun = performance.now();
  clients = upTo(CLIENTS).map(() => new AdsClient(ADDRESS));
  clients[0]?.on('response', ({ type_url, resources }) => {
    holdings[type_url] ??= {};
    for (const { name, version } of resources) holdings[type_url][name] = version;
  });
  await Promise.all(clients.map(({ synced }) => synced));
  return performance.now() - begun;
}

async function receives(client: AdsClient, name: string): Promise<void> {
  for await (const [{ resources }] of on(client, 'response')) {
    if (resources.some((resource: { name: string }) => resource.name === name)) return;
  }
}

async function newHost(index: number): Promise<number> {
  const [name, host] = [`new-${index}`, `new-${index}.test`];
  const received = Promise.all(clients.map((client) => receives(client, host)));
  await apply(ingressObject({ name, host, service: name }));
  const begun = performance.now();
  await received;
  return performance.now() - begun;
}

/** Until each has a host that was added while they were away. */
async function reconnectAll(): Promise<number> {
  for (const client of clients) client.close();
  await apply(ingressObject({ name: 'missed', host: 'missed.test', service: 'new-0' }));
  const begun = performance.now();
  await Promise.all(upTo(CLIENTS).map(() => receives(new AdsClient(ADDRESS, holdings), 'missed.test')));
  return performance.now() - begun;
}

const allFromScratchMs = await connectAll();
await untilQuiet(controller);
let newHostAtAllMs = 0;
const cpuMs = await cpuMsDuring(controller, async () => {
  newHostAtAllMs = await medianOf(CHANGES, newHost);
});
const allReconnectMs = await reconnectAll();
await untilQuiet(controller);
report('fleet', {
  newHostAtAllMs,
  cpuMsEach: cpuMs / CHANGES,
  allFromScratchMs,
  allReconnectMs,
  ...memoryOf(controller),
});
process.exit(0);
