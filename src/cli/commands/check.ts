import { type Command, InvalidArgumentError, Option } from 'commander';
import { printAnswer } from '../../answers/answer.ts';
import { IGNORE_ANNOTATION, parsePatterns, type ReasonPattern } from '../../answers/check/patterns.ts';
import { SEVERITIES } from '../../answers/check/report.ts';
import type { CheckFlags } from '../../answers/check/run.ts';
import { addAnswerFlags, commandLineOf, PATHS_HELP, WORKLOADS_HELP } from '../flags/answer.ts';
import { addGatewayControllerFlag } from '../flags/gateway-api.ts';

const HELP = `
${WORKLOADS_HELP}
A reason may be narrowed to one annotation or key, as in Differs:proxy-buffering. An Ingress can list reasons
to ignore in its annotation ${IGNORE_ANNOTATION}. What closes routes cannot be ignored.
It exits with 0, with 1 for errors, or with 2 if it could not check.

Examples:
  portico check
  portico check --strict examples/shop.yaml
  portico check --ignore ForeignAnnotation --output github manifests/`;

function addPatterns(list: string, earlier: readonly ReasonPattern[] = []): ReasonPattern[] {
  const { patterns, fault } = parsePatterns(list);
  if (fault) throw new InvalidArgumentError(`${fault.message} ${fault.fix}`);
  return [...earlier, ...patterns];
}

export function addCheckCommand(program: Command): void {
  const command = program
    .command('check')
    .summary('say what is wrong with each Ingress, Gateway and route')
    .description('Say what Portico makes of each Ingress, Gateway and route, and what is wrong with it.')
    .argument('[paths...]', PATHS_HELP)
    .option('--strict', 'fail on warnings too')
    .option('--full', 'list every object, even if that takes more than two screens')
    .addOption(new Option('--severity <least>', 'show no lesser findings; they still count').choices(SEVERITIES))
    .option('--only <reasons>', 'show only these findings, by commas; the others still count', addPatterns)
    .option('--ignore <reasons>', 'neither show nor count these findings, by commas', addPatterns)
    .option('--with-cluster', 'check the files as if they were applied to the cluster')
    .addHelpText('after', HELP);
  addGatewayControllerFlag(command);
  addAnswerFlags(command, ['sarif', 'github']).action((paths: string[], flags: CheckFlags) =>
    printAnswer(flags, async () => {
      const { runCheck } = await import('../../answers/check/run.ts');
      return runCheck(paths, flags, commandLineOf(command));
    }),
  );
}
