import { type Command, Option } from 'commander';
import type { BootstrapFlags } from '../../launch/print-bootstrap.ts';
import { adsAddressFlag } from '../flags/ads-address.ts';
import { parsePort, switchFlag, wholeNumber } from '../flags/parsers.ts';
import { adminPortFlag } from '../flags/private-ports.ts';
import { zoneFlag } from '../flags/zone.ts';

const EXAMPLE = `
Example:
  portico bootstrap --ads-address=127.0.0.1:18000 > envoy.yaml
  envoy --config-path envoy.yaml --drain-time-s 20`;

export function addBootstrapCommand(program: Command): void {
  program
    .command('bootstrap')
    .summary('print the file that an Envoy starts from')
    .description('Print the bootstrap for an Envoy that takes its configuration from `portico serve`.')
    .addOption(adsAddressFlag('where the controller is: HOST:PORT or unix:/PATH'))
    .option('--node-id <name>', "this Envoy's name in the controller's log; Envoy's --service-node wins", 'envoy')
    .addOption(zoneFlag())
    .option('--node-name <name>', 'else, the Kubernetes Node whose label the controller takes that from')
    .addOption(adminPortFlag())
    .option('--http-port <port>', "this Envoy's port for HTTP (default: the controller's flag)", parsePort)
    .option('--https-port <port>', "its port for HTTPS (default: the controller's flag)", parsePort)
    .option('--sidecar-port <port>', "its sidecar's password checks (default: the controller's flag)", parsePort)
    .option('--healthz-port <port>', "its sidecar's probes, which no backend may then have", parsePort)
    .addOption(
      switchFlag(
        '--detect-ip-families',
        'listen on IPv6 if this machine has an address there, and never if it lacks IPv6',
      ),
    )
    .addOption(switchFlag('--spool', 'have the sidecar give large uploads a length, if they come without one'))
    .option('--ejection-pipe <file>', 'make this named pipe for ejections; Envoy starts once the sidecar reads it')
    .addOption(switchFlag('--for-gateway', "the Envoy is a Gateway's, whose request metrics have other names"))
    .option('--max-connections <count>', 'the most connections from clients (default: 100000)', wholeNumber(1, 1e9))
    .option('--max-heap-mib <size>', 'refuse requests as the heap nears this size', wholeNumber(64, 1024 * 1024))
    .option('--memory-limit-mib <size>', "else, the container's limit to work that size out from", wholeNumber(0, 1e9))
    .option('--tls-dir <folder>', 'use mutual TLS, with ca.crt, tls.crt and tls.key from this folder')
    .option('--output-file <file>', 'write it here instead of printing it')
    .addOption(new Option('-o, --output <format>', 'the format').choices(['yaml', 'json']).default('yaml'))
    .addHelpText('after', EXAMPLE)
    .action(async (flags: BootstrapFlags) => {
      const { printBootstrap } = await import('../../launch/print-bootstrap.ts');
      await printBootstrap(flags);
    });
}
