import { Checker } from '../../src/answers/check/check.ts';
import type { CheckReport } from '../../src/answers/check/report.ts';
import { onTheirOwn, readFiles } from '../../src/answers/survey/read-files.ts';
import { takeSurvey, translate } from '../../src/answers/survey/take-survey.ts';
import type { CommandLine, GivenFlags } from '../../src/answers/survey/workload-flags.ts';
import { parseInstallationFlags } from '../../src/cli/flags/installation.ts';
import { fileOf } from './answers.ts';

/** What `portico check` reports on a file of these objects, without starting a process. */
export async function check(objects: object[], given: GivenFlags = {}, now?: Date): Promise<CheckReport> {
  const inventory = onTheirOwn(await readFiles([fileOf(objects)]));
  const survey = takeSurvey(inventory, { given, parse: parseInstallationFlags });
  const examination = new Checker(survey, now);
  for (const controller of survey.chosen) examination.examine(await translate(inventory, controller));
  return examination.report();
}

export const NO_FLAGS: CommandLine = { given: {}, parse: parseInstallationFlags };
