import type { Ejections } from '../monitoring/ejections.ts';
import { envoyMetrics } from '../monitoring/envoy-metrics.ts';
import { EnvoyProbes } from '../monitoring/envoy-probes.ts';
import { firewallMetrics } from '../monitoring/firewall-metrics.ts';
import { type HealthServer, startHealthServer } from '../monitoring/health-server.ts';
import { ownLabels } from '../monitoring/labels.ts';
import { runUntilStopped } from '../support/lifetime.ts';
import type { LogLevel } from '../support/log.ts';
import { createLogger } from '../support/log.ts';
import { drainEnvoy } from './drain.ts';
import { serveDrainPipe } from './drain-pipe.ts';
import { serveDrainRequests } from './drain-requests.ts';
import { readEjectionPipe } from './ejection-pipe.ts';
import { startSidecarServer } from './server.ts';

export interface SidecarFlags {
  adminPort: number;
  sidecarPort: number;
  logLevel: LogLevel;
  spoolLimitMib: number;
  drainDelay: number;
  drainTimeout: number;
  drainFile?: string;
  drainPipe?: string;
  ejectionPipe?: string;
  healthzPort?: number;
  healthzHost?: string;
  wafMetricsSocket?: string;
  ingressClass: string;
  controllerClass: string;
  forGateway: boolean;
}

function serveProbes(flags: SidecarFlags, port: number, ejections?: Ejections): Promise<HealthServer> {
  const envoy = new EnvoyProbes(flags.adminPort, undefined, () => !flags.forGateway);
  const labels = ownLabels(flags.ingressClass, flags.controllerClass);
  return startHealthServer({
    address: { host: flags.healthzHost || undefined, port },
    probes: { '/livez': () => undefined, '/healthz': () => envoy.whyNotAlive(), '/readyz': () => envoy.whyNotReady() },
    async *metrics() {
      yield* envoyMetrics(flags.adminPort, labels, ejections);
      if (flags.wafMetricsSocket) yield await firewallMetrics(flags.wafMetricsSocket, labels);
    },
  });
}

export async function runSidecar(flags: SidecarFlags): Promise<void> {
  const { adminPort, healthzPort, drainFile, drainDelay: delaySeconds, drainTimeout: timeoutSeconds } = flags;
  const log = await createLogger(flags.logLevel);
  const drain = (): Promise<boolean> => drainEnvoy({ adminPort, log, delaySeconds, timeoutSeconds });
  // Both servers close after the drain, since requests still arrive during it.
  await runUntilStopped(log, async (lifetime) => {
    const ejections = flags.ejectionPipe ? readEjectionPipe(flags.ejectionPipe, log, lifetime) : undefined;
    const server = await startSidecarServer({ port: flags.sidecarPort, spoolLimitMib: flags.spoolLimitMib, log });
    lifetime.defer(() => server.close());
    if (healthzPort !== undefined) {
      const probes = await serveProbes(flags, healthzPort, ejections);
      lifetime.defer(() => probes.close());
      log.info(`Envoy's probes and metrics are on port ${probes.port}`);
    }
    if (flags.drainPipe !== undefined) serveDrainPipe(flags.drainPipe, drain).catch(lifetime.fail);
    else if (drainFile !== undefined) serveDrainRequests(drainFile, drain).catch(lifetime.fail);
    else lifetime.defer(drain);
    log.info(`Checking passwords on 127.0.0.1:${server.port}`);
  });
}
