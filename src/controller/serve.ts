import type { Command } from 'commander';
import type { ServeFlags } from '../cli/commands/serve.ts';
import { formatAdsAddress, isLocalAddress } from '../cli/flags/ads-address.ts';
import { connectOptionsOf } from '../cli/flags/cluster.ts';
import { warnOfIgnoredFlags } from '../cli/flags/ignored.ts';
import { requestMetricsFrom } from '../cli/flags/monitoring.ts';
import { assertDistinctPorts, reservedPortsOf } from '../cli/flags/private-ports.ts';
import { controllerOptionsOf } from '../cli/flags/translation.ts';
import type { AdsAddress } from '../envoy/bootstrap/bootstrap.ts';
import { hasIPv6 } from '../launch/ports.ts';
import type { Identity } from '../pki/identity.ts';
import { runUntilStopped } from '../support/lifetime.ts';
import { createLogger } from '../support/log.ts';
import { serveWebhook } from './admission.ts';
import { keeperOf, MutualCredentials } from './certificates.ts';
import { Controller } from './controller.ts';
import { serveMonitoring } from './monitoring.ts';
import { serveWebPage } from './web-page.ts';
import { controllerName, WriteBack } from './write-back.ts';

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
  const address = formatAdsAddress('host' in given ? { ...given, host: given.host || everywhere } : given);
  await ads.listen(address, identity && new MutualCredentials(identity));
  log.info(`Envoys can connect to ${address}${identity ? ', with mutual TLS' : ''}`);
  if (identity || isLocalAddress(given)) return;
  log.warn(`Whoever can reach ${address} can read every TLS key in use. Turn on mutual TLS with --tls-secret`);
}

export async function runServe(paths: string[], flags: ServeFlags, command: Command): Promise<void> {
  const log = await createLogger(flags.logLevel);
  warnOfIgnoredFlags(command, log);
  const options = {
    ...controllerOptionsOf(flags, paths.length > 0),
    ipv6: flags.ipv6,
    metrics: requestMetricsFrom(flags),
    reservedPorts: privatePortsOf(flags),
  };
  await runUntilStopped(log, async (lifetime) => {
    const cluster = connectOptionsOf(flags);
    const { sidecarPort, inlineFilterChains: inlineChains } = flags;
    const controller = await Controller.create({ options, paths, cluster, sidecarPort, inlineChains, log });
    lifetime.defer(() => controller.stop());

    const electionId = flags.electionId || `${controllerName(controller)}-leader`;
    const writeBack = WriteBack.of(controller, { ...flags, electionId });
    lifetime.defer(() => writeBack?.stop());

    const page = await serveWebPage(controller, flags, lifetime);
    if (page) log.info(`The web page is ${page}`);

    const keeper = keeperOf(controller, flags);
    lifetime.defer(() => keeper?.stop());
    const reviews = await serveWebhook(controller, flags, lifetime, keeper?.identity);
    await listenForEnvoys(controller, flags.adsAddress, keeper?.identity);

    const healthHost = isLocalAddress(flags.adsAddress) ? '127.0.0.1' : '';
    const healthPort = await serveMonitoring({ controller, writeBack, keeper, reviews }, flags, healthHost, lifetime);
    log.info(`/healthz, /readyz and /metrics are on port ${healthPort}`);
    keeper?.start();
    await controller.start();
  });
}
