import { setTimeout as sleep } from 'node:timers/promises';
import { type Response, send } from '../../test/rig/client.ts';
import { PROXY } from '../../test/rig/network.ts';
import type { Losses } from '../../test/rig/traffic.ts';
import { median, upTo } from './report.ts';

const GIVE_UP_MS = 120_000;

/** What a URL may answer until a change is live: as before, not yet known, or a redirect. */
const INTERIM_STATUSES = [200, 308, 404];

export const tally = { wrongAnswers: 0 };

/** Milliseconds from now until `isLive` holds of a response. Each try is a new connection. */
export async function msUntil(url: string, isLive: (response: Response) => unknown, target = PROXY): Promise<number> {
  const begun = performance.now();
  for (let waited = 0; waited < GIVE_UP_MS; waited = performance.now() - begun) {
    const response = await send({ url }, target).catch(() => undefined);
    if (response && isLive(response)) return performance.now() - begun;
    if (response && !INTERIM_STATUSES.includes(response.status)) tally.wrongAnswers++;
    await sleep(Math.max(1, waited / 20));
  }
  throw new Error(`${url} did not change in ${GIVE_UP_MS / 1000} s`);
}

export async function medianOf(count: number, measure: (index: number) => Promise<number>): Promise<number> {
  const times: number[] = [];
  for (const index of upTo(count)) {
    times.push(await measure(index));
    await sleep(200);
  }
  return median(times);
}

export function countOf({ failed, closedConnections, lostWebSockets }: Losses): number {
  return Object.values(failed).reduce((total, count) => total + count, closedConnections + lostWebSockets);
}
