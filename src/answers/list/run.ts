import type { Answer, AnswerFlags } from '../answer.ts';
import { onCluster, readSoundFiles, refuseClusterFlags } from '../survey/inputs.ts';
import type { Inventory } from '../survey/inventory.ts';
import { onTheirOwn } from '../survey/read-files.ts';
import { takeSurvey } from '../survey/take-survey.ts';
import type { CommandLine } from '../survey/workload-flags.ts';
import { withGatewayApi } from './gateway-api.ts';
import { listIngresses } from './list.ts';
import { listText } from './text.ts';

export async function runList(paths: readonly string[], flags: AnswerFlags, commandLine: CommandLine): Promise<Answer> {
  const answer = async (inventory: Inventory): Promise<Answer> => {
    // Here the flag only picks the rows: it must not make a controller watch what it does not.
    const { watchNamespace, ...given } = commandLine.given;
    const survey = takeSurvey(inventory, { ...commandLine, given });
    const listing = await withGatewayApi(listIngresses(survey, watchNamespace), survey, watchNamespace);
    return { json: listing, text: () => listText(listing), exitCode: 0 };
  };
  if (paths.length === 0) return onCluster(flags, { backends: false }, answer);
  refuseClusterFlags(flags, 'Leave out either the paths or the cluster.');
  return answer(onTheirOwn(await readSoundFiles(paths)));
}
