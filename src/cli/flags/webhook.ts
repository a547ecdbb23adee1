import { type Command, InvalidArgumentError } from 'commander';
import type { Address } from '../../support/listen.ts';
import { parsePort } from './parsers.ts';

function parseAddress(text: string): Address {
  const [, bracketed, plain, port] = /^(?:\[([\da-f:.]+)\]|([\w.-]*)):(\d+)$/i.exec(text) ?? [];
  if (port) return { host: bracketed || plain || undefined, port: parsePort(port) };
  throw new InvalidArgumentError('Write it as HOST:PORT, or as :PORT for every address.');
}

export function addWebhookFlags(command: Command): Command {
  return command
    .optionsGroup('The admission webhook:')
    .option('--validating-webhook <address>', 'serve it here, such as :8443', parseAddress)
    .option('--validating-webhook-certificate <file>', 'its certificate, which is read again when it changes')
    .option('--validating-webhook-key <file>', "that certificate's key")
    .optionsGroup('Options:');
}
