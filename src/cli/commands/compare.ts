import { type Command, InvalidArgumentError } from 'commander';
import { printAnswer } from '../../answers/answer.ts';
import { type ProxyAddress, parseAddress } from '../../answers/compare/address.ts';
import type { CompareFlags } from '../../answers/compare/run.ts';
import { messageOf } from '../../support/errors.ts';
import { addAnswerFlags, commandLineOf, PATHS_HELP } from '../flags/answer.ts';
import { repeatable, wholeNumber } from '../flags/parsers.ts';

const HELP = `
An address is HOST for ports 80 and 443, or HOST:HTTP_PORT,HTTPS_PORT. For one scheme alone, write http://HOST:PORT
or https://HOST:PORT.
It exits with 0 if the answers are the same, with 1 if some differ, or with 2 if it could not compare.

Example:
  portico compare --old 203.0.113.10 --new 127.0.0.1:8080,8443 --dry-run`;

function address(text: string): ProxyAddress {
  try {
    return parseAddress(text);
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

export function addCompareCommand(program: Command): void {
  const command = program
    .command('compare')
    .summary("compare two proxies' answers")
    .description('Send a GET and a HEAD for every rule to two proxies, and report how their answers differ.')
    .argument('[paths...]', PATHS_HELP)
    .requiredOption('--old <address>', 'the proxy that serves now', address)
    .requiredOption('--new <address>', 'the proxy that is to replace it', address)
    .option('--host <name>', "compare only this host's rules; repeat it for more", repeatable)
    .option('--ignore-header <name>', 'leave out a response header; repeat it for more', repeatable)
    .option('--rate <number>', 'the most requests a second to each proxy', wholeNumber(1, 1000), 10)
    .option('--timeout <seconds>', 'how long to wait for each answer', wholeNumber(1, 600), 10)
    .option('--dry-run', 'list the requests, and send none')
    .addHelpText('after', HELP);
  addAnswerFlags(command).action((paths: string[], flags: CompareFlags) =>
    printAnswer(flags, async () => {
      const { runCompare } = await import('../../answers/compare/run.ts');
      return runCompare(paths, flags, commandLineOf(command));
    }),
  );
}
