import type { Command } from 'commander';
import type { AdsAddress } from '../../envoy/bootstrap/bootstrap.ts';
import { DEFAULT_PORTS } from '../../support/ports.ts';
import { adsAddressFlag } from '../flags/ads-address.ts';
import { addCertificateFlags, type CertificateFlags } from '../flags/certificates.ts';
import { addClusterFlags, type ClusterFlags } from '../flags/cluster.ts';
import { type FilterChainFlags, inlineFilterChainsFlag } from '../flags/filter-chains.ts';
import { addIgnoredFlags } from '../flags/ignored.ts';
import { type LogFlags, logLevelFlag } from '../flags/log-level.ts';
import { addMonitoringFlags, type MonitoringFlags } from '../flags/monitoring.ts';
import { parsePort, switchFlag } from '../flags/parsers.ts';
import { adminPortFlag, type PrivatePortFlags, sidecarPortFlag } from '../flags/private-ports.ts';
import { addTranslationFlags, type TranslationFlags } from '../flags/translation.ts';
import { addWebPageFlags, type WebPageFlags } from '../flags/web-page.ts';
import { addWebhookFlags, type WebhookFlags } from '../flags/webhook.ts';
import { addWriteBackFlags, type WriteBackFlags } from '../flags/write-back.ts';

export interface ServeFlags
  extends ClusterFlags,
    TranslationFlags,
    WriteBackFlags,
    PrivatePortFlags,
    WebPageFlags,
    CertificateFlags,
    WebhookFlags,
    MonitoringFlags,
    FilterChainFlags,
    LogFlags {
  adsAddress: AdsAddress;
  ipv6: boolean;
  envoyHealthzPort: number;
}

const EXAMPLES = `
Examples:
  portico serve --ingress-class=nginx --controller-class=k8s.io/ingress-nginx --publish-service=edge/envoy
  portico serve manifests/ --http-port=8080 --https-port=8443`;

export function addServeCommand(program: Command): void {
  const command = program
    .command('serve')
    .summary('run the controller, for Envoys that run elsewhere')
    .description('Run the controller alone. It configures any number of Envoys that start from `portico bootstrap`.')
    .argument('[paths...]', 'manifests, services.json or folders of them (default: the cluster)')
    .addOption(adsAddressFlag('where Envoys connect: HOST:PORT, :PORT or unix:/PATH', { listens: true }))
    .addOption(switchFlag('--ipv6', 'have Envoy listen on IPv6 too, unless its bootstrap decides'))
    .addOption(adminPortFlag())
    .addOption(sidecarPortFlag())
    .option('--envoy-healthz-port <port>', "the sidecar's probes and metrics", parsePort, DEFAULT_PORTS.health)
    .addOption(inlineFilterChainsFlag())
    .addOption(logLevelFlag())
    .addHelpText('after', EXAMPLES);
  addClusterFlags(command);
  addTranslationFlags(command);
  addCertificateFlags(command);
  addWebhookFlags(command);
  addMonitoringFlags(command, 'loopback if --ads-address is on it, else all');
  addWebPageFlags(command);
  addWriteBackFlags(command, 'portico-CLASS-leader');
  addIgnoredFlags(command).action(async (paths: string[], flags: ServeFlags) => {
    const { runServe } = await import('../../controller/serve.ts');
    await runServe(paths, flags, command);
  });
}
