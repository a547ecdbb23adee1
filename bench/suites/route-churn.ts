// Gateway API: routes come, change and go under traffic. No request may be lost, and memory must end where it began.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { apply, remove } from '../../test/rig/api.ts';
import { Backend } from '../../test/rig/backend.ts';
import { underTraffic } from '../../test/rig/traffic.ts';
import {
  EDGE_ADMIN_PORT,
  GATEWAY_SUBJECTS,
  type GatewaySubject,
  populateRoutes,
  routeTo,
  routeUrlOf,
  startGatewayCluster,
} from '../lib/gateway-cluster.ts';
import { countOf, msUntil } from '../lib/live.ts';
import { progress, report } from '../lib/report.ts';
import { memoryOf, untilQuiet } from '../lib/usage.ts';

const SIZE = 1000;
const ROUNDS_PER_SECOND = 10;
/** How many of the passing routes exist at a time. */
const PASSING = 100;
/** The code is compiled and the allocators grow in this time, which is no leak. */
const WARMING_SECONDS = 30;
/** Longer than a removed cluster stays in Envoy. */
const SETTLING_MS = 25_000;

const { values } = parseArgs({
  options: { minutes: { type: 'string', default: '10' }, subject: { type: 'string', default: 'portico' } },
});
const subject = values.subject as GatewaySubject;

const passingRoute = (round: number) =>
  routeTo(`team-0/passing-${round}`, `app-${(round * 50) % SIZE}`, `passing-${round}.test`);

let round = 0;

/** Each round adds a route with a new host, deletes an earlier one, and moves the route that has the traffic. */
async function churn(seconds: number): Promise<void> {
  const [begun, first] = [performance.now(), round];
  for (; performance.now() - begun < seconds * 1000; round++) {
    await Promise.all([
      apply(passingRoute(round)),
      round - first >= PASSING && remove(passingRoute(round - PASSING)),
      apply(routeTo('moving', round % 2 ? 'blue' : 'green', 'moving.test')),
    ]);
    await sleep(Math.max(0, begun + ((round - first + 1) * 1000) / ROUNDS_PER_SECOND - performance.now()));
  }
  for (let left = Math.max(first, round - PASSING); left < round; left++) await remove(passingRoute(left));
}

await startGatewayCluster();
await populateRoutes(0, SIZE);
for (const name of ['blue', 'green']) await new Backend('default', name).create({ clusterAddress: false });
await apply(routeTo('moving', 'blue', 'moving.test'));
const programs = await GATEWAY_SUBJECTS[subject]();
const URLS = ['http://moving.test/', routeUrlOf(0)];
for (const url of URLS) await msUntil(url, ({ seen }) => seen);

async function memory(): Promise<Record<string, number>> {
  await Promise.all([sleep(SETTLING_MS), ...programs.map(untilQuiet)]);
  const sizes = Object.fromEntries(programs.map((program) => [`${program.name}Mb`, memoryOf(program).totalMb]));
  if (subject !== 'portico') return sizes;
  const { allocated } = await (await fetch(`http://127.0.0.1:${EDGE_ADMIN_PORT}/memory`)).json();
  return { ...sizes, envoyHeapMb: allocated / 2 ** 20 };
}

await underTraffic(URLS, () => churn(WARMING_SECONDS));
report(`route-churn ${subject} before`, await memory());
progress(`Churning for ${values.minutes} minutes`);
const warmed = round;
const { requests, losses } = await underTraffic(URLS, () => churn(Number(values.minutes) * 60));
report(`route-churn ${subject} after`, {
  ...(await memory()),
  rounds: round - warmed,
  requests,
  lost: countOf(losses),
});
process.exit(0);
