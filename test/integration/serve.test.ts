// portico serve, bootstrap and sidecar, with an Envoy that outlives the controller.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { selfSigned } from '../rig/certificates.ts';
import { type Request, send } from '../rig/client.ts';
import { writeFolder } from '../rig/files.ts';
import { freePorts, LOOPBACK, type LoopbackBackend, startEcho } from '../rig/loopback.ts';
import { ingressObject, tlsSecretObject } from '../rig/objects.ts';
import { assertCleanLog, logEntries, runPortico } from '../rig/portico.ts';
import { Program } from '../rig/process.ts';
import { envoyPath } from '../rig/tools.ts';
import { until } from '../rig/wait.ts';

const PASSWORDS = {
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: 'passwords' },
  stringData: { auth: `ada:{SHA}${createHash('sha1').update('secret').digest('base64')}` },
};

describe('a controller, an Envoy and its sidecar', () => {
  let ports: Record<'http' | 'https' | 'admin' | 'sidecar' | 'ads', number>;
  let folder: string;
  let backend: LoopbackBackend;
  let controller: Program;
  let envoy: Program;
  let sidecar: Program;

  const ask = (request: Request) => send(request, { address: LOOPBACK, ...ports });
  const answers = (request: Request, status: number) =>
    until(30_000, async () => assert.equal((await ask(request)).status, status), 25);
  const readiness = async () => (await fetch(`http://${LOOPBACK}:${ports.admin}/ready`)).status;

  /** Returns how many resources Envoy needed. */
  function startController(): Promise<unknown> {
    const flags = ['http', 'https', 'admin', 'sidecar'].map((name) => `--${name}-port=${ports[name]}`);
    controller = runPortico(['serve', folder, `--ads-address=${LOOPBACK}:${ports.ads}`, ...flags]);
    return until(60_000, () => {
      controller.assertRunning();
      const synced = logEntries(controller).find((entry) => entry.proxy === 'edge-1' && 'resourcesSent' in entry);
      return synced?.resourcesSent ?? assert.fail('Envoy is not in sync');
    });
  }

  async function stopController(signal: NodeJS.Signals): Promise<void> {
    await controller.stop(signal);
    assertCleanLog(controller);
  }

  before(async () => {
    ports = await freePorts('http', 'https', 'admin', 'sidecar', 'ads');
    backend = await startEcho('web');
    const annotations = { 'auth-type': 'basic', 'auth-secret': 'passwords' };
    folder = writeFolder({
      'kept.yaml': [
        ...backend.objects,
        PASSWORDS,
        tlsSecretObject('default', 'shop', selfSigned(['shop.test'])),
        ingressObject({ name: 'shop', host: 'shop.test', service: 'web', tls: 'shop' }),
        ingressObject({ name: 'private', host: 'private.test', service: 'web', annotations }),
      ],
      'doomed.yaml': [ingressObject({ name: 'doomed', host: 'doomed.test', service: 'web' })],
    });
    const admin = `--admin-port=${ports.admin}`;
    const bootstrap = runPortico(['bootstrap', `--ads-address=localhost:${ports.ads}`, '--node-id=edge-1', admin]);
    assert.equal(await bootstrap.exited, 0);
    const file = join(writeFolder({ 'envoy.yaml': bootstrap.stdout() }), 'envoy.yaml');
    envoy = new Program('envoy', envoyPath(), ['-c', file, '--disable-hot-restart', '--concurrency', '2']);
    sidecar = runPortico(['sidecar', admin, `--sidecar-port=${ports.sidecar}`, '--drain-delay=0']);
  });

  after(async () => {
    await Promise.all([controller, envoy, sidecar].map((program) => program?.stop('SIGKILL')));
    backend.close();
  });

  it('Envoy is ready only once a controller has configured it', async () => {
    assert.equal(await until(30_000, readiness), 503);
    assert.notEqual(await startController(), 0);
    await until(30_000, async () => assert.equal(await readiness(), 200));
    await answers({ url: 'https://shop.test/' }, 200);
  });

  it('every host is served while the controller is down, and a new one sends nothing', async () => {
    const { fingerprint } = await ask({ url: 'https://unknown.test/' });
    await stopController('SIGKILL');
    await answers({ url: 'https://shop.test/' }, 200);
    await answers({ url: 'http://private.test/', login: 'ada:secret' }, 200);
    await answers({ url: 'http://private.test/', login: 'ada:wrong' }, 401);
    assert.equal(await startController(), 0);
    assert.equal((await ask({ url: 'https://unknown.test/' })).fingerprint, fingerprint);
  });

  it('what changed meanwhile arrives, and nothing else', async () => {
    await stopController('SIGTERM');
    rmSync(join(folder, 'doomed.yaml'));
    writeFileSync(
      join(folder, 'new.json'),
      JSON.stringify(ingressObject({ name: 'new', host: 'new.test', service: 'web' })),
    );
    assert.equal(await startController(), 2);
    await answers({ url: 'http://doomed.test/' }, 404);
    await answers({ url: 'http://new.test/' }, 200);
  });

  it('the sidecar fails readiness on SIGTERM, and ends when the connections have', async () => {
    const { socket } = await ask({ url: 'http://new.test/', websocket: true, keepOpen: true });
    sidecar.child.kill('SIGTERM');
    await until(30_000, () => assert.match(sidecar.stderr(), /Waiting up to/));
    assert.equal(await readiness(), 503);
    await answers({ url: 'http://private.test/', login: 'ada:secret' }, 200);
    socket.destroy();
    assert.equal(await sidecar.exited, 0);
    assertCleanLog(controller);
  });
});
