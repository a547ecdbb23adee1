import { writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type Command, Option } from 'commander';
import type { AdsTls } from '../../envoy/bootstrap/ads-tls.ts';
import type { AdsAddress } from '../../envoy/bootstrap/bootstrap.ts';
import { messageOf, UserError } from '../../support/errors.ts';
import { adsAddressFlag } from '../flags/ads-address.ts';
import { parsePort, switchFlag, wholeNumber } from '../flags/parsers.ts';
import { adminPortFlag } from '../flags/private-ports.ts';

interface BootstrapFlags {
  adsAddress: AdsAddress;
  nodeId: string;
  adminPort: number;
  httpPort?: number;
  httpsPort?: number;
  sidecarPort?: number;
  healthzPort?: number;
  detectIpFamilies: boolean;
  spool: boolean;
  maxConnections?: number;
  maxHeapMib?: number;
  memoryLimitMib?: number;
  tlsDir?: string;
  output: 'yaml' | 'json';
  outputFile?: string;
}

const MIB = 1024 * 1024;

const EXAMPLE = `
Example:
  portico bootstrap --ads-address=127.0.0.1:18000 > envoy.yaml
  envoy --config-path envoy.yaml --drain-time-s 20`;

/** Envoy's code and stacks, which count against a container's limit and are not in its heap. */
const OUTSIDE_HEAP_MIB = 48;
/** Of the rest. What remains is for Lua, the kernel's buffers, and requests under way when refusing begins. */
const HEAP_SHARE = 0.85;
/** Under a very small limit, a smaller heap would refuse every request of an idle Envoy. */
const LEAST_HEAP_SHARE = 0.5;

function tlsOf({ tlsDir, outputFile, adsAddress }: BootstrapFlags): AdsTls | undefined {
  if (tlsDir === undefined) return undefined;
  if (outputFile === undefined)
    throw new UserError('--tls-dir writes two more files beside the bootstrap. Give --output-file.');
  if (!('host' in adsAddress)) throw new UserError('--tls-dir needs a name to check. Give --ads-address as HOST:PORT.');
  return { folder: resolve(tlsDir), serverName: adsAddress.host, secretsFolder: dirname(resolve(outputFile)) };
}

function heapMibWithin(limitMib: number): number {
  return Math.floor(Math.max((limitMib - OUTSIDE_HEAP_MIB) * HEAP_SHARE, limitMib * LEAST_HEAP_SHARE));
}

function heapBytesOf({ maxHeapMib, memoryLimitMib }: BootstrapFlags): number | undefined {
  const mib = maxHeapMib ?? (memoryLimitMib && heapMibWithin(memoryLimitMib));
  // The downward API gives 0 where it knows of no limit.
  return mib ? mib * MIB : undefined;
}

function write(file: string, text: string): void {
  try {
    writeFileSync(file, text);
  } catch (error) {
    throw new UserError(
      `Cannot write ${file}: ${messageOf(error)}. Give --output-file in a folder that can be written.`,
    );
  }
}

const asJson = (content: object): string => `${JSON.stringify(content, null, 2)}\n`;

async function printBootstrap(flags: BootstrapFlags): Promise<void> {
  const { DEFAULT_MAX_CONNECTIONS, renderBootstrap } = await import('../../envoy/bootstrap/bootstrap.ts');
  const { adsSecretFiles } = await import('../../envoy/bootstrap/ads-tls.ts');
  const { detectIpFamilies } = await import('../../launch/ip-families.ts');
  const tls = tlsOf(flags);
  const { httpPort, httpsPort, sidecarPort, healthzPort } = flags;
  if (flags.spool && sidecarPort === undefined) throw new UserError('--spool needs a sidecar. Give --sidecar-port.');
  const families = flags.detectIpFamilies && (await detectIpFamilies());
  const bootstrap = renderBootstrap({
    ads: flags.adsAddress,
    tls,
    nodeId: flags.nodeId,
    adminPort: flags.adminPort,
    pod: { httpPort, httpsPort, sidecarPort, healthzPort, ...families },
    maxConnections: flags.maxConnections ?? DEFAULT_MAX_CONNECTIONS,
    maxHeapBytes: heapBytesOf(flags),
    spools: flags.spool,
  });
  const text =
    flags.output === 'json'
      ? asJson(bootstrap)
      : (await import('yaml')).stringify(bootstrap, { aliasDuplicateObjects: false });
  for (const [file, content] of tls ? adsSecretFiles(tls) : []) write(file, asJson(content));
  if (flags.outputFile === undefined) process.stdout.write(text);
  else write(flags.outputFile, text);
}

export function addBootstrapCommand(program: Command): void {
  program
    .command('bootstrap')
    .summary('print the file that an Envoy starts from')
    .description('Print the bootstrap for an Envoy that takes its configuration from `portico serve`.')
    .addOption(adsAddressFlag('where the controller is: HOST:PORT or unix:/PATH'))
    .option('--node-id <name>', "this Envoy's name in the controller's log; Envoy's --service-node wins", 'envoy')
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
    .option('--max-connections <count>', 'the most connections from clients (default: 100000)', wholeNumber(1, 1e9))
    .option('--max-heap-mib <size>', 'refuse requests as the heap nears this size', wholeNumber(64, 1024 * 1024))
    .option('--memory-limit-mib <size>', "else, the container's limit to work that size out from", wholeNumber(0, 1e9))
    .option('--tls-dir <folder>', 'use mutual TLS, with ca.crt, tls.crt and tls.key from this folder')
    .option('--output-file <file>', 'write it here instead of printing it')
    .addOption(new Option('-o, --output <format>', 'the format').choices(['yaml', 'json']).default('yaml'))
    .addHelpText('after', EXAMPLE)
    .action(printBootstrap);
}
