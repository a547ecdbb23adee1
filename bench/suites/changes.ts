// The time from the API server's answer to a live change, against the number of Ingresses.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { apply, type Manifest, remove } from '../../test/rig/api.ts';
import { Backend } from '../../test/rig/backend.ts';
import { selfSigned } from '../../test/rig/certificates.ts';
import { ingressObject, tlsSecretObject } from '../../test/rig/objects.ts';
import type { Program } from '../../test/rig/process.ts';
import { medianOf, msUntil, tally } from '../lib/live.ts';
import { populate, startEmptyCluster } from '../lib/population.ts';
import { median, progress, report, upTo } from '../lib/report.ts';
import { coldStart, type SubjectName } from '../lib/subject.ts';
import { cpuMsDuring, memoryOf, untilQuiet } from '../lib/usage.ts';

const CHANGES: Record<SubjectName, number> = { portico: 15, traefik: 5 };
/** Above it, Traefik is left out and there is one cold start. */
const LARGEST_COMPARED = 5000;
const COLD_STARTS = 3;
const IDLE_SECONDS = 5;
/** Long enough for both subjects to give back the memory that they have freed. */
const SETTLING_SECONDS = 90;

const { values } = parseArgs({
  options: {
    sizes: { type: 'string', default: '500,5000' },
    subjects: { type: 'string', default: 'portico,traefik' },
  },
});

/** Ingresses that one run makes and changes. */
class Probes {
  readonly #prefix: string;
  readonly #backends: Backend[];
  readonly #made = new Map<number, Manifest>();

  constructor(prefix: string, backends: Backend[]) {
    this.#prefix = prefix;
    this.#backends = backends;
  }

  async newHost(index: number): Promise<number> {
    await this.#put(index, this.#backend(index));
    return msUntil(`http://${this.#host(index)}/`, ({ seen }) => seen);
  }

  async routeChange(index: number): Promise<number> {
    const next = this.#backend(index + 1);
    await this.#put(index, next);
    return msUntil(`http://${this.#host(index)}/`, ({ seen }) => seen?.backend === next.service.name);
  }

  async endpointChange(index: number): Promise<number> {
    const backend = this.#backend(index + 1);
    await backend.replacePods();
    return msUntil(`http://${this.#host(index)}/`, ({ seen }) => seen?.pod === backend.addresses[0]);
  }

  async newCertificate(index: number): Promise<number> {
    const [certificate, secret] = [selfSigned([this.#host(index)]), `${this.#prefix}-${index}`];
    await apply(tlsSecretObject('default', secret, certificate));
    await this.#put(index, this.#backend(index + 1), secret);
    const url = `https://${this.#host(index)}/`;
    return msUntil(url, ({ seen, fingerprint }) => seen && fingerprint === certificate.fingerprint);
  }

  async removeAll(): Promise<void> {
    for (const ingress of this.#made.values()) await remove(ingress);
  }

  #host(index: number): string {
    return `${this.#prefix}-${index}.probe.test`;
  }

  #backend(index: number): Backend {
    return this.#backends[index % this.#backends.length] as Backend;
  }

  async #put(index: number, { service }: Backend, tls?: string): Promise<void> {
    const ingress = ingressObject({
      name: `${this.#prefix}-${index}`,
      host: this.#host(index),
      service: service.name,
      tls,
    });
    this.#made.set(index, ingress);
    await apply(ingress);
  }
}

/** The first start also writes every status, and is measured while it does. */
async function startMeasured(
  name: SubjectName,
  size: number,
  backends: Backend[],
): Promise<[Program, Record<string, number>]> {
  let { subject, coldStartMs } = await coldStart(name, size);
  const figures: Record<string, number> = {};
  if (name === 'portico') {
    const early = new Probes(`early-${size}`, backends);
    await sleep(500);
    figures.newHostWhileWritingStatusMs = await medianOf(5, (index) => early.newHost(index));
    await early.removeAll();
  }
  const times = [coldStartMs];
  await untilQuiet(subject);
  while (size <= LARGEST_COMPARED && times.length < COLD_STARTS) {
    await subject.stop();
    ({ subject, coldStartMs } = await coldStart(name, size));
    times.push(coldStartMs);
  }
  await untilQuiet(subject);
  return [subject, { ...figures, coldStartMs: median(times) }];
}

async function measure(name: SubjectName, size: number, backends: Backend[]): Promise<void> {
  progress(`Measuring ${name} at ${size}`);
  const [subject, start] = await startMeasured(name, size, backends);
  const probes = new Probes(`${name}-${size}`, backends);
  const count = CHANGES[name];
  tally.wrongAnswers = 0;
  const times = {
    newHostMs: await medianOf(count, (index) => probes.newHost(index)),
    routeMs: await medianOf(count, (index) => probes.routeChange(index)),
    endpointMs: await medianOf(count, (index) => probes.endpointChange(index)),
    certificateMs: await medianOf(count, (index) => probes.newCertificate(index)),
  };
  const memory = memoryOf(subject);
  await sleep(SETTLING_SECONDS * 1000);
  const { ownMb: idleOwnMb, totalMb: idleTotalMb } = memoryOf(subject);
  const idleCpuMsPerSecond = (await cpuMsDuring(subject, () => sleep(IDLE_SECONDS * 1000))) / IDLE_SECONDS;
  report(`changes ${name} ${size}`, {
    ...times,
    ...start,
    ...memory,
    idleOwnMb,
    idleTotalMb,
    idleCpuMsPerSecond,
    ...tally,
  });
  await subject.stop();
  await probes.removeAll();
}

await startEmptyCluster();
const backends = upTo(CHANGES.portico).map((index) => new Backend('default', `probe-${index}`));
for (const backend of backends) await backend.create({ clusterAddress: false });
let grown = 0;
for (const size of values.sizes.split(',').map(Number)) {
  await populate(grown, size);
  grown = size;
  for (const name of values.subjects.split(',') as SubjectName[]) {
    if (name === 'portico' || size <= LARGEST_COMPARED) await measure(name, size, backends);
  }
}
process.exit(0);
