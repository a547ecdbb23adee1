import type { Command } from 'commander';
import { printAnswer } from '../../answers/answer.ts';
import type { DiffFlags } from '../../answers/diff/run.ts';
import { addAnswerFlags, commandLineOf, WORKLOADS_HELP } from '../flags/answer.ts';
import { addGatewayControllerFlag } from '../flags/gateway-api.ts';

const HELP = `
${WORKLOADS_HELP}
It exits with 0 for no change, with 1 for changes, or with 2 for trouble.

Examples:
  portico diff old/ new/
  portico diff examples/shop.yaml`;

export function addDiffCommand(program: Command): void {
  const command = program
    .command('diff')
    .summary('say how the routing changes')
    .description('Say how the routing changes between two sets of files, or by applying one to the cluster.')
    .usage('[options] [old] <new>')
    .argument('<old>', 'a file, a folder, or - for standard input (default: the cluster)')
    .argument('[new]', 'the same, after the change')
    .option('--envoy-config', "show the difference in Envoy's configuration")
    .addHelpText('after', HELP);
  addGatewayControllerFlag(command);
  addAnswerFlags(command).action((first: string, second: string | undefined, flags: DiffFlags) =>
    printAnswer(flags, async () => {
      const { runDiff } = await import('../../answers/diff/run.ts');
      return runDiff(first, second, flags, commandLineOf(command));
    }),
  );
}
