import type { Command } from 'commander';
import { printAnswer } from '../../answers/answer.ts';
import { UNNAMED_CLIENT } from '../../answers/explain/question.ts';
import type { ExplainFlags } from '../../answers/explain/run.ts';
import { addAnswerFlags, commandLineOf, PATHS_HELP } from '../flags/answer.ts';
import { addGatewayControllerFlag } from '../flags/gateway-api.ts';
import { parseReference, repeatable } from '../flags/parsers.ts';

const HELP = `
It exits with 0 whatever becomes of the request, or with 2 if it could not tell.

Examples:
  portico explain http://shop.example.com/api/cart examples/shop.yaml
  portico explain https://shop.example.com/admin -X POST -H 'Cookie: beta=always' --client-address=10.0.0.7`;

export function addExplainCommand(program: Command): void {
  const command = program
    .command('explain')
    .summary('say what becomes of one request')
    .description('Say what becomes of one request, and why, without sending it.')
    .argument('<url>', 'such as https://shop.example.com/cart')
    .argument('[paths...]', PATHS_HELP)
    .option('-X, --request <method>', "the request's method", 'GET')
    .option('-H, --header <header>', 'a header, as "Name: value"; repeat it for more', repeatable)
    .option('--client-address <ip>', 'where the request comes from', UNNAMED_CLIENT)
    .option('--client-certificate <subject>', 'the client has a trusted certificate, such as CN=till')
    .option('--gateway <namespace/name>', 'the Gateway that gets it, where several have its port', parseReference)
    .addHelpText('after', HELP);
  addGatewayControllerFlag(command);
  addAnswerFlags(command).action((url: string, paths: string[], flags: ExplainFlags) =>
    printAnswer(flags, async () => {
      const { runExplain } = await import('../../answers/explain/run.ts');
      return runExplain(url, paths, flags, commandLineOf(command));
    }),
  );
}
