import { type Command, Option } from 'commander';
import type { AdsAddress } from '../envoy/bootstrap.ts';
import { adsAddressFlag } from './flags/ads-address.ts';
import { wholeNumber } from './flags/parsers.ts';
import { adminPortFlag } from './flags/private-ports.ts';

interface BootstrapFlags {
  adsAddress: AdsAddress;
  nodeId: string;
  adminPort: number;
  maxConnections?: number;
  maxHeapMib?: number;
  output: 'yaml' | 'json';
}

const MIB = 1024 * 1024;

const EXAMPLE = `
Example:
  portico bootstrap --ads-address=127.0.0.1:18000 > envoy.yaml
  envoy --config-path envoy.yaml --drain-time-s 3600`;

async function printBootstrap(flags: BootstrapFlags): Promise<void> {
  const { DEFAULT_MAX_CONNECTIONS, renderBootstrap } = await import('../envoy/bootstrap.ts');
  const bootstrap = renderBootstrap({
    ads: flags.adsAddress,
    nodeId: flags.nodeId,
    adminPort: flags.adminPort,
    maxConnections: flags.maxConnections ?? DEFAULT_MAX_CONNECTIONS,
    maxHeapBytes: flags.maxHeapMib && flags.maxHeapMib * MIB,
  });
  if (flags.output === 'json') {
    process.stdout.write(`${JSON.stringify(bootstrap, null, 2)}\n`);
    return;
  }
  const { stringify } = await import('yaml');
  process.stdout.write(stringify(bootstrap, { aliasDuplicateObjects: false }));
}

export function addBootstrapCommand(program: Command): void {
  program
    .command('bootstrap')
    .summary('print the file that an Envoy starts from')
    .description('Print the bootstrap for an Envoy that takes its configuration from `portico serve`.')
    .addOption(adsAddressFlag('where the controller is: HOST:PORT or unix:/PATH'))
    .option('--node-id <name>', "this Envoy's name in the controller's log; Envoy's --service-node wins", 'envoy')
    .addOption(adminPortFlag())
    .option('--max-connections <count>', 'the most connections from clients (default: 100000)', wholeNumber(1, 1e9))
    .option('--max-heap-mib <size>', 'refuse requests as the heap nears this size', wholeNumber(64, 1024 * 1024))
    .addOption(new Option('-o, --output <format>', 'the format').choices(['yaml', 'json']).default('yaml'))
    .addHelpText('after', EXAMPLE)
    .action(printBootstrap);
}
