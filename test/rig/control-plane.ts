// The way from objects to ADS inside the test's process, with a real Envoy, for tests that meddle with delivery.

import { join } from 'node:path';
import { Command } from 'commander';
import { pino } from 'pino';
import { addTranslationFlags } from '../../src/cli/flags/translation.ts';
import type { BootstrapOptions } from '../../src/envoy/bootstrap/bootstrap.ts';
import { renderBootstrap } from '../../src/envoy/bootstrap/bootstrap.ts';
import { renderResources } from '../../src/envoy/resources.ts';
import { Scheduler } from '../../src/incremental/scheduler.ts';
import { envoyArguments } from '../../src/launch/envoy-process.ts';
import { trimConfigMap, trimIngress, trimSecret } from '../../src/objects/trim.ts';
import { createSelfSigned } from '../../src/pki/self-signed.ts';
import { controllerOptionsOf } from '../../src/translation/flags.ts';
import { Snapshot } from '../../src/translation/snapshot.ts';
import { type Draft, encodeResource, type ResourceKind } from '../../src/xds/resource.ts';
import { AdsServer } from '../../src/xds/server.ts';
import type { Timing } from '../../src/xds/timing.ts';
import type { Manifest } from './api.ts';
import { writeFolder } from './files.ts';
import { LOOPBACK } from './loopback.ts';
import { Program } from './process.ts';
import { envoyPath } from './tools.ts';

export type Ports = Record<'ads' | 'admin' | 'http' | 'https', number>;

export interface ControlPlaneOptions {
  flags?: string[];
  inlineChains?: boolean;
  sidecarPort?: number;
  timing?: Partial<Timing>;
  /** Changes a resource on its way out. */
  edit?(kind: ResourceKind, draft: Draft): Draft;
}

export interface ControlPlane {
  ads: AdsServer;
  put(...objects: Manifest[]): void;
  remove(...objects: Manifest[]): void;
}

export async function startControlPlane(
  objects: Manifest[],
  ports: Ports,
  { flags = [], inlineChains, sidecarPort = 1, timing, edit = (_, draft) => draft }: ControlPlaneOptions = {},
): Promise<ControlPlane> {
  const log = pino({ level: 'silent' });
  const parsed = addTranslationFlags(new Command(), ports).parse(flags, { from: 'user' });
  const snapshot = new Snapshot(controllerOptionsOf(parsed.opts(), true));
  const { graph, translation } = snapshot;
  const options = { sidecarPort, selfSigned: createSelfSigned(), inlineChains };
  const resources = renderResources(graph, translation.model, options, (kind, draft) =>
    encodeResource(kind, edit(kind, draft)),
  );
  const ads = new AdsServer({ graph, resources, fleets: translation.model.fleets, log, timing, batchBegan: () => 0 });
  await snapshot.readFiles([writeFolder({ 'objects.yaml': objects })], log);
  new Scheduler(graph).start();
  await ads.listen({ host: LOOPBACK, port: ports.ads });
  ads.open();

  const { ingresses, secrets, configMaps } = snapshot.objects;
  const write = (object: Manifest, exists: boolean): void => {
    const key = `${object.metadata.namespace}/${object.metadata.name}`;
    if (object.kind === 'Ingress') ingresses.set(key, exists ? trimIngress(object) : undefined);
    else if (object.kind === 'Secret') secrets.set(key, exists ? trimSecret(object) : undefined);
    else configMaps.set(key, exists ? trimConfigMap(object) : undefined);
  };
  const writeAll = (list: Manifest[], exists: boolean): void => {
    for (const object of list) write(object, exists);
  };
  return { ads, put: (...list) => writeAll(list, true), remove: (...list) => writeAll(list, false) };
}

/** Its drain time is a second, so that what a drain would cut shows at once. */
export function startEnvoyFor(
  { ads, admin }: Pick<Ports, 'ads' | 'admin'>,
  more: Partial<BootstrapOptions> = {},
): Program {
  const options = {
    ads: { host: LOOPBACK, port: ads },
    nodeId: 'test',
    adminPort: admin,
    maxConnections: 1000,
    metricsPrefix: 'test',
    ...more,
  };
  const bootstrapPath = join(writeFolder({ 'b.json': JSON.stringify(renderBootstrap(options)) }), 'b.json');
  const args = envoyArguments({ bootstrapPath, concurrency: 2, drainSeconds: 1, logLevel: 'warn' });
  return new Program('envoy', envoyPath(), args);
}

export async function envoyStat(adminPort: number, name: string): Promise<number> {
  const page = await fetch(`http://${LOOPBACK}:${adminPort}/stats?filter=^${name}$`);
  return Number((await page.text()).split(': ')[1] ?? 0);
}
