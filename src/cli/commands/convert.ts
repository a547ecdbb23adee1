import { type Command, InvalidArgumentError } from 'commander';
import { printAnswer } from '../../answers/answer.ts';
import type { ConvertFlags } from '../../answers/convert/run.ts';
import { isNamespacedKey } from '../../objects/keys.ts';
import { addAnswerFlags, commandLineOf, PATHS_HELP, WORKLOADS_HELP } from '../flags/answer.ts';
import { addGatewayControllerFlag } from '../flags/gateway-api.ts';

const HELP = `
The objects go to standard output, and each host's verdict to standard error: identical, different or not convertible.
${WORKLOADS_HELP}
It exits with 0 if every host is identical, with 1 if not, or with 2 for trouble.

Examples:
  portico convert examples/shop.yaml
  portico convert --host shop.example.com --gateway portico/shared > shop.yaml`;

function gatewayName(text: string): string {
  if (isNamespacedKey(text.includes('/') ? text : `default/${text}`)) return text;
  throw new InvalidArgumentError('Write it as NAMESPACE/NAME.');
}

const moreHosts = (text: string, earlier: string[] = []): string[] => [...earlier, ...text.split(',')];

export function addConvertCommand(program: Command): void {
  const command = program
    .command('convert')
    .summary('turn Ingresses into Gateway API, and prove it')
    .description(
      'Print the Gateway, routes, grants and policies for the Ingresses, and say whether each host stays the same.',
    )
    .argument('[path...]', PATHS_HELP)
    .option('--host <name>', 'convert only this host, or * for rules without one; may be repeated', moreHosts)
    .option('-n, --namespace <name>', "convert only the hosts of this namespace's Ingresses")
    .option('--gateway <namespace/name>', 'the Gateway to attach to (default: the shared one)', gatewayName)
    .option('--standard-only', 'write no RoutePolicy, and list what is lost')
    .addHelpText('after', HELP);
  addGatewayControllerFlag(command);
  addAnswerFlags(command).action((paths: string[], flags: ConvertFlags) =>
    printAnswer(flags, async () => {
      const { runConvert } = await import('../../answers/convert/run.ts');
      return runConvert(paths, flags, commandLineOf(command));
    }),
  );
}
