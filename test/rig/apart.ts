// `portico serve` on files, and pods of an Envoy and its sidecar, each a program of its own as in a cluster.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import type { TestContext } from 'node:test';
import { envoyArguments } from '../../src/launch/envoy-process.ts';
import { writeFolder } from './files.ts';
import { freePorts, LOOPBACK } from './loopback.ts';
import { runPortico } from './portico.ts';
import { Program } from './process.ts';
import { envoyPath } from './tools.ts';
import { until } from './wait.ts';

export async function pageAt(port: number, path: string): Promise<{ status: number; text: string }> {
  const response = await fetch(`http://${LOOPBACK}:${port}${path}`);
  return { status: response.status, text: await response.text() };
}

export async function startController(t: TestContext, objects: object[], flags: string[]) {
  const ports = await freePorts('ads', 'healthz', 'web');
  const folder = writeFolder({ 'objects.yaml': objects });
  const own = [`--ads-address=${LOOPBACK}:${ports.ads}`, `--healthz-port=${ports.healthz}`, `--web-port=${ports.web}`];
  const program = runPortico(['serve', folder, ...own, ...flags]);
  t.after(() => program.stop());
  return { program, ...ports };
}

export type PodPorts = Record<'admin' | 'sidecar' | 'healthz', number>;

/** `flags` are for `portico bootstrap`. */
export async function startPod(t: TestContext, adsPort: number, ports: PodPorts, flags: string[] = []) {
  const admin = `--admin-port=${ports.admin}`;
  const bootstrap = runPortico(['bootstrap', `--ads-address=${LOOPBACK}:${adsPort}`, admin, ...flags]);
  assert.equal(await bootstrap.exited, 0, bootstrap.stderr());
  const bootstrapPath = join(writeFolder({ 'envoy.yaml': bootstrap.stdout() }), 'envoy.yaml');
  const envoy = new Program('envoy', envoyPath(), envoyArguments({ bootstrapPath, concurrency: 1, logLevel: 'warn' }));
  const sidecar = runPortico(['sidecar', admin, `--sidecar-port=${ports.sidecar}`, `--healthz-port=${ports.healthz}`]);
  t.after(() => Promise.all([envoy.stop(), sidecar.stop('SIGKILL')]));
  const readiness = () => pageAt(ports.healthz, '/readyz');
  return { readiness, ready: () => until(60_000, async () => assert.equal((await readiness()).text, 'ok\n')) };
}
