import { isIP } from 'node:net';
import { type Command, InvalidArgumentError } from 'commander';
import { parseReference, secondsIn, switchFlag } from './parsers.ts';

const DNS_NAME = /^(?=.{1,253}$)[a-z\d]([a-z\d-]*[a-z\d])?(\.[a-z\d]([a-z\d-]*[a-z\d])?)*$/;
const TTL_SECONDS = { least: 3, most: 3600 };

function isAddress(text: string): boolean {
  if (isIP(text)) return !text.includes('%');
  return DNS_NAME.test(text.toLowerCase().replace(/\.$/, '')) && !/^[\d.]+$/.test(text);
}

function parseAddresses(text: string): string[] {
  const addresses = text.split(',').flatMap((address) => address.trim() || []);
  const bad = addresses.find((address) => !isAddress(address));
  if (bad === undefined) return addresses;
  throw new InvalidArgumentError(`"${bad}" is neither an IP address nor a DNS name. Leave out any scheme or port.`);
}

function parseLeaseName(text: string): string {
  if (text === '' || DNS_NAME.test(text)) return text;
  throw new InvalidArgumentError('Write the name of a Lease: lower-case letters, digits, dots and hyphens.');
}

function parseTtl(text: string): number {
  const total = secondsIn(text);
  if (total >= TTL_SECONDS.least && total <= TTL_SECONDS.most) return total;
  throw new InvalidArgumentError('Write a time from 3s to 1h, such as 30s.');
}

/** `withoutId` says what happens when `--election-id` is left out. */
export function addWriteBackFlags(command: Command, withoutId: string): Command {
  return command
    .optionsGroup('Status and events:')
    .option('--publish-status-address <addresses>', 'the IPs or names that Ingresses show, by commas', parseAddresses)
    .option('--publish-service <namespace/name>', 'else, the Service whose addresses they show', parseReference)
    .addOption(switchFlag('--update-status', 'write the status of Ingresses', true))
    .option('--election-id <name>', `the Lease of the replica that writes (default: ${withoutId})`, parseLeaseName)
    .option('--election-ttl <duration>', 'how long others wait for a silent leader (default: 15s)', parseTtl)
    .addOption(switchFlag('--disable-leader-election', 'write without holding a Lease'))
    .option(
      '--take-over-lease <namespace/name>',
      "hold ingress-nginx's Lease, to stop its status writes",
      parseReference,
    )
    .optionsGroup('Options:');
}
