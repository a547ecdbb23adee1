// How long the status and the Event of 5,000 new Ingresses take, against a client that does nothing but the same writes.
import { call, get, mergePatch, pathOf } from '../../test/rig/api.ts';
import { ingressObject } from '../../test/rig/objects.ts';
import { inParallel } from '../../test/rig/wait.ts';
import { NAMESPACES, populate, startEmptyCluster } from '../lib/population.ts';
import { report, upTo } from '../lib/report.ts';
import { coldStart } from '../lib/subject.ts';
import { untilQuiet } from '../lib/usage.ts';

const SIZE = 5000;
/** `untilQuiet` returns this long after the work has ended, give or take as much. */
const QUIET_MS = 2000;

const metadataOf = (index: number) => ({ namespace: `team-${index % NAMESPACES}`, name: `app-${index}` });
const ingressOf = (index: number) => ingressObject({ ...metadataOf(index), service: 'any' });

async function writeBare(index: number): Promise<void> {
  const { namespace, name } = metadataOf(index);
  await mergePatch(`${pathOf(ingressOf(index))}/status`, {
    status: { loadBalancer: { ingress: [{ ip: '10.0.0.1' }] } },
  });
  const event = { metadata: { name: `${name}.bare` }, involvedObject: { kind: 'Ingress', namespace, name } };
  await call('POST', `/api/v1/namespaces/${namespace}/events`, { ...event, reason: 'Sync', type: 'Normal' });
}

async function assertWritten(): Promise<void> {
  const { items: events } = await call<{ items: { reason: string }[] }>('GET', '/api/v1/events');
  const { status } = await get<{ status: { loadBalancer: object } }>(ingressOf(SIZE - 1));
  if (events.length < SIZE || !('ingress' in status.loadBalancer)) throw new Error('not all has been written');
}

await startEmptyCluster();
await populate(0, SIZE);
const { subject, coldStartMs } = await coldStart('portico', SIZE);
const served = performance.now();
await untilQuiet(subject);
const afterServingMs = performance.now() - served - QUIET_MS;
await assertWritten();
await subject.stop();

const begun = performance.now();
await inParallel(8, upTo(SIZE), writeBare);
report('writes', { coldStartMs, afterServingMs, bareClientMs: performance.now() - begun });
process.exit(0);
