import assert from 'node:assert/strict';
import { once } from 'node:events';
import { copyFileSync } from 'node:fs';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import { after, it } from 'node:test';
import { startWebhook } from '../../../src/admission/webhook.ts';
import { identityFromFiles } from '../../../src/pki/identity.ts';
import { silentLogger } from '../../../src/support/log.ts';
import { selfSigned } from '../../rig/certificates.ts';
import { ingressObject } from '../../rig/objects.ts';
import { until } from '../../rig/wait.ts';

const certificate = selfSigned(['webhook.test']);
const faults = Array.from({ length: 12 }, (_, index) => `fault\u001b${index}`);
const webhook = await startWebhook({
  address: { host: '127.0.0.1', port: 0 },
  identity: identityFromFiles(certificate.certFile, certificate.keyFile, silentLogger),
  judge: { judge: () => ({ refusals: faults, warnings: [] }) },
  log: silentLogger,
  isReady: () => true,
});
after(() => webhook.close());

async function post(body: string, headers = {}) {
  const options = { host: '127.0.0.1', port: webhook.port, method: 'POST', rejectUnauthorized: false, agent: false };
  const [response] = await once(request({ ...options, headers }).end(body), 'response');
  const { fingerprint256 } = response.socket.getPeerCertificate();
  return { status: response.statusCode, fingerprint: fingerprint256, body: await text(response) };
}

async function review(object: object) {
  const { body } = await post(JSON.stringify({ request: { uid: 'u', kind: { kind: 'Ingress' }, object } }));
  return JSON.parse(body).response;
}

const ingress = ingressObject({ name: 'web', service: 'app' });

it('gives a refusal in a few lines without control characters', async () => {
  const { uid, allowed, status } = await review(ingress);
  assert.deepEqual([uid, allowed], ['u', false]);
  assert.deepEqual(status.message.split('\n').slice(-2), ['fault 9', 'There are 2 more.']);
});

it('admits an Ingress that is being deleted', async () => {
  const { allowed } = await review({ ...ingress, metadata: { deletionTimestamp: '2026-01-01T00:00:00Z' } });
  assert.equal(allowed, true);
});

it('admits what it cannot check, and says so', async () => {
  const { allowed, warnings } = await review({ spec: { rules: [null] } });
  assert.equal(allowed, true);
  assert.match(warnings.join(), /could not check/);
});

it('refuses bodies that are not reviews, or are too large', async () => {
  for (const body of ['', 'null', '{"request":{}}', '[[[']) assert.equal((await post(body)).status, 400);
  assert.equal((await post('', { 'content-length': 5_000_000 })).status, 413);
});

it('takes up a new certificate from its files', async () => {
  const renewed = selfSigned(['webhook.test']);
  copyFileSync(renewed.certFile, certificate.certFile);
  copyFileSync(renewed.keyFile, certificate.keyFile);
  await until(10_000, async () => assert.equal((await post('')).fingerprint, renewed.fingerprint));
});
