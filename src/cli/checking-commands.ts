import type { Command } from 'commander';
import { type AnswerFlags, addAnswerFlags, printAnswer } from './answer.ts';
import type { CheckFlags } from './check.ts';
import type { DiffFlags } from './diff.ts';
import type { GivenFlags } from './survey/survey.ts';

const PATHS = 'files, folders, or - for standard input (default: the cluster)';
const FLAGS_HELP = `
The flags of ingress-nginx and Portico are read from their Deployments and DaemonSets. Flags given here win over
them, and --ingress-class or --controller-class picks one installation.`;

function givenFlags(command: Command): GivenFlags {
  const given = Object.entries(command.opts()).filter(([name]) => command.getOptionValueSource(name) === 'cli');
  return Object.fromEntries(given);
}

function addCheck(program: Command): void {
  const command = program
    .command('check')
    .description('say what Portico makes of each Ingress, and what is wrong with it')
    .argument('[paths...]', PATHS)
    .option('--strict', 'fail on warnings too')
    .option('--with-cluster', 'check the files as if they were applied to the cluster');
  addAnswerFlags(command)
    .addHelpText('after', `${FLAGS_HELP}\nIt exits with 0, with 1 for errors, or with 2 if it could not check.`)
    .action((paths: string[], flags: CheckFlags) =>
      printAnswer(flags, async () => (await import('./check.ts')).check(paths, flags, givenFlags(command))),
    );
}

function addList(program: Command): void {
  const command = program
    .command('list')
    .description('show which controller serves each Ingress')
    .argument('[paths...]', PATHS);
  addAnswerFlags(command)
    .addHelpText('after', FLAGS_HELP)
    .action((paths: string[], flags: AnswerFlags) =>
      printAnswer(flags, async () => (await import('./list.ts')).list(paths, flags, givenFlags(command))),
    );
}

function addDiff(program: Command): void {
  const command = program
    .command('diff')
    .description('say how the routing changes between two sets of files, or by applying one to the cluster')
    .usage('[options] [old] <new>')
    .argument('<old>', 'a file, a folder, or - for standard input (default: the cluster)')
    .argument('[new]', 'the same, after the change')
    .option('--envoy-config', "show the difference in Envoy's configuration");
  addAnswerFlags(command)
    .addHelpText('after', `${FLAGS_HELP}\nIt exits with 0 for no change, with 1 for changes, or with 2 for trouble.`)
    .action((first: string, second: string | undefined, flags: DiffFlags) =>
      printAnswer(flags, async () => (await import('./diff.ts')).diff(first, second, flags, givenFlags(command))),
    );
}

export const CHECKING_COMMANDS: ((program: Command) => void)[] = [addCheck, addList, addDiff];
