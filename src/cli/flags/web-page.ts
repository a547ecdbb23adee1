import { isIP } from 'node:net';
import { type Command, InvalidArgumentError } from 'commander';
import { DEFAULT_PORTS } from '../../support/ports.ts';
import { parsePort, switchFlag } from './parsers.ts';

function parseHost(text: string): string {
  if (isIP(text)) return text;
  throw new InvalidArgumentError('Write an IP address, such as 0.0.0.0 for all of them.');
}

export function addWebPageFlags(command: Command): Command {
  return command
    .optionsGroup('The read-only web page:')
    .addOption(switchFlag('--web', 'serve it', true))
    .option('--web-host <ip>', 'its address; it asks for no login', parseHost, '127.0.0.1')
    .option('--web-port <port>', `its port (default: ${DEFAULT_PORTS.web})`, parsePort)
    .optionsGroup('Options:');
}
