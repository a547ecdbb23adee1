// The rig itself: a case must not pass on one lucky attempt. A scripted server stands where the proxy would.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { after, it } from 'node:test';
import { CaseChecks } from '../rig/case-checks.ts';
import type { TrafficStep } from '../rig/case-spec.ts';
import { CaseWorld } from '../rig/case-world.ts';
import { PROXY } from '../rig/network.ts';
import { Program } from '../rig/process.ts';

const subject = new Program('idle', 'sleep', ['600']);
after(() => subject.stop());

/** Judges a step against a server that answers with these statuses in turn, and with the last from then on. */
async function judge(statuses: number[], step: Omit<TrafficStep, 'request' | 'datagram'>): Promise<string[]> {
  const cookiesSeen: string[] = [];
  const server = http.createServer((request, response) => {
    const status = statuses[cookiesSeen.length] ?? statuses.at(-1);
    cookiesSeen.push(request.headers.cookie ?? 'none');
    response.writeHead(Number(status), { 'set-cookie': `visit=${cookiesSeen.length}` }).end();
  });
  await once(server.listen(0, PROXY.address), 'listening');
  const { port } = server.address() as AddressInfo;
  const checks = new CaseChecks(new CaseWorld('rig', { steps: [] }), subject);
  try {
    await checks.traffic({ request: { url: 'http://guarded.test/', port, cookies: 'keep' }, ...step });
    return cookiesSeen;
  } finally {
    server.close();
  }
}

const REFUSED = { expect: { status: 403 } };

it('a step may take a while to hold, and is then asked again with the same cookies', async () => {
  assert.deepEqual(await judge([404, 403], REFUSED), ['none', 'visit=1', 'visit=1', 'visit=1']);
});

it('a guard that opens for one request fails its step', async () => {
  const reopened = /asked again: status is "200", expected 403/;
  await assert.rejects(judge([403, 200, 403], REFUSED), reopened);
  await assert.rejects(judge([403, 403, 200, 403], REFUSED), reopened);
});

it('a share that held by luck fails its step', async () => {
  const step = { times: 2, expect: { statusShare: { 503: [0.4, 0.6] as [number, number] } } };
  await assert.rejects(judge([200, 503, 200], step), /asked again: the share of 503 is 0.000/);
});

it('a step marked "once" is not asked again', async () => {
  assert.deepEqual(await judge([403, 200], { ...REFUSED, once: true }), ['none']);
});
