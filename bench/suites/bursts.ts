// Among 5,000 Ingresses: many changes at once, and one change that touches every route.
import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_PORTS } from '../../src/support/ports.ts';
import { apply } from '../../test/rig/api.ts';
import { Backend } from '../../test/rig/backend.ts';
import { selfSigned } from '../../test/rig/certificates.ts';
import { ingressObject, tlsSecretObject } from '../../test/rig/objects.ts';
import { configure } from '../../test/rig/settings.ts';
import { underTraffic } from '../../test/rig/traffic.ts';
import { countOf, medianOf, msUntil } from '../lib/live.ts';
import { BASE_CONFIG, populate, startEmptyCluster, urlOf } from '../lib/population.ts';
import { report, upTo } from '../lib/report.ts';
import { coldStart } from '../lib/subject.ts';
import { cpuMsDuring, untilQuiet } from '../lib/usage.ts';

const SIZE = 5000;
const [CHANGES_PER_SECOND, BURST_SECONDS] = [200, 60];
const CHANGING_HOSTS = 200;

await startEmptyCluster();
await populate(0, SIZE);
for (const name of ['blue', 'green', 'last']) await new Backend('default', name).create({ clusterAddress: false });

const point = (index: number, service: string): Promise<unknown> =>
  apply(ingressObject({ name: `burst-${index}`, host: `burst-${index}.test`, service }));

for (const index of upTo(CHANGING_HOSTS)) await point(index, 'blue');
const { subject } = await coldStart('portico', SIZE);
await untilQuiet(subject);

const WATCHED = ['http://burst-0.test/', urlOf(1)];

async function burst(): Promise<Record<string, number>> {
  const begun = performance.now();
  const writes: Promise<unknown>[] = [];
  for (const index of upTo(CHANGES_PER_SECOND * BURST_SECONDS)) {
    const early = begun + (index * 1000) / CHANGES_PER_SECOND - performance.now();
    if (early > 0) await sleep(early);
    await writes[index - CHANGING_HOSTS];
    writes.push(point(index % CHANGING_HOSTS, Math.floor(index / CHANGING_HOSTS) % 2 ? 'blue' : 'green'));
  }
  await Promise.all(writes);
  const changesPerSecond = (writes.length * 1000) / (performance.now() - begun);
  await point(0, 'last');
  return {
    changesPerSecond,
    lastLiveMs: await msUntil('http://burst-0.test/', ({ seen }) => seen?.backend === 'last'),
  };
}

async function changeEveryRoute(): Promise<Record<string, number>> {
  let [slowestProbeMs, isDone] = [0, false];
  const probe = async (): Promise<void> => {
    while (!isDone) {
      const begun = performance.now();
      await fetch(`http://127.0.0.1:${DEFAULT_PORTS.health}/healthz`).then((response) => response.text());
      slowestProbeMs = Math.max(slowestProbeMs, performance.now() - begun);
      await sleep(20);
    }
  };
  const probing = probe();
  await configure({ config: { ...BASE_CONFIG, 'hide-headers': 'content-type' } });
  const urls = upTo(20).map((index) => urlOf(index * (SIZE / 20)));
  const times = await Promise.all(urls.map((url) => msUntil(url, ({ headers }) => !headers['content-type'])));
  isDone = true;
  await probing;
  return { liveMs: Math.max(...times), slowestProbeMs };
}

async function measure(name: string, change: () => Promise<Record<string, number>>): Promise<void> {
  let figures = {};
  const { requests, losses } = await underTraffic(WATCHED, async () => {
    const cpuMs = await cpuMsDuring(subject, async () => {
      figures = await change();
    });
    figures = { ...figures, cpuMs };
  });
  report(`bursts ${name}`, { ...figures, requests, lost: countOf(losses) });
  await untilQuiet(subject);
}

async function routeChangeBehindCertificate(index: number): Promise<number> {
  const [name, service] = [`held-${index}`, index % 2 ? 'blue' : 'green'];
  await apply(tlsSecretObject('default', name, selfSigned([`${name}.test`])));
  await apply(ingressObject({ name, host: `${name}.test`, service, tls: name }));
  await point(0, service);
  return msUntil('http://burst-0.test/', ({ seen }) => seen?.backend === service);
}

report('bursts routeBehindCertificate', { liveMs: await medianOf(9, routeChangeBehindCertificate) });
await measure('routeChanges', burst);
await measure('everyRoute', changeEveryRoute);
process.exit(0);
