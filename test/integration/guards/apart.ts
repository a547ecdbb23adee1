// The controller and an Envoy as separate programs, as they run in a cluster.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { type Request, type Response, send } from '../../rig/client.ts';
import { writeFolder } from '../../rig/files.ts';
import { freePorts, LOOPBACK } from '../../rig/loopback.ts';
import { runPortico } from '../../rig/portico.ts';
import { Program } from '../../rig/process.ts';
import { envoyPath } from '../../rig/tools.ts';
import { until } from '../../rig/wait.ts';

export interface Apart {
  controller: Program;
  envoy: Program;
  adminPort: number;
  send(request: Request): Promise<Response>;
}

/** `flags` are for `portico serve`. */
export async function startApart(objects: object[], flags: string[]): Promise<Apart> {
  const { ads, admin, ...ports } = await freePorts('ads', 'admin', 'http', 'https');
  const address = `--ads-address=${LOOPBACK}:${ads}`;
  const folder = writeFolder({ 'objects.yaml': objects });
  const listening = [`--http-port=${ports.http}`, `--https-port=${ports.https}`];
  const controller = runPortico(['serve', folder, address, ...listening, ...flags]);

  const bootstrap = runPortico(['bootstrap', address, `--admin-port=${admin}`]);
  assert.equal(await bootstrap.exited, 0, bootstrap.stderr());
  const file = join(writeFolder({ 'envoy.yaml': bootstrap.stdout() }), 'envoy.yaml');
  const envoy = new Program('envoy', envoyPath(), ['-c', file, '--concurrency', '1', '--disable-hot-restart']);

  const target = { address: LOOPBACK, ...ports };
  await until(60_000, async () => {
    controller.assertRunning();
    envoy.assertRunning();
    assert.equal((await send({ url: 'http://unknown.example/healthz' }, target)).status, 200);
  });
  return { controller, envoy, adminPort: admin, send: (request) => send(request, target) };
}
