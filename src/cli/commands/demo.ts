import { Command } from 'commander';
import type { DemoFlags, UpFlags } from '../../launch/flags.ts';
import { UP_PORTS } from '../../launch/flags.ts';
import { logLevelFlag } from '../flags/log-level.ts';
import { parsePort } from '../flags/parsers.ts';
import { addUpFlags, ENVOY_FLAG } from './up.ts';

const EXAMPLE = `
Example:
  portico demo --http-port=9080`;

export function addDemoCommand(program: Command): void {
  program
    .command('demo')
    .summary('serve an example, with backends of its own')
    .description('Serve two paths, a 20% canary and TLS from a temporary file that you can edit. It needs no cluster.')
    .option(...ENVOY_FLAG)
    .option('--http-port <port>', `Envoy's port for HTTP (default: ${UP_PORTS.http}, or a free one)`, parsePort)
    .option('--https-port <port>', `Envoy's port for HTTPS (default: ${UP_PORTS.https}, or a free one)`, parsePort)
    .addOption(logLevelFlag())
    .addHelpText('after', EXAMPLE)
    .action(async (flags: DemoFlags) => {
      const { runDemo } = await import('../../launch/demo.ts');
      await runDemo(flags, addUpFlags(new Command()).opts<UpFlags>());
    });
}
