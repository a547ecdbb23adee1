// Clusters whose shape could make the cost of a change follow their size. Each shape is added to those before it.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { DEFAULT_PORTS } from '../../src/support/ports.ts';
import { apply } from '../../test/rig/api.ts';
import { Backend } from '../../test/rig/backend.ts';
import { selfSigned } from '../../test/rig/certificates.ts';
import { endpointSliceObject, ingressObject, tlsSecretObject } from '../../test/rig/objects.ts';
import { addPod } from '../../test/rig/pods.ts';
import { inParallel } from '../../test/rig/wait.ts';
import { medianOf, msUntil } from '../lib/live.ts';
import { createService, populate, startEmptyCluster } from '../lib/population.ts';
import { progress, report, upTo } from '../lib/report.ts';
import { coldStart } from '../lib/subject.ts';
import { cpuMsDuring, memoryOf, untilQuiet } from '../lib/usage.ts';

const CHANGES = 9;
const BASE_SIZE = 20;
const PODS_PER_SLICE = 100;

const { positionals } = parseArgs({ allowPositionals: true });

await startEmptyCluster();
await populate(0, BASE_SIZE);
const shared = await new Backend('default', 'shared').create({ clusterAddress: false });
const { subject } = await coldStart('portico', BASE_SIZE);

/** Makes `count` things, and returns the CPU that the subject spent on each. */
async function grow(count: number, make: (index: number) => Promise<unknown>): Promise<number> {
  const growing = async (): Promise<void> => {
    await inParallel(8, upTo(count), make);
    await untilQuiet(subject);
  };
  return (await cpuMsDuring(subject, growing)) / count;
}

async function pathsOnOneHost(): Promise<Record<string, number>> {
  const add = (index: number): Promise<unknown> =>
    apply(ingressObject({ name: `path-${index}`, host: 'paths.test', paths: [`/p${index}`], service: 'shared' }));
  const cpuMsEach = await grow(2000, add);
  const newPathMs = await medianOf(CHANGES, async (index) => {
    await add(2000 + index);
    return msUntil(`http://paths.test/p${2000 + index}`, ({ seen }) => seen);
  });
  return { cpuMsEach, newPathMs };
}

async function hostsOnOneCertificate(): Promise<Record<string, number>> {
  const certificate = selfSigned(['*.wild.test']);
  await apply(tlsSecretObject('default', 'wild', certificate));
  const add = (index: number): Promise<unknown> =>
    apply(ingressObject({ name: `wild-${index}`, host: `h${index}.wild.test`, service: 'shared', tls: 'wild' }));
  const cpuMsEach = await grow(5000, add);
  const newHostMs = await medianOf(CHANGES, async (index) => {
    await add(5000 + index);
    const url = `https://h${5000 + index}.wild.test/`;
    return msUntil(url, ({ seen, fingerprint }) => seen && fingerprint === certificate.fingerprint);
  });
  return { cpuMsEach, newHostMs };
}

async function ingressesOnOneService(): Promise<Record<string, number>> {
  const add = (index: number): Promise<unknown> =>
    apply(ingressObject({ name: `many-${index}`, host: `many-${index}.test`, service: 'shared' }));
  const cpuMsEach = await grow(1000, add);
  const newHostMs = await medianOf(CHANGES, async (index) => {
    await add(1000 + index);
    return msUntil(`http://many-${1000 + index}.test/`, ({ seen }) => seen);
  });
  const endpointMs = await medianOf(CHANGES, async () => {
    await shared.replacePods();
    return msUntil('http://many-0.test/', ({ seen }) => seen?.pod === shared.addresses[0]);
  });
  return { cpuMsEach, newHostMs, endpointMs };
}

async function podsThatRoll(): Promise<Record<string, number>> {
  const slices = 5000 / PODS_PER_SLICE;
  const fill = (index: number, { service, echo }: Backend): Promise<unknown> => {
    const slice = endpointSliceObject(
      service,
      upTo(PODS_PER_SLICE).map(() => addPod(echo, 'http', 'IPv4')),
    );
    const labels = { 'kubernetes.io/service-name': 'big' };
    return apply({ ...slice, metadata: { namespace: 'default', name: `big-${index}`, labels } });
  };
  const [old, next] = [new Backend('default', 'old'), new Backend('default', 'next')];
  await createService('default', 'big', 0);
  await apply(ingressObject({ name: 'big', host: 'big.test', service: 'big' }));
  await grow(slices, (index) => fill(index, old));
  let lastLiveMs = 0;
  const roll = async (): Promise<void> => {
    for (const index of upTo(slices)) await fill(index, next);
    await apply(ingressObject({ name: 'after-roll', host: 'after-roll.test', service: 'big' }));
    lastLiveMs = await msUntil('http://after-roll.test/', ({ seen }) => seen?.backend === 'next');
    await untilQuiet(subject);
  };
  return { cpuMsEachSlice: (await cpuMsDuring(subject, roll)) / slices, lastLiveMs };
}

async function responsesReceived(): Promise<number> {
  const stats = await fetch(`http://127.0.0.1:${DEFAULT_PORTS.admin}/stats?filter=update_attempt$&type=Counters`);
  return [...(await stats.text()).matchAll(/: (\d+)$/gm)].reduce((total, [, count]) => total + Number(count), 0);
}

async function unreferencedObjects(): Promise<Record<string, number>> {
  const pair = selfSigned(['unused.test']);
  const [before, responses] = [memoryOf(subject).ownMb, await responsesReceived()];
  const cpuMsEachPair = await grow(50_000, async (index) => {
    await createService('team-0', `unused-${index}`, 0);
    await apply(tlsSecretObject('team-0', `unused-${index}`, pair));
  });
  await sleep(20_000);
  const updatesOfEnvoy = (await responsesReceived()) - responses;
  return { cpuMsEachPair, addedMb: memoryOf(subject).ownMb - before, updatesOfEnvoy };
}

const SHAPES = { unreferencedObjects, ingressesOnOneService, podsThatRoll, pathsOnOneHost, hostsOnOneCertificate };
for (const [name, measure] of Object.entries(SHAPES)) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  progress(`Measuring ${name}`);
  report(`shapes ${name}`, await measure());
}
process.exit(0);
