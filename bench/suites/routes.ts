// Gateway API: changes to HTTPRoutes, against their number. All are on one listener.
import { parseArgs } from 'node:util';
import { apply, get, remove } from '../../test/rig/api.ts';
import { Backend } from '../../test/rig/backend.ts';
import { ingressObject } from '../../test/rig/objects.ts';
import { inParallel, until } from '../../test/rig/wait.ts';
import {
  EDGE,
  GATEWAY_SUBJECTS,
  type GatewaySubject,
  MAIN_PROXY,
  populateRoutes,
  routeTo,
  routeUrlOf,
  startEnvoyOf,
  startGatewayCluster,
} from '../lib/gateway-cluster.ts';
import { medianOf, msUntil } from '../lib/live.ts';
import { median, progress, report, upTo } from '../lib/report.ts';
import { memoryOf, untilQuiet } from '../lib/usage.ts';

const CHANGES: Record<GatewaySubject, number> = { portico: 21, traefik: 3 };
const ATTACHED = 1000;
/** Above it, only new routes are measured, and only on Portico. */
const LARGEST_COMPARED = 5000;
/** Traefik writes five statuses a second, and serves nothing new until all are written. */
const GIVE_UP_MS = 1_800_000;

const { values } = parseArgs({
  options: { sizes: { type: 'string', default: '5000' }, subjects: { type: 'string', default: 'portico,traefik' } },
});

const isServed = ({ seen }) => seen;

async function newRoute(name: string, service: string): Promise<number> {
  const route = routeTo(name, service, `${name}.probe.test`);
  await apply(route);
  return msUntil(`http://${name}.probe.test/`, isServed).finally(() => remove(route));
}

/** On the same controller, but in a fleet that has no other hosts. */
async function newIngress(name: string, service: string): Promise<number> {
  const ingress = ingressObject({ name, host: `${name}.probe.test`, service });
  await apply(ingress);
  return msUntil(`http://${name}.probe.test/`, isServed, MAIN_PROXY).finally(() => remove(ingress));
}

/** The two kinds take turns, so that they meet the same noise. */
async function besideIngresses(size: number): Promise<Record<string, number>> {
  const envoy = await startEnvoyOf();
  await msUntil('http://probe.test/', ({ status }) => status === 404, MAIN_PROXY);
  const times: Record<string, number[]> = { route: [], ingress: [] };
  for (const index of upTo(CHANGES.portico)) {
    times.route.push(await medianOf(1, () => newRoute(`new-${size}-${index}`, `probe-${index}`)));
    times.ingress.push(await medianOf(1, () => newIngress(`new-${size}-${index}`, `probe-${index}`)));
  }
  await envoy.stop();
  return { newRouteMs: median(times.route), newIngressMs: median(times.ingress) };
}

async function msUntilAttached(count: number): Promise<number> {
  const begun = performance.now();
  const assertAttached = async (): Promise<void> => {
    const { status } = await get<{ status: { listeners: { attachedRoutes: number }[] } }>(EDGE);
    if (status.listeners[0].attachedRoutes !== count) throw new Error(`attachedRoutes is not ${count}`);
  };
  await until(GIVE_UP_MS, assertAttached, 20);
  return performance.now() - begun;
}

async function attachAndDetach(size: number): Promise<Record<string, number>> {
  await msUntilAttached(size);
  const routes = upTo(ATTACHED).map((index) => routeTo(`more-${index}`, 'probe-0', `more-${index}.probe.test`));
  await inParallel(8, routes, apply);
  const attachedMs = await msUntilAttached(size + ATTACHED);
  await inParallel(8, routes, remove);
  return { attachedMs, detachedMs: await msUntilAttached(size) };
}

async function routeWithoutHost(index: number, size: number): Promise<number> {
  const route = routeTo(`every-${index}`, 'probe-1', undefined, `/every-${index}`);
  await apply(route);
  const urls = [0, 999, size >> 1, size - 1].map((host) => new URL(`/every-${index}`, routeUrlOf(host)).href);
  const times = await Promise.all(urls.map((url) => msUntil(url, isServed)));
  await remove(route);
  return Math.max(...times);
}

async function measure(name: GatewaySubject, size: number): Promise<void> {
  progress(`Measuring ${name} at ${size}`);
  const begun = performance.now();
  const programs = await GATEWAY_SUBJECTS[name]();
  for (const index of [0, size >> 1, size - 1]) await until(GIVE_UP_MS, () => msUntil(routeUrlOf(index), isServed));
  const coldStartMs = performance.now() - begun;
  const quiet = () => Promise.all(programs.map(untilQuiet));
  await quiet();
  const changes =
    name === 'portico'
      ? await besideIngresses(size)
      : { newRouteMs: await medianOf(CHANGES[name], (index) => newRoute(`new-${index}`, `probe-${index}`)) };
  const totalMb = programs.reduce((sum, program) => sum + memoryOf(program).totalMb, 0);
  const figures: Record<string, number> = { coldStartMs, ...changes, totalMb };
  if (size <= LARGEST_COMPARED) {
    figures.withoutHostMs = await medianOf(3, (index) => quiet().then(() => routeWithoutHost(index, size)));
    await quiet();
    Object.assign(figures, await attachAndDetach(size));
  }
  report(`routes ${name} ${size}`, figures);
  for (const program of programs) await program.stop();
}

await startGatewayCluster();
for (const index of upTo(CHANGES.portico)) {
  await new Backend('default', `probe-${index}`).create({ clusterAddress: false });
}
let grown = 0;
for (const size of values.sizes.split(',').map(Number)) {
  await populateRoutes(grown, size);
  grown = size;
  for (const name of values.subjects.split(',') as GatewaySubject[]) {
    if (name === 'portico' || size <= LARGEST_COMPARED) await measure(name, size);
  }
}
process.exit(0);
