import type { Command } from 'commander';
import type { UpFlags } from '../../launch/flags.ts';
import { UP_PORTS } from '../../launch/flags.ts';
import { DEFAULT_PORTS } from '../../support/ports.ts';
import { addClusterFlags } from '../flags/cluster.ts';
import { inlineFilterChainsFlag } from '../flags/filter-chains.ts';
import { addGatewayFlags } from '../flags/gateway-api.ts';
import { addIgnoredFlags } from '../flags/ignored.ts';
import { logLevelFlag, startLog } from '../flags/log-level.ts';
import { addMonitoringFlags } from '../flags/monitoring.ts';
import { parsePort, wholeNumber } from '../flags/parsers.ts';
import { spoolLimitFlag } from '../flags/spool.ts';
import { addTranslationFlags } from '../flags/translation.ts';
import { addWebPageFlags } from '../flags/web-page.ts';
import { addWebhookFlags } from '../flags/webhook.ts';
import { addWriteBackFlags } from '../flags/write-back.ts';
import { zoneFlag } from '../flags/zone.ts';

export const ENVOY_FLAG = [
  '--envoy <file>',
  "Envoy's binary (default: $ENVOY, one on PATH, or one that is fetched once)",
] as const;

const EXAMPLES = `
Examples:
  portico up examples/services.json
  portico up --kubeconfig ~/.kube/config --ingress-class=nginx --controller-class=k8s.io/ingress-nginx`;

export function addUpFlags(command: Command): Command {
  const orFree = (port: number): string => `on loopback (default: ${port}, or a free port)`;
  command
    .option(...ENVOY_FLAG)
    .option('--concurrency <threads>', "Envoy's workers (default: one for each core)", wholeNumber(1, 1024))
    .option('--admin-port <port>', `Envoy's admin page, ${orFree(DEFAULT_PORTS.admin)}`, parsePort)
    .option('--sidecar-port <port>', `password checks, ${orFree(DEFAULT_PORTS.sidecar)}`, parsePort)
    .addOption(zoneFlag())
    .addOption(spoolLimitFlag())
    .addOption(inlineFilterChainsFlag())
    .addOption(logLevelFlag());
  addClusterFlags(command);
  addTranslationFlags(command, UP_PORTS);
  addGatewayFlags(command);
  addWebhookFlags(command);
  addMonitoringFlags(command, 'loopback');
  addWebPageFlags(command);
  addWriteBackFlags(command, 'none');
  return addIgnoredFlags(command);
}

export function addUpCommand(program: Command): void {
  const command = program
    .command('up')
    .summary('run the controller and an Envoy on this machine')
    .description('Run the controller and an Envoy on this machine, until Ctrl-C. Changes apply as they are made.')
    .argument('[paths...]', 'manifests, services.json or folders of them (default: the cluster)')
    .addHelpText('after', EXAMPLES);
  addUpFlags(command).action(async (paths: string[], flags: UpFlags) => {
    const { runUp } = await import('../../launch/up.ts');
    await runUp(paths, flags, await startLog(command));
  });
}
