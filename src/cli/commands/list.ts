import type { Command } from 'commander';
import type { AnswerFlags } from '../../answers/answer.ts';
import { printAnswer } from '../../answers/answer.ts';
import { addAnswerFlags, commandLineOf, PATHS_HELP, WORKLOADS_HELP } from '../flags/answer.ts';
import { addGatewayControllerFlag } from '../flags/gateway-api.ts';

const HELP = `
${WORKLOADS_HELP}

Examples:
  portico list --watch-namespace=retail
  portico list examples/`;

export function addListCommand(program: Command): void {
  const command = program
    .command('list')
    .summary('show who serves each Ingress, Gateway and route')
    .description('Show which controller serves each Ingress, Gateway and route, and mark those that are not served.')
    .argument('[paths...]', PATHS_HELP)
    .addHelpText('after', HELP);
  addGatewayControllerFlag(command);
  addAnswerFlags(command).action((paths: string[], flags: AnswerFlags) =>
    printAnswer(flags, async () => {
      const { runList } = await import('../../answers/list/run.ts');
      return runList(paths, flags, commandLineOf(command));
    }),
  );
}
