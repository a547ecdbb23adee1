import type { Command } from 'commander';
import { parseQuestion, type Question, UNNAMED_CLIENT } from '../answers/explain/question.ts';
import type { Section } from '../answers/explain/sections.ts';
import { UserError } from '../support/errors.ts';
import { addTracingFlags, printJson, printLines, readRouting, repeatable, type TracingFlags } from './tracing-io.ts';

interface ExplainFlags extends TracingFlags {
  request: string;
  header?: string[];
  clientAddress: string;
  clientCertificate?: string;
}

function questionOf(url: string, flags: ExplainFlags, command: Command): Question {
  const { request: method, header: headers, clientAddress, clientCertificate } = flags;
  try {
    return parseQuestion({ url, method, headers, clientAddress, clientCertificate });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return command.error(`error: ${error.message}`);
  }
}

function layOut(sections: Section[]): string[] {
  const width = Math.max(...sections.map(({ title }) => title.length));
  return sections.flatMap(({ title, lines }) => lines.map((line, at) => `${(at ? '' : title).padEnd(width)}  ${line}`));
}

async function run(url: string, paths: string[], flags: ExplainFlags, command: Command): Promise<void> {
  const question = questionOf(url, flags, command);
  const { explain } = await import('../answers/explain/explain.ts');
  const { sectionsOf } = await import('../answers/explain/sections.ts');
  const explanation = explain(await readRouting(paths, flags), question);
  if (flags.output === 'json') printJson(explanation);
  else printLines(layOut(sectionsOf(explanation)));
}

export function addExplainCommand(program: Command): void {
  const command = program
    .command('explain')
    .description('Say what becomes of one request, and why. Nothing is sent.')
    .argument('<url>', 'such as https://shop.example.com/cart')
    .argument('[paths...]', 'files, folders, or - for standard input (default: the cluster)')
    .option('-X, --request <method>', "the request's method", 'GET')
    .option('-H, --header <header>', 'a header, as "Name: value"; repeat it for more', repeatable)
    .option('--client-address <ip>', 'where the request comes from', UNNAMED_CLIENT)
    .option('--client-certificate <subject>', 'the client has a trusted certificate, such as CN=till');
  addTracingFlags(command).action(run);
}
