// Passwords are checked by the sidecar, so they outlive the controller.
import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { freePorts, startEcho } from '../rig/loopback.ts';
import { ingressObject } from '../rig/objects.ts';
import { assertCleanLog, runPortico } from '../rig/portico.ts';
import { until } from '../rig/wait.ts';
import { startApart } from './guards/apart.ts';
import { secret } from './guards/objects.ts';

const PASSWORD = 'pä:ß wörd€';
const HASHES = {
  apr1: '$apr1$WOTgey7g$gSY0LEpnS7U6L3I1qr2RG1',
  bcrypt: '$2y$05$pmXEEjZz2ug6yUHuKXrmLO1PBYEaLEc9HaLXeWruEfXdJvvPynCD6',
  sha: '{SHA}I5zZXKo6TcoaylvrRkapoM63cQ8=',
};

const app = await startEcho('app');
const { sidecarPort } = await freePorts('sidecarPort');
const lines = Object.entries(HASHES).map(([user, hash]) => `${user}:${hash}`);
const annotations = { 'auth-type': 'basic', 'auth-secret': 'users' };
const objects = [
  ...app.objects,
  secret('users', { auth: lines.join('\n') }),
  ingressObject({ name: 'app', host: 'app.test', service: 'app', annotations }),
];
const { controller, envoy, adminPort, send } = await startApart(objects, [`--sidecar-port=${sidecarPort}`]);
const sidecar = runPortico(['sidecar', `--sidecar-port=${sidecarPort}`, `--admin-port=${adminPort}`]);
after(() => envoy.stop());

async function statusOf(login: string): Promise<number> {
  return (await send({ url: 'http://app.test/', login })).status;
}

it('checks passwords that it has never seen, after the controller has died', async () => {
  await until(60_000, async () => assert.equal(await statusOf('sha:guess'), 401));
  assertCleanLog(controller);
  await controller.stop('SIGKILL');
  for (const user of Object.keys(HASHES)) {
    assert.equal(await statusOf(`${user}:${PASSWORD}`), 200, user);
    assert.equal(await statusOf(`${user}:${PASSWORD}x`), 401, user);
    assert.equal(await statusOf(`${user.slice(1)}:${PASSWORD}`), 401, `the end of the name ${user}`);
  }
});

it('admits only the passwords that it has just checked, after the sidecar has died too', async () => {
  await sidecar.stop('SIGKILL');
  assert.equal(await statusOf(`apr1:${PASSWORD}`), 200);
  assert.equal(await statusOf('apr1:guess'), 503);
});
