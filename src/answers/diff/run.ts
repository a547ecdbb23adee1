import { ownerKey } from '../../model/owner.ts';
import { equal } from '../../support/equal.ts';
import { UserError } from '../../support/errors.ts';
import type { Snapshot } from '../../translation/snapshot.ts';
import type { Draft, Resources } from '../../xds/resource.ts';
import type { Answer, AnswerFlags } from '../answer.ts';
import { certificateSourcesIn } from '../gateways/objects.ts';
import { showProgress } from '../progress.ts';
import { serves } from '../survey/claims.ts';
import { onCluster, readSoundFiles, refuseClusterFlags } from '../survey/inputs.ts';
import type { Inventory } from '../survey/inventory.ts';
import { afterApply } from '../survey/inventory.ts';
import { onTheirOwn } from '../survey/read-files.ts';
import type { Survey } from '../survey/survey.ts';
import { takeSurvey } from '../survey/take-survey.ts';
import type { CommandLine } from '../survey/workload-flags.ts';
import { someOf } from '../terminal.ts';
import type { ClassDifference, Difference } from './change.ts';
import { assumeMissingBackends, blindSpots, differenceOf, type Sides } from './diff.ts';
import { addResources, patchesBetween } from './envoy-patches.ts';
import { pairControllers } from './pairs.ts';
import { diffText } from './text.ts';
import { assumeUnseen, unexaminedGatewayNote } from './unseen.ts';

export interface DiffFlags extends AnswerFlags {
  envoyConfig?: true;
}

function unexaminedNote(old: Survey, next: Survey): string[] {
  const { objects } = next.inventory;
  const changed = [...objects.ingresses.entries()].filter(
    ([key, ingress]) =>
      !equal(ingress, old.inventory.objects.ingresses.get(key)) &&
      !next.chosen.some((controller) => serves(controller, ingress, objects)),
  );
  if (changed.length === 0) return [];
  return [`No controller that was compared serves ${someOf(changed.map(([key]) => key))}. portico list says who does.`];
}

async function compare(
  old: Inventory,
  next: Inventory,
  flags: DiffFlags,
  commandLine: CommandLine,
): Promise<Difference> {
  const surveys = [takeSurvey(old, commandLine), takeSurvey(next, commandLine)] as const;
  const notes = [...surveys.flatMap((survey) => survey.notes), ...unexaminedNote(...surveys)];
  const classes: ClassDifference[] = [];
  const translations: Sides[number][] = [];
  for (const pair of pairControllers(...surveys)) {
    const rendered: Resources<Draft>[] = [];
    const render = flags.envoyConfig && ((snapshot: Snapshot): unknown => rendered.push(addResources(snapshot)));
    const sides = await pair.translate(render);
    translations.push(...sides);
    notes.push(...assumeUnseen(sides, old));
    if (!old.cluster) notes.push(...assumeMissingBackends(sides));
    notes.push(...blindSpots(sides));
    showProgress(`Comparing ${pair.name}`);
    const [oldResources, newResources] = rendered;
    classes.push(
      differenceOf(pair.name, sides, oldResources && newResources && patchesBetween(oldResources, newResources)),
    );
  }
  notes.push(...unexaminedGatewayNote(old, next, translations));
  const assumed = new Set(certificateSourcesIn(next.objects).map(ownerKey));
  const refused = [...old.refused].filter((name) => !assumed.has(name)).sort();
  if (refused.length > 0) notes.push(`You may not read ${someOf(refused)}, which count as missing.`);
  const differs = classes.some(({ changes, resources = [] }) => changes.length + resources.length > 0);
  return { differs, classes, notes: [...new Set(notes)] };
}

async function differenceFor(
  first: string,
  second: string | undefined,
  flags: DiffFlags,
  commandLine: CommandLine,
): Promise<Difference> {
  if (first === '-' && second === '-') throw new UserError('Standard input can be only one of OLD and NEW.');
  if (second !== undefined) refuseClusterFlags(flags, 'To compare with the cluster, give only NEW.');
  const files = await readSoundFiles([first]);
  if (second !== undefined)
    return compare(onTheirOwn(files), onTheirOwn(await readSoundFiles([second])), flags, commandLine);
  return onCluster(flags, { backends: true, files }, (cluster) =>
    compare(cluster, afterApply(cluster, files), flags, commandLine),
  );
}

export async function runDiff(
  first: string,
  second: string | undefined,
  flags: DiffFlags,
  commandLine: CommandLine,
): Promise<Answer> {
  const difference = await differenceFor(first, second, flags, commandLine);
  return { json: difference, text: () => diffText(difference), exitCode: difference.differs ? 1 : 0 };
}
