import { isIP } from 'node:net';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseReference, secondsIn } from './parsers.ts';

const HOUR = 3600;
const LIFETIME = { least: 60, usual: 2160 * HOUR, most: 87_600 * HOUR };

function parseNames(text: string): string[] {
  const names = text.split(',').map((name) => name.trim());
  if (names.every((name) => isIP(name) || /^[a-z\d][a-z\d.-]{0,252}$/.test(name))) return names;
  throw new InvalidArgumentError('Write DNS names in lower case or IP addresses, with commas between them.');
}

function parseLifetime(text: string): number {
  const seconds = secondsIn(text);
  if (seconds >= LIFETIME.least && seconds <= LIFETIME.most) return seconds;
  throw new InvalidArgumentError('Write a time from 1m to 87600h, such as 720h.');
}

export function addCertificateFlags(command: Command): Command {
  const lifetime = new Option('--tls-lifetime <duration>', 'how long the certificates last');
  return command
    .optionsGroup('Mutual TLS with Envoy, by certificates that the controller issues:')
    .option('--tls-secret <namespace/name>', 'turn it on, and keep them in this Secret', parseReference)
    .option('--tls-names <names>', 'the names by which Envoy and the API server call the controller', parseNames)
    .option('--envoy-tls-secret <namespace/name>', "the Secret to put Envoy's part in", parseReference)
    .option('--validating-webhook-configuration <name>', 'the one whose caBundle to keep up to date')
    .addOption(lifetime.argParser(parseLifetime).default(LIFETIME.usual, `${LIFETIME.usual / HOUR}h`))
    .optionsGroup('Options:');
}
