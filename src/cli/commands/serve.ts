import type { Command } from 'commander';
import type { ServeFlags } from '../../controller/serve.ts';
import { DEFAULT_PORTS } from '../../support/ports.ts';
import { adsAddressFlag } from '../flags/ads-address.ts';
import { addCertificateFlags } from '../flags/certificates.ts';
import { addClusterFlags } from '../flags/cluster.ts';
import { inlineFilterChainsFlag } from '../flags/filter-chains.ts';
import { addGatewayFlags } from '../flags/gateway-api.ts';
import { addIgnoredFlags } from '../flags/ignored.ts';
import { logLevelFlag, startLog } from '../flags/log-level.ts';
import { addMonitoringFlags } from '../flags/monitoring.ts';
import { parsePort, switchFlag } from '../flags/parsers.ts';
import { adminPortFlag, sidecarPortFlag } from '../flags/private-ports.ts';
import { addTranslationFlags } from '../flags/translation.ts';
import { addWebPageFlags } from '../flags/web-page.ts';
import { addWebhookFlags } from '../flags/webhook.ts';
import { addWriteBackFlags } from '../flags/write-back.ts';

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
    .option('--waf-socket <file>', 'where the firewall listens beside each Envoy (default: there is none)')
    .addOption(inlineFilterChainsFlag())
    .addOption(logLevelFlag())
    .addHelpText('after', EXAMPLES);
  addClusterFlags(command);
  addTranslationFlags(command);
  addGatewayFlags(command)
    .optionsGroup('Gateway API:')
    .option('--gateway-template <file>', "make each Gateway's pods and Service from this; the chart renders it")
    .optionsGroup('Options:');
  addCertificateFlags(command);
  addWebhookFlags(command);
  addMonitoringFlags(command, 'loopback if --ads-address is on it, else all');
  addWebPageFlags(command);
  addWriteBackFlags(command, 'portico-CLASS-leader');
  addIgnoredFlags(command).action(async (paths: string[], flags: ServeFlags) => {
    const { runServe } = await import('../../controller/serve.ts');
    await runServe(paths, flags, await startLog(command));
  });
}
