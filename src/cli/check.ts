import type { Command } from 'commander';
import { type AnswerFlags, addAnswerFlags, givenFlags, PATHS_HELP, printAnswer, WORKLOADS_HELP } from './answer.ts';

export interface CheckFlags extends AnswerFlags {
  strict?: true;
  withCluster?: true;
}

const HELP = `
${WORKLOADS_HELP}
It exits with 0, with 1 for errors, or with 2 if it could not check.

Examples:
  portico check
  portico check --strict examples/shop.yaml`;

export function addCheckCommand(program: Command): void {
  const command = program
    .command('check')
    .summary('say what is wrong with each Ingress')
    .description('Say what Portico makes of each Ingress, and what is wrong with it.')
    .argument('[paths...]', PATHS_HELP)
    .option('--strict', 'fail on warnings too')
    .option('--with-cluster', 'check the files as if they were applied to the cluster')
    .addHelpText('after', HELP);
  addAnswerFlags(command).action((paths: string[], flags: CheckFlags) =>
    printAnswer(flags, async () => {
      const { runCheck } = await import('./answering/run-check.ts');
      return runCheck(paths, flags, givenFlags(command));
    }),
  );
}
