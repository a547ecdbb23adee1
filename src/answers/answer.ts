// What the commands that answer a question have in common.

import type { ConnectOptions } from '../kubernetes/connect.ts';
import { messageOf, UserError } from '../support/errors.ts';
import type { TranslationFlags } from '../translation/flags.ts';
import { clearProgress } from './progress.ts';
import { printableLines, toJson } from './terminal.ts';

export interface AnswerFlags extends ConnectOptions, TranslationFlags {
  /** `text`, `json`, or a format of the command's own. */
  output: string;
}

export interface Answer {
  json: unknown;
  /** The output in any format but `json`. */
  text(): string;
  /** For standard error, where `text` is meant for a file. */
  report?(): string;
  /** 0 for all is well, 1 for errors or differences, 2 for an answer that is incomplete. */
  exitCode: number;
}

const NO_ANSWER = 2;

/** Exit code 1 is an answer, so whatever keeps the command from answering gives 2, even a bug. */
export async function printAnswer({ output }: AnswerFlags, find: () => Promise<Answer>): Promise<void> {
  try {
    const { json, text, report, exitCode } = await find();
    const printed = output === 'json' ? toJson(json) : text();
    clearProgress();
    if (printed !== '') process.stdout.write(`${printed}\n`);
    if (report && output !== 'json') console.error(report());
    process.exitCode = exitCode;
  } catch (error) {
    clearProgress();
    const isBug = error instanceof Error && !(error instanceof UserError);
    console.error(printableLines(isBug ? String(error.stack) : messageOf(error)));
    process.exitCode = NO_ANSWER;
  }
}
