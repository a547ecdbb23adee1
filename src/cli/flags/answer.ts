import { type Command, Option } from 'commander';
import type { CommandLine } from '../../answers/survey/workload-flags.ts';
import { addClusterFlags } from './cluster.ts';
import { parseInstallationFlags } from './installation.ts';
import { addTranslationFlags } from './translation.ts';

// What the commands that answer a question have in common.

export const PATHS_HELP = 'files, folders, or - for standard input (default: the cluster)';
export const WORKLOADS_HELP = `\
The flags of ingress-nginx and Portico are read from their Deployments and DaemonSets. Flags given here win over
them, and --ingress-class or --controller-class picks one installation.`;

export function commandLineOf(command: Command): CommandLine {
  const given = Object.entries(command.opts()).filter(([name]) => command.getOptionValueSource(name) === 'cli');
  return { given: Object.fromEntries(given), parse: parseInstallationFlags };
}

export function addAnswerFlags(command: Command, ownFormats: readonly string[] = []): Command {
  const output = new Option('-o, --output <format>', 'for a person or a program').choices([
    'text',
    'json',
    ...ownFormats,
  ]);
  return addClusterFlags(addTranslationFlags(command.addOption(output.default('text'))));
}
