import type { CheckFlags } from '../../cli/commands/check.ts';
import type { Answer } from '../../cli/flags/answer.ts';
import { UserError } from '../../support/errors.ts';
import { showProgress } from '../progress.ts';
import { onCluster, refuseClusterFlags } from '../survey/inputs.ts';
import { onTheirOwn, readFiles } from '../survey/read-files.ts';
import { applied, type Reading } from '../survey/reading.ts';
import { type GivenFlags, takeSurvey, translate } from '../survey/take-survey.ts';
import { toJson } from '../terminal.ts';
import { Check } from './check.ts';
import { checkCommands } from './github.ts';
import type { CheckReport, ObjectReport } from './report.ts';
import { checkSarif } from './sarif.ts';
import { checkText } from './text.ts';

async function examine(
  reading: Reading,
  flags: CheckFlags,
  given: GivenFlags,
  isWanted?: (object: ObjectReport) => boolean,
): Promise<CheckReport> {
  const survey = takeSurvey(reading, given);
  const check = new Check(survey);
  for (const controller of survey.chosen) check.examine(await translate(reading, controller));
  showProgress('Writing the report');
  return check.report(flags, isWanted);
}

async function reportOn(paths: readonly string[], flags: CheckFlags, given: GivenFlags): Promise<CheckReport> {
  if (paths.length === 0) return onCluster(flags, { backends: true }, (cluster) => examine(cluster, flags, given));
  if (!flags.withCluster) refuseClusterFlags(flags, 'Add --with-cluster to check the files against it.');
  const files = await readFiles(paths);
  // As when the command before the pipe has failed.
  if (files.isEmpty)
    throw new UserError(`There is nothing to check in ${paths.join(', ')}: no YAML or JSON was found.`);
  if (!flags.withCluster) return examine(onTheirOwn(files), flags, given);
  const isInFiles = ({ file }: ObjectReport): boolean => file !== undefined;
  return onCluster(flags, { backends: true }, (cluster) => examine(applied(cluster, files), flags, given, isInFiles));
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

export async function runCheck(paths: readonly string[], flags: CheckFlags, given: GivenFlags): Promise<Answer> {
  const report = await reportOn(paths, flags, given);
  const { errors, warnings } = report.totals;
  const hasFailed = errors > 0 || (flags.strict && warnings > 0);
  return { json: report, text: () => formatted(report, flags), exitCode: hasFailed ? 1 : 0 };
}
