import { type Command, InvalidArgumentError } from 'commander';
import { type ProxyAddress, parseAddress } from '../answers/compare/address.ts';
import { UNNAMED_CLIENT } from '../answers/explain/question.ts';
import { messageOf } from '../support/errors.ts';
import { addAnswerFlags, printAnswer } from './answer.ts';
import type { CompareFlags } from './compare.ts';
import type { ExplainFlags } from './explain.ts';
import { wholeNumber } from './flags/parsers.ts';
import type { GivenFlags } from './survey/survey.ts';

const PATHS = 'files, folders, or - for standard input (default: the cluster)';
const COMPARE_HELP = `
An address is HOST for ports 80 and 443, or HOST:HTTP_PORT,HTTPS_PORT. For one scheme alone, write http://HOST:PORT
or https://HOST:PORT.
It exits with 0 if the answers are the same, with 1 if some differ, or with 2 if it could not compare.`;

function givenTo(command: Command): GivenFlags {
  const isGiven = ([name]: [string, unknown]): boolean => command.getOptionValueSource(name) === 'cli';
  return Object.fromEntries(Object.entries(command.opts()).filter(isGiven));
}

function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function address(text: string): ProxyAddress {
  try {
    return parseAddress(text);
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

function addExplain(program: Command): void {
  const command = program
    .command('explain')
    .description('say what becomes of one request, and why, without sending it')
    .argument('<url>', 'such as https://shop.example.com/cart')
    .argument('[paths...]', PATHS)
    .option('-X, --request <method>', "the request's method", 'GET')
    .option('-H, --header <header>', 'a header, as "Name: value"; repeat it for more', repeatable)
    .option('--client-address <ip>', 'where the request comes from', UNNAMED_CLIENT)
    .option('--client-certificate <subject>', 'the client has a trusted certificate, such as CN=till');
  addAnswerFlags(command)
    .addHelpText('after', '\nIt exits with 0 whatever becomes of the request, or with 2 if it could not tell.')
    .action((url: string, paths: string[], flags: ExplainFlags) =>
      printAnswer(flags, async () => (await import('./explain.ts')).explainUrl(url, paths, flags, givenTo(command))),
    );
}

function addCompare(program: Command): void {
  const command = program
    .command('compare')
    .description('send a GET and a HEAD for every rule to two proxies, and report how their answers differ')
    .argument('[paths...]', PATHS)
    .requiredOption('--old <address>', 'the proxy that serves now', address)
    .requiredOption('--new <address>', 'the proxy that is to replace it', address)
    .option('--host <name>', "compare only this host's rules; repeat it for more", repeatable)
    .option('--ignore-header <name>', 'leave out a response header; repeat it for more', repeatable)
    .option('--rate <number>', 'the most requests a second to each proxy', wholeNumber(1, 1000), 10)
    .option('--timeout <seconds>', 'how long to wait for each answer', wholeNumber(1, 600), 10)
    .option('--dry-run', 'list the requests, and send none');
  addAnswerFlags(command)
    .addHelpText('after', COMPARE_HELP)
    .action((paths: string[], flags: CompareFlags) =>
      printAnswer(flags, async () => (await import('./compare.ts')).compareProxies(paths, flags, givenTo(command))),
    );
}

export const TRACING_COMMANDS: ((program: Command) => void)[] = [addExplain, addCompare];
