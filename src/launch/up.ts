import { serveWebhook } from '../controller/admission.ts';
import { Controller } from '../controller/controller.ts';
import { findFirewallBinary } from '../controller/firewall-binary.ts';
import { gatewayControllerFrom, requestMetricsFrom } from '../controller/flags.ts';
import { probesOfOwnEnvoy, serveMonitoring } from '../controller/monitoring.ts';
import { serveWebPage } from '../controller/web-page.ts';
import { WriteBack } from '../controller/write-back.ts';
import { readEjectionPipe } from '../sidecar/ejection-pipe.ts';
import { hasIPv6 } from '../support/free-ports.ts';
import { type Lifetime, runUntilStopped } from '../support/lifetime.ts';
import type { Logger } from '../support/log.ts';
import { controllerOptionsOf, reservedPortsOf } from '../translation/flags.ts';
import type { UpFlags } from './flags.ts';
import { claimPorts, createRuntimeFiles, superviseEnvoy, superviseFirewall, untilEnvoyServes } from './local-proxy.ts';
import { obtainEnvoy } from './obtain-envoy.ts';
import { chooseOwnPorts } from './own-ports.ts';

const UNBUILT_FIREWALL = {
  fix: 'Run `npm run build:waf` in a clone, which needs Go, and start Portico with $PORTICO_WAF set to its waf/bin/portico-waf.',
};

export interface Addresses {
  http: string;
  https: string;
  admin: string;
  healthPort: number;
  page?: string;
}

/** Starts the controller, the sidecar and Envoy, and resolves once Envoy serves. */
export async function startLocally(
  paths: string[],
  flags: UpFlags,
  log: Logger,
  lifetime: Lifetime,
): Promise<Addresses> {
  const translation = controllerOptionsOf(flags, paths.length > 0);
  const ipv6 = await hasIPv6();
  const sidecarPort = await claimPorts(flags, ipv6, log, lifetime);
  const { admin, health, web } = await chooseOwnPorts(flags, sidecarPort);
  const adminPort = admin.port;
  const chosen = { ...flags, adminPort, sidecarPort, healthzPort: health.port, webPort: web?.port };
  const reservedPorts = reservedPortsOf({ ...chosen, envoyHealthzPort: health.port });
  const gatewayController = gatewayControllerFrom(flags, paths.length > 0);
  const firewallBinary = findFirewallBinary();
  const lacksFirewall = firewallBinary ? undefined : UNBUILT_FIREWALL;
  const metrics = requestMetricsFrom(flags);
  const options = { ...translation, gatewayController, ipv6, metrics, reservedPorts, lacksFirewall };
  const files = createRuntimeFiles({ adminPort, sidecarPort }, flags.zone);
  const firewallSocket = files.firewall.inspection;
  const inlineChains = flags.inlineFilterChains;
  const [binary, controller] = await Promise.all([
    obtainEnvoy({ path: flags.envoy, log: (line) => log.info(line) }),
    Controller.create({ options, paths, cluster: flags, sidecarPort, firewallSocket, inlineChains, log }),
  ]);
  lifetime.defer(() => controller.stop());
  const firewall = firewallBinary ? superviseFirewall(firewallBinary, files, controller, lifetime) : undefined;
  const writeBack = WriteBack.of(controller, flags);
  lifetime.defer(() => writeBack?.stop());
  const reviews = await serveWebhook(controller, flags, lifetime);
  const ejections = readEjectionPipe(files.ejectionPipe, log, lifetime);
  const ownFirewall = (): string | undefined => (firewall?.isNeeded ? files.firewall.metrics : undefined);
  const monitored = { controller, writeBack, reviews, ownEnvoy: adminPort, ejections, ownFirewall };
  const healthPort = await serveMonitoring(monitored, chosen, '127.0.0.1', lifetime, health.held);
  const page = await serveWebPage(controller, chosen, lifetime, web?.held);

  await controller.ads.listen({ socketPath: files.socketPath });
  const synced = new Promise((resolve) => controller.ads.once('synced', resolve));
  await admin.held?.release();
  superviseEnvoy(binary, files, flags, log, lifetime);
  await controller.start();
  await synced;
  await untilEnvoyServes(probesOfOwnEnvoy(controller, adminPort));
  return {
    http: `http://localhost:${flags.httpPort}`,
    https: `https://localhost:${flags.httpsPort}`,
    admin: `http://127.0.0.1:${adminPort}`,
    healthPort,
    page,
  };
}

export async function runUp(paths: string[], flags: UpFlags, log: Logger): Promise<void> {
  await runUntilStopped(log, async (lifetime) => {
    const { http, https, admin, healthPort, page } = await startLocally(paths, flags, log, lifetime);
    log.info(`Serving ${http} and ${https}, on every address of this machine`);
    log.info(`Envoy's admin page is ${admin}, on loopback only`);
    log.info(`/healthz, /readyz and /metrics are on port ${healthPort}`);
    if (page) log.info(`The web page is ${page}`);
  });
}
