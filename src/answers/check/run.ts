import { UserError } from '../../support/errors.ts';
import type { Answer, AnswerFlags } from '../answer.ts';
import { isOfGatewayApi, usesGatewayApi } from '../gateways/objects.ts';
import { showProgress } from '../progress.ts';
import { onCluster, refuseClusterFlags } from '../survey/inputs.ts';
import type { Inventory } from '../survey/inventory.ts';
import { afterApply } from '../survey/inventory.ts';
import { onTheirOwn, readFiles } from '../survey/read-files.ts';
import { takeSurvey, translate } from '../survey/take-survey.ts';
import type { CommandLine } from '../survey/workload-flags.ts';
import { toJson } from '../terminal.ts';
import { Checker } from './check.ts';
import { predictGateways } from './gateways.ts';
import { checkCommands } from './github.ts';
import type { CheckReport, ObjectReport } from './report.ts';
import { checkSarif } from './sarif.ts';
import type { Selection } from './selection.ts';
import { checkText } from './text.ts';

export interface CheckFlags extends AnswerFlags, Selection {
  full?: true;
  strict?: true;
  withCluster?: true;
}

async function examine(
  inventory: Inventory,
  flags: CheckFlags,
  commandLine: CommandLine,
  isWanted?: (object: ObjectReport) => boolean,
): Promise<CheckReport> {
  const survey = takeSurvey(inventory, commandLine);
  const check = new Checker(survey);
  for (const controller of survey.chosen) check.examine(await translate(inventory, controller));
  for (const controller of usesGatewayApi(inventory.objects) ? survey.gatewayControllers : []) {
    check.examineGateways(await predictGateways(inventory, controller));
  }
  showProgress('Writing the report');
  return check.report(flags, isWanted);
}

async function reportOn(paths: readonly string[], flags: CheckFlags, commandLine: CommandLine): Promise<CheckReport> {
  if (paths.length === 0) {
    // Gateways are read from all namespaces, for the sake of the routes in this one.
    const isInScope = ({ kind, name }: ObjectReport): boolean =>
      !flags.watchNamespace || !isOfGatewayApi({ kind, key: name }) || name.startsWith(`${flags.watchNamespace}/`);
    return onCluster(flags, { backends: true }, (cluster) => examine(cluster, flags, commandLine, isInScope));
  }
  if (!flags.withCluster) refuseClusterFlags(flags, 'Add --with-cluster to check the files against it.');
  const files = await readFiles(paths);
  // Empty input is an error, since it often means that the command before the pipe has failed.
  if (files.isEmpty)
    throw new UserError(`There is nothing to check in ${paths.join(', ')}: no YAML or JSON was found.`);
  if (!flags.withCluster) return examine(onTheirOwn(files), flags, commandLine);
  const isInFiles = ({ file }: ObjectReport): boolean => file !== undefined;
  return onCluster(flags, { backends: true, files }, (cluster) =>
    examine(afterApply(cluster, files), flags, commandLine, isInFiles),
  );
}

function formatted(report: CheckReport, { output, full, severity = 'notice', only }: CheckFlags): string {
  if (output === 'sarif') return toJson(checkSarif(report));
  if (output === 'github') return checkCommands(report);
  const isPicked = only !== undefined;
  return checkText(report, {
    full: full || isPicked,
    isFiltered: isPicked || severity !== 'notice',
    listsAbsent: isPicked,
  });
}

export async function runCheck(paths: readonly string[], flags: CheckFlags, commandLine: CommandLine): Promise<Answer> {
  const report = await reportOn(paths, flags, commandLine);
  const { errors, warnings } = report.totals;
  const hasFailed = errors > 0 || (flags.strict && warnings > 0);
  return { json: report, text: () => formatted(report, flags), exitCode: hasFailed ? 1 : 0 };
}
