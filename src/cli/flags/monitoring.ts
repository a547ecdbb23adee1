import { isIP } from 'node:net';
import { type Command, InvalidArgumentError } from 'commander';
import { DEFAULT_PORTS } from '../../support/ports.ts';
import { parsePort, switchFlag, wholeNumber } from './parsers.ts';

export function parseHealthHost(text: string): string {
  if (text === '' || isIP(text)) return text;
  throw new InvalidArgumentError('Write an IP address, or nothing for all of them.');
}

/** `defaultHost` says where the probes are when `--healthz-host` is left out. */
export function addMonitoringFlags(command: Command, defaultHost: string): Command {
  return command
    .optionsGroup('Probes and metrics:')
    .option('--healthz-port <port>', `their port (default: ${DEFAULT_PORTS.health}, or a free port)`, parsePort)
    .option('--healthz-host <ip>', `their address (default: ${defaultHost})`, parseHealthHost)
    .addOption(switchFlag('--enable-metrics', "have Envoy count requests, under ingress-nginx's names"))
    .addOption(switchFlag('--metrics-per-host', 'label them with the host', true))
    .addOption(switchFlag('--report-status-classes', 'label them with 2xx in place of 200'))
    .option('--metrics-max-series <count>', 'the most sets of labels in one Envoy', wholeNumber(1, 1_000_000), 5000)
    .optionsGroup('Options:');
}
