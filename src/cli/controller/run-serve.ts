import type { Command } from 'commander';
import { createLogger } from '../../support/log.ts';
import { formatAdsAddress, isLocalAddress } from '../flags/ads-address.ts';
import { connectOptionsOf } from '../flags/cluster.ts';
import { warnOfIgnoredFlags } from '../flags/ignored.ts';
import { assertDistinctPorts } from '../flags/private-ports.ts';
import { controllerOptionsOf } from '../flags/translation.ts';
import type { ServeFlags } from '../serve.ts';
import { Controller } from './controller.ts';
import { runUntilStopped } from './lifetime.ts';
import { serveWebPage } from './web-page.ts';
import { controllerName, WriteBack } from './write-back.ts';

function reservedPortsOf({ httpPort, httpsPort, adminPort, sidecarPort, adsAddress }: ServeFlags): number[] {
  // ADS hands out keys. On loopback it is within reach of Envoy, and so of whoever can name a backend.
  const adsPort = 'port' in adsAddress && isLocalAddress(adsAddress) ? adsAddress.port : undefined;
  assertDistinctPorts({
    '--http-port': httpPort,
    '--https-port': httpsPort,
    '--admin-port': adminPort,
    '--sidecar-port': sidecarPort,
    '--ads-address': adsPort,
  });
  return adsPort === undefined ? [adminPort, sidecarPort] : [adminPort, sidecarPort, adsPort];
}

export async function runServe(paths: string[], flags: ServeFlags, command: Command): Promise<void> {
  const log = await createLogger(flags.logLevel);
  warnOfIgnoredFlags(command, log);
  const options = {
    ...controllerOptionsOf(flags, paths.length > 0),
    ipv6: flags.ipv6,
    reservedPorts: reservedPortsOf(flags),
  };
  await runUntilStopped(log, async (lifetime) => {
    const cluster = connectOptionsOf(flags);
    const controller = await Controller.create({ options, paths, cluster, sidecarPort: flags.sidecarPort, log });
    lifetime.defer(() => controller.stop());

    const electionId = flags.electionId || `${controllerName(controller)}-leader`;
    const writeBack = WriteBack.of(controller, { ...flags, electionId });
    lifetime.defer(() => writeBack?.stop());

    const page = await serveWebPage(controller, flags, lifetime);
    if (page) log.info(`The web page is ${page}`);

    const address = formatAdsAddress(flags.adsAddress);
    await controller.ads.listen(address);
    log.info(`Envoys can connect to ${address}`);
    if (!isLocalAddress(flags.adsAddress)) log.warn(`Whoever can reach ${address} can read every TLS key in use`);
    await controller.start();
  });
}
