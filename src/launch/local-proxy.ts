import { writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Controller } from '../controller/controller.ts';
import { checkRuleSets } from '../controller/rule-check.ts';
import { DEFAULT_MAX_CONNECTIONS, renderBootstrap } from '../envoy/bootstrap/bootstrap.ts';
import { METRICS_PREFIX } from '../ingress/fleet/labels.ts';
import type { EnvoyProbes } from '../monitoring/envoy-probes.ts';
import { type SidecarServer, startSidecarServer } from '../sidecar/server.ts';
import { MAX_SOCKET_PATH_BYTES } from '../support/ads-address.ts';
import { messageOf, UserError } from '../support/errors.ts';
import type { Lifetime } from '../support/lifetime.ts';
import type { Logger } from '../support/log.ts';
import { assertDistinctPorts, DEFAULT_PORTS } from '../support/ports.ts';
import type { PrivatePortFlags } from '../translation/flags.ts';
import { DRAIN_SECONDS, startEnvoy } from './envoy-process.ts';
import { FirewallProcess, type FirewallSockets } from './firewall-process.ts';
import type { UpFlags } from './flags.ts';
import { assertPortFree } from './ports.ts';
import { temporaryFolder } from './temporary-folder.ts';

const LOOPBACK = '127.0.0.1';
const READY_POLL_MS = 20;

async function startSidecar(flags: UpFlags, taken: readonly number[], log: Logger): Promise<SidecarServer> {
  const startOn = (port: number): Promise<SidecarServer> =>
    startSidecarServer({ port, log, spoolLimitMib: flags.spoolLimitMib });
  if (flags.sidecarPort !== undefined) {
    await assertPortFree(flags.sidecarPort, LOOPBACK, '--sidecar-port');
    return startOn(flags.sidecarPort);
  }
  const port = taken.includes(DEFAULT_PORTS.sidecar) ? 0 : DEFAULT_PORTS.sidecar;
  return startOn(port).catch(() => startOn(0));
}

/** Checks the ports that Envoy will open, and starts the sidecar, whose port it returns. */
export async function claimPorts(flags: UpFlags, ipv6: boolean, log: Logger, lifetime: Lifetime): Promise<number> {
  const given = {
    '--http-port': flags.httpPort,
    '--https-port': flags.httpsPort,
    '--admin-port': flags.adminPort,
    '--sidecar-port': flags.sidecarPort,
    '--healthz-port': flags.healthzPort,
    '--web-port': flags.webPort,
  };
  assertDistinctPorts(given);
  await assertPortFree(flags.httpPort, ipv6 ? '::' : '0.0.0.0', '--http-port');
  await assertPortFree(flags.httpsPort, ipv6 ? '::' : '0.0.0.0', '--https-port');
  if (flags.adminPort !== undefined) await assertPortFree(flags.adminPort, LOOPBACK, '--admin-port');

  const taken = Object.values(given).filter((port) => port !== undefined);
  const sidecar = await startSidecar(flags, taken, log);
  lifetime.defer(() => sidecar.close());
  return sidecar.port;
}

export interface RuntimeFiles {
  socketPath: string;
  bootstrapPath: string;
  ejectionPipe: string;
  firewall: FirewallSockets;
}

/** ADS hands out keys, so its socket lies in a folder that only this user can enter. */
export function createRuntimeFiles({ adminPort, sidecarPort }: PrivatePortFlags, zone?: string): RuntimeFiles {
  const fits = Buffer.byteLength(join(tmpdir(), 'portico-XXXXXX', 'waf-metrics')) <= MAX_SOCKET_PATH_BYTES;
  const folder = temporaryFolder(fits ? tmpdir() : '/tmp', 'portico-');
  const socketPath = join(folder, 'ads');
  const bootstrapPath = join(folder, 'bootstrap.json');
  const ejectionPipe = join(folder, 'ejections');
  const options = {
    ads: { socketPath },
    nodeId: hostname(),
    metricsPrefix: METRICS_PREFIX,
    adminPort,
    maxConnections: DEFAULT_MAX_CONNECTIONS,
    pod: { sidecarPort, ejectionPipe, zone },
    spools: true,
  };
  writeFileSync(bootstrapPath, JSON.stringify(renderBootstrap(options)));
  return {
    ejectionPipe,
    socketPath,
    bootstrapPath,
    firewall: { inspection: join(folder, 'waf'), metrics: join(folder, 'waf-metrics') },
  };
}

/** Starts Envoy, whose end is then the command's. */
export function superviseEnvoy(
  binary: string,
  { bootstrapPath }: RuntimeFiles,
  { concurrency, logLevel, inlineFilterChains }: UpFlags,
  log: Logger,
  lifetime: Lifetime,
): void {
  // At `info`, Envoy logs every change.
  const envoy = startEnvoy({
    binary,
    bootstrapPath,
    concurrency,
    drainSeconds: inlineFilterChains ? DRAIN_SECONDS.inline : DRAIN_SECONDS.fcds,
    log,
    logLevel: logLevel === 'debug' ? 'info' : 'warn',
  });
  lifetime.defer(() => envoy.stop());
  log.debug({ pid: envoy.pid, binary }, 'Envoy has been started');
  void envoy.exited.then((cause) => lifetime.fail(new UserError(cause)));
}

/** Starts the firewall when a route first needs it. */
export function superviseFirewall(
  binary: string,
  { firewall: sockets }: RuntimeFiles,
  controller: Controller,
  lifetime: Lifetime,
): FirewallProcess {
  const firewall = new FirewallProcess(binary, sockets, controller.log);
  lifetime.defer(() => firewall.stop());
  controller.model.firewalls.onChange(() => firewall.start());
  checkRuleSets(controller, binary);
  return firewall;
}

export async function untilEnvoyServes(probes: EnvoyProbes): Promise<void> {
  while (await probes.whyNotReady().catch(messageOf)) await sleep(READY_POLL_MS, undefined, { ref: false });
}
