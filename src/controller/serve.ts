import type { Identity } from '../pki/identity.ts';
import { MutualCredentials } from '../pki/mutual-credentials.ts';
import type { AdsAddress } from '../support/ads-address.ts';
import { formatAdsAddress, isLocalAddress } from '../support/ads-address.ts';
import { hasIPv6 } from '../support/free-ports.ts';
import { runUntilStopped } from '../support/lifetime.ts';
import type { Logger } from '../support/log.ts';
import { assertDistinctPorts } from '../support/ports.ts';
import type { FirewallFlag, PrivatePortFlags } from '../translation/flags.ts';
import { controllerOptionsOf, lackOfFirewall, reservedPortsOf } from '../translation/flags.ts';
import { serveWebhook } from './admission.ts';
import { keeperOf } from './certificates.ts';
import { Controller } from './controller.ts';
import { findFirewallBinary } from './firewall-binary.ts';
import type { CertificateFlags, ControllerFlags } from './flags.ts';
import { gatewayControllerFrom, requestMetricsFrom } from './flags.ts';
import { serveMonitoring } from './monitoring.ts';
import { provisionerOf } from './provisioning.ts';
import { checkRuleSets } from './rule-check.ts';
import { serveWebPage } from './web-page.ts';
import { controllerName, WriteBack } from './write-back.ts';

export interface ServeFlags extends ControllerFlags, PrivatePortFlags, CertificateFlags, FirewallFlag {
  adsAddress: AdsAddress;
  ipv6: boolean;
  envoyHealthzPort: number;
  gatewayTemplate?: string;
}

function privatePortsOf(flags: ServeFlags): number[] {
  const { httpPort, httpsPort, adminPort, sidecarPort, envoyHealthzPort, adsAddress } = flags;
  // ADS hands out keys. On loopback it is within reach of Envoy, and so of whoever can name a backend.
  const adsPort = 'port' in adsAddress && isLocalAddress(adsAddress) ? adsAddress.port : undefined;
  assertDistinctPorts({
    '--http-port': httpPort,
    '--https-port': httpsPort,
    '--admin-port': adminPort,
    '--sidecar-port': sidecarPort,
    '--envoy-healthz-port': envoyHealthzPort,
    '--ads-address': adsPort,
  });
  return [...reservedPortsOf(flags), ...(adsPort === undefined ? [] : [adsPort])];
}

async function listenForEnvoys({ ads, log }: Controller, given: AdsAddress, identity?: Identity): Promise<void> {
  const everywhere = (await hasIPv6()) ? '::' : '0.0.0.0';
  const chosen = 'host' in given ? { ...given, host: given.host || everywhere } : given;
  const address = formatAdsAddress(chosen);
  await ads.listen(chosen, identity && new MutualCredentials(identity));
  log.info(`Envoys can connect to ${address}${identity ? ', with mutual TLS' : ''}`);
  if (identity || isLocalAddress(given)) return;
  log.warn(`Whoever can reach ${address} can read every TLS key in use. Turn on mutual TLS with --tls-secret`);
}

export async function runServe(paths: string[], flags: ServeFlags, log: Logger): Promise<void> {
  const options = {
    ...controllerOptionsOf(flags, paths.length > 0),
    gatewayController: gatewayControllerFrom(flags, paths.length > 0),
    ipv6: flags.ipv6,
    lacksFirewall: lackOfFirewall(flags),
    metrics: requestMetricsFrom(flags),
    reservedPorts: privatePortsOf(flags),
  };
  await runUntilStopped(log, async (lifetime) => {
    const cluster = flags;
    const { sidecarPort, wafSocket: firewallSocket, inlineFilterChains: inlineChains } = flags;
    const controller = await Controller.create({
      options,
      paths,
      cluster,
      sidecarPort,
      firewallSocket,
      inlineChains,
      readsNodes: true,
      log,
    });
    lifetime.defer(() => controller.stop());
    const firewall = findFirewallBinary();
    if (firewall) checkRuleSets(controller, firewall);

    const keeper = keeperOf(controller, flags);
    lifetime.defer(() => keeper?.stop());

    const provisioner = provisionerOf(controller, flags.gatewayTemplate, keeper);
    const electionId = flags.electionId || `${controllerName(controller)}-leader`;
    const writeBack = WriteBack.of(controller, { ...flags, electionId }, provisioner);
    lifetime.defer(() => writeBack?.stop());

    const page = await serveWebPage(controller, flags, lifetime);
    if (page) log.info(`The web page is ${page}`);

    const reviews = await serveWebhook(controller, flags, lifetime, keeper?.identity);
    await listenForEnvoys(controller, flags.adsAddress, keeper?.identity);

    const healthHost = isLocalAddress(flags.adsAddress) ? '127.0.0.1' : '';
    const healthPort = await serveMonitoring({ controller, writeBack, keeper, reviews }, flags, healthHost, lifetime);
    log.info(`/healthz, /readyz and /metrics are on port ${healthPort}`);
    keeper?.start();
    await controller.start();
  });
}
