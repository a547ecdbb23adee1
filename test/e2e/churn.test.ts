// No pod ever stops answering, so every failed request and every closed connection is the subject's doing.
import assert from 'node:assert/strict';
import { before, describe, it, type TestContext } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { apply, remove } from '../rig/api.ts';
import { Backend } from '../rig/backend.ts';
import { barrier } from '../rig/barrier.ts';
import { selfSigned } from '../rig/certificates.ts';
import { type Response, send } from '../rig/client.ts';
import { startApiServer } from '../rig/cluster.ts';
import { ingressObject, type ShortIngress, tlsSecretObject } from '../rig/objects.ts';
import { assertCleanLog } from '../rig/portico.ts';
import { type Stack, startStack } from '../rig/subjects.ts';
import { NO_LOSSES, underTraffic } from '../rig/traffic.ts';
import { until } from '../rig/wait.ts';

const PLAIN = 'http://plain.test/';
const SECURE = 'https://secure.test/';
const ROUNDS = 8;
const PACE_MS = 150;

async function route(service: string, annotations?: ShortIngress['annotations']): Promise<void> {
  await Promise.all([
    apply(ingressObject({ name: 'plain', host: 'plain.test', service, annotations })),
    apply(ingressObject({ name: 'secure', host: 'secure.test', service, annotations, tls: 'secure' })),
  ]);
}

/** Issues a new certificate for NAME.test, and returns its fingerprint. */
async function issue(name: string): Promise<string> {
  const certificate = selfSigned([`${name}.test`]);
  await apply(tlsSecretObject('default', name, certificate));
  return certificate.fingerprint;
}

/** Makes changes at a steady pace without waiting for their effect, so that they may overlap. */
async function inRounds(change: (round: number) => Promise<unknown>): Promise<void> {
  for (let round = 0; round < ROUNDS; round++) {
    await change(round);
    await sleep(PACE_MS);
  }
}

/** A subject that ignored a change would lose nothing either, so each test also waits for its effect. */
function awaitResponse(url: string, holds: (response: Response) => unknown): Promise<void> {
  return until(60_000, async () => assert.ok(holds(await send({ url })), `${url} does not show the change`), 25);
}

describe('under steady traffic, nothing is lost when', () => {
  let stack: Stack;
  let steady: Backend;

  async function assertLossless(t: TestContext, change: () => Promise<unknown>): Promise<void> {
    const { requests, losses } = await underTraffic([PLAIN, SECURE], async () => {
      await change();
      await barrier({ ms: 60_000, subject: stack.subject });
    });
    t.diagnostic(`${requests} requests`);
    assert.deepEqual(losses, NO_LOSSES);
  }

  before(async () => {
    stack = await startStack(['--concurrency', '4']);
    steady = await new Backend('default', 'steady', { pods: 2 }).create();
    await new Backend('default', 'canary').create();
    for (let round = 0; round < ROUNDS; round++) await new Backend('default', `next-${round}`).create();
    const fingerprint = await issue('secure');
    await route('steady');
    await awaitResponse(PLAIN, (response) => response.seen);
    await awaitResponse(SECURE, (response) => response.seen && response.fingerprint === fingerprint);
  });

  it('pods are replaced', (t) =>
    assertLossless(t, async () => {
      await inRounds(() => steady.replacePods());
      await awaitResponse(PLAIN, ({ seen }) => seen?.pod === steady.addresses[0]);
    }));

  it('a route moves to a new Service', (t) =>
    assertLossless(t, async () => {
      await inRounds((round) => route(`next-${round}`));
      await awaitResponse(SECURE, ({ seen }) => seen?.backend === `next-${ROUNDS - 1}`);
    }));

  it('a canary comes and goes', (t) =>
    assertLossless(t, async () => {
      const canary = (weight: number) =>
        ingressObject({
          name: 'canary',
          host: 'plain.test',
          service: 'canary',
          annotations: { canary: true, 'canary-weight': weight },
        });
      await inRounds((round) => (round % 3 === 2 ? remove(canary(0)) : apply(canary(40 + round))));
      await apply(canary(50));
      await awaitResponse(PLAIN, ({ seen }) => seen?.backend === 'canary');
      await remove(canary(50));
    }));

  it('annotations change', (t) =>
    assertLossless(t, async () => {
      await inRounds((round) =>
        route('steady', {
          'proxy-read-timeout': 100 + round,
          'proxy-connect-timeout': 5 + round,
          'enable-cors': round % 2 === 0,
          'upstream-vhost': `round-${round}.test`,
        }),
      );
      await awaitResponse(SECURE, ({ seen }) => seen?.headers?.host === `round-${ROUNDS - 1}.test`);
    }));

  it('a certificate is renewed', (t) =>
    assertLossless(t, async () => {
      await inRounds(() => issue('secure'));
      const latest = await issue('secure');
      await awaitResponse(SECURE, ({ fingerprint }) => fingerprint === latest);
    }));

  it('other TLS hosts are added', (t) =>
    assertLossless(t, async () => {
      const fingerprints = new Map<string, string>();
      await inRounds(async (round) => {
        const name = `other-${round}`;
        fingerprints.set(name, await issue(name));
        await apply(ingressObject({ name, host: `${name}.test`, service: 'steady', tls: name }));
      });
      for (const [name, own] of fingerprints) {
        await awaitResponse(`https://${name}.test/`, ({ seen, fingerprint }) => seen && fingerprint === own);
      }
    }));

  it('the API server is killed and restarted', (t) =>
    assertLossless(t, async () => {
      const doomed = ingressObject({ name: 'doomed', host: 'doomed.test', service: 'steady' });
      await apply(doomed);
      await awaitResponse('http://doomed.test/', ({ seen }) => seen);
      await stack.apiServer.stop('SIGKILL');
      stack.apiServer = await startApiServer();
      await remove(doomed);
      await awaitResponse('http://doomed.test/', ({ status }) => status === 404);
    }));

  it('all is done, and the log holds no NACK and no error', () => {
    stack.subject.assertRunning();
    assertCleanLog(stack.subject);
  });
});
