import { type Command, Option } from 'commander';
import { clearProgress } from '../../answers/progress.ts';
import type { GivenFlags } from '../../answers/survey/take-survey.ts';
import { printableLines, toJson } from '../../answers/terminal.ts';
import { messageOf, UserError } from '../../support/errors.ts';
import { addClusterFlags, type ClusterFlags } from './cluster.ts';
import { addTranslationFlags, type TranslationFlags } from './translation.ts';

// What the commands that answer a question have in common.

export interface AnswerFlags extends ClusterFlags, TranslationFlags {
  /** `text`, `json`, or a format of the command's own. */
  output: string;
}

export interface Answer {
  json: unknown;
  /** For every other format. */
  text(): string;
  /** 0 for all is well, 1 for errors or differences, 2 for an answer that is incomplete. */
  exitCode: number;
}

const NO_ANSWER = 2;

export const PATHS_HELP = 'files, folders, or - for standard input (default: the cluster)';
export const WORKLOADS_HELP = `\
The flags of ingress-nginx and Portico are read from their Deployments and DaemonSets. Flags given here win over
them, and --ingress-class or --controller-class picks one installation.`;

export function givenFlags(command: Command): GivenFlags {
  const given = Object.entries(command.opts()).filter(([name]) => command.getOptionValueSource(name) === 'cli');
  return Object.fromEntries(given);
}

export function addAnswerFlags(command: Command, ownFormats: readonly string[] = []): Command {
  const output = new Option('-o, --output <format>', 'for a person or a program').choices([
    'text',
    'json',
    ...ownFormats,
  ]);
  return addClusterFlags(addTranslationFlags(command.addOption(output.default('text'))));
}

/** Exit code 1 is an answer, so whatever keeps the command from answering gives 2, even a bug. */
export async function printAnswer({ output }: AnswerFlags, find: () => Promise<Answer>): Promise<void> {
  try {
    const { json, text, exitCode } = await find();
    const printed = output === 'json' ? toJson(json) : text();
    clearProgress();
    if (printed !== '') process.stdout.write(`${printed}\n`);
    process.exitCode = exitCode;
  } catch (error) {
    clearProgress();
    const isBug = error instanceof Error && !(error instanceof UserError);
    console.error(printableLines(isBug ? String(error.stack) : messageOf(error)));
    process.exitCode = NO_ANSWER;
  }
}
