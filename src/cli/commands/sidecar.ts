import type { Command } from 'commander';
import { DEFAULT_CONTROLLER_CLASS, DEFAULT_INGRESS_CLASS } from '../../ingress/controller-options.ts';
import type { SidecarFlags } from '../../sidecar/run.ts';
import { logLevelFlag } from '../flags/log-level.ts';
import { parseHealthHost } from '../flags/monitoring.ts';
import { parsePort, switchFlag, wholeNumber } from '../flags/parsers.ts';
import { adminPortFlag, sidecarPortFlag } from '../flags/private-ports.ts';
import { spoolLimitFlag } from '../flags/spool.ts';

const parseSeconds = wholeNumber(0, 86_400);

const EXAMPLE = `
Example:
  portico sidecar --healthz-port=10254 --drain-delay=10 --drain-timeout=240`;

export function addSidecarCommand(program: Command): void {
  program
    .command('sidecar')
    .summary('check passwords for the Envoy beside it, and drain it at the end')
    .description(
      'Run beside an Envoy that `portico serve` configures. It checks the passwords of basic auth, spools uploads, ' +
        "and can serve Envoy's probes and metrics. " +
        "On SIGTERM it fails Envoy's readiness, and ends once Envoy's connections have.",
    )
    .addOption(adminPortFlag())
    .addOption(sidecarPortFlag())
    .addOption(spoolLimitFlag())
    .option('--drain-delay <seconds>', 'how long load balancers get to notice', parseSeconds, 10)
    .option('--drain-timeout <seconds>', 'how long connections then get to end', parseSeconds, 240)
    .option('--drain-file <file>', 'drain when this file appears and remove it afterwards, instead of on SIGTERM')
    .option('--drain-pipe <file>', 'or make this named pipe, drain when it is opened, and answer afterwards')
    .option('--ejection-pipe <file>', "log and count the ejections that Envoy writes to the bootstrap's pipe")
    .option('--healthz-port <port>', 'serve /livez, /healthz, /readyz and /metrics on this port', parsePort)
    .option('--healthz-host <ip>', 'their address (default: all)', parseHealthHost)
    .option('--waf-metrics-socket <file>', "add the firewall's metrics from here")
    .option('--ingress-class <name>', 'the label ingress_class of the metrics', DEFAULT_INGRESS_CLASS)
    .option('--controller-class <id>', 'their label controller_class', DEFAULT_CONTROLLER_CLASS)
    .addOption(switchFlag('--for-gateway', "the Envoy is a Gateway's, and is ready with any listeners or none"))
    .addOption(logLevelFlag())
    .addHelpText('after', EXAMPLE)
    .action(async (flags: SidecarFlags) => {
      const { runSidecar } = await import('../../sidecar/run.ts');
      await runSidecar(flags);
    });
}
