import { equal } from '../../support/equal.ts';
import { UserError } from '../../support/errors.ts';
import type { Snapshot } from '../../translation/snapshot.ts';
import type { Draft, Resources } from '../../xds/resource.ts';
import type { Answer, AnswerFlags } from '../answer.ts';
import { showProgress } from '../progress.ts';
import { serves } from '../survey/claims.ts';
import { onCluster, readSoundFiles, refuseClusterFlags } from '../survey/inputs.ts';
import type { Inventory } from '../survey/inventory.ts';
import { afterApply } from '../survey/inventory.ts';
import { onTheirOwn } from '../survey/read-files.ts';
import { type InstalledController, nameOfController, type Survey } from '../survey/survey.ts';
import { takeSurvey, translate } from '../survey/take-survey.ts';
import type { CommandLine } from '../survey/workload-flags.ts';
import { someOf } from '../terminal.ts';
import { type ClassDifference, type Difference, paired } from './change.ts';
import { assumeMissingBackends, blindSpots, differenceOf, type Sides } from './diff.ts';
import { addResources, patchesBetween } from './envoy-patches.ts';
import { diffText } from './text.ts';

export interface DiffFlags extends AnswerFlags {
  envoyConfig?: true;
}

/** A controller that only one side has is compared with what it would make of the other side's objects. */
function pairControllers(old: Survey, next: Survey): [InstalledController, InstalledController][] {
  const [onlyOld, onlyNew] = [old, next].map(({ chosen }) => (chosen.length === 1 ? chosen[0] : undefined));
  if (onlyOld && onlyNew) return [[onlyOld, onlyNew]];
  const byName = ({ chosen }: Survey): Map<string, InstalledController> =>
    new Map(chosen.map((one) => [nameOfController(one), one]));
  return paired(byName(old), byName(next)).flatMap(([, before, after]) => {
    const either = before ?? after;
    return either ? [[before ?? either, after ?? either]] : [];
  });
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
  for (const [before, after] of pairControllers(...surveys)) {
    const rendered: Resources<Draft>[] = [];
    const render = flags.envoyConfig && ((snapshot: Snapshot): unknown => rendered.push(addResources(snapshot)));
    const sides: Sides = [await translate(old, before, render), await translate(next, after, render)];
    if (!old.cluster) notes.push(...assumeMissingBackends(sides));
    notes.push(...blindSpots(sides));
    showProgress(`Comparing ${nameOfController(after)}`);
    const [oldResources, newResources] = rendered;
    classes.push(differenceOf(sides, oldResources && newResources && patchesBetween(oldResources, newResources)));
  }
  if (old.refused.size > 0) notes.push(`You may not read ${someOf([...old.refused].sort())}, which count as missing.`);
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
  return onCluster(flags, { backends: true }, (cluster) =>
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
