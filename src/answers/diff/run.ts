import { ownerKey } from '../../model/owner.ts';
import { equal } from '../../support/equal.ts';
import { UserError } from '../../support/errors.ts';
import type { Snapshot } from '../../translation/snapshot.ts';
import type { Draft, Resources } from '../../xds/resource.ts';
import type { Answer, AnswerFlags } from '../answer.ts';
import { certificateSourcesIn, routesIn, usesGatewayApi } from '../gateways/objects.ts';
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
import { assumeSharing, lendSurroundings } from './assumed-sharing.ts';
import { type ClassDifference, countOfChanges, type Difference, type HostMove } from './change.ts';
import { assumeMissingBackends, blindSpots, differenceOf, type Sides } from './diff.ts';
import { addResources, patchesBetween } from './envoy-patches.ts';
import { lostHosts, movesBetween, waitingHosts, withoutIngresses } from './moves.ts';
import { type ControllerPair, pairControllers } from './pairs.ts';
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

/** What is assumed of both sides, or may hide a change. */
function completeSides(sides: Sides, old: Inventory): string[] {
  return [...assumeUnseen(sides, old), ...(old.cluster ? [] : assumeMissingBackends(sides)), ...blindSpots(sides)];
}

/** What becomes of the hosts whose routes wait, once the Ingresses that hold them are deleted. */
async function previewMoves(
  { translateNext }: ControllerPair,
  next: Inventory,
  waiting: ReadonlyMap<string, string[]>,
): Promise<{ moves: HostMove[]; notes: string[] }> {
  if (waiting.size === 0) return { moves: [], notes: [] };
  const sides: Sides = [
    await translateNext(next),
    await translateNext(withoutIngresses(next, [...waiting.values()].flat())),
  ];
  completeSides(sides, next);
  const [before, after] = [sides[0].translation, sides[1].translation];
  const moves = movesBetween(before, after).map((move): HostMove => ({ ...move, waits: true }));
  const lost = lostHosts(before, after);
  const notes = lost.length > 0 ? [`Deleting those Ingresses also ends ${someOf(lost)}, which no route has.`] : [];
  return { moves, notes };
}

function surveysOf(
  old: Inventory,
  next: Inventory,
  commandLine: CommandLine,
): { surveys: [Survey, Survey]; notes: string[] } {
  const take = (flags: CommandLine): [Survey, Survey] => [takeSurvey(old, flags), takeSurvey(next, flags)];
  const lent = old.cluster ? [] : [...lendSurroundings(old, next), ...lendSurroundings(next, old)];
  const surveys = take(commandLine);
  const isShared = surveys.some(({ gatewayControllers }) =>
    gatewayControllers.some(({ options }) => options.sharedGateway),
  );
  if (isShared) return { surveys, notes: lent };
  const { given } = commandLine;
  const { gateway, notes } = assumeSharing(old, next, surveys[1].gatewayControllers[0]?.name);
  return {
    surveys: gateway ? take({ ...commandLine, given: { ...given, sharedGateway: gateway } }) : surveys,
    notes: [...notes, ...lent],
  };
}

/** The routes among the files. Files with only a Gateway or a policy may bear on any route. */
function isAskedAbout({ objects }: Inventory): (route: string) => boolean {
  const routes = new Set(routesIn(objects).map(({ object }) => ownerKey(object)));
  const asksAboutAll = routes.size === 0 && usesGatewayApi(objects);
  return (route) => asksAboutAll || routes.has(route);
}

/** `files` are what the user has given of `next`. */
async function compare(
  old: Inventory,
  next: Inventory,
  files: Inventory,
  flags: DiffFlags,
  commandLine: CommandLine,
): Promise<Difference> {
  const { surveys, notes: assumptions } = surveysOf(old, next, commandLine);
  const notes = [...surveys.flatMap((survey) => survey.notes), ...unexaminedNote(...surveys), ...assumptions];
  const classes: ClassDifference[] = [];
  const translations: Sides[number][] = [];
  for (const pair of pairControllers(...surveys)) {
    const rendered: Resources<Draft>[] = [];
    const render = flags.envoyConfig && ((snapshot: Snapshot): unknown => rendered.push(addResources(snapshot)));
    const sides: Sides = [await pair.translateOld(old, render), await pair.translateNext(next, render)];
    translations.push(...sides);
    notes.push(...completeSides(sides, old));
    const preview = await previewMoves(pair, next, render ? new Map() : waitingHosts(sides[1], isAskedAbout(files)));
    notes.push(...preview.notes);
    showProgress(`Comparing ${pair.name}`);
    const [oldResources, newResources] = rendered;
    const patches = oldResources && newResources && patchesBetween(oldResources, newResources);
    classes.push(differenceOf(pair.name, sides, patches, preview.moves));
  }
  notes.push(...unexaminedGatewayNote(old, next, translations));
  const assumed = new Set(certificateSourcesIn(next.objects).map(ownerKey));
  const refused = [...old.refused].filter((name) => !assumed.has(name)).sort();
  if (refused.length > 0) notes.push(`You may not read ${someOf(refused)}, which count as missing.`);
  const differs = classes.some((difference) => countOfChanges(difference) > 0);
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
  if (second !== undefined) {
    const next = onTheirOwn(await readSoundFiles([second]));
    return compare(onTheirOwn(files), next, next, flags, commandLine);
  }
  return onCluster(flags, { backends: true, files }, (cluster) =>
    compare(cluster, afterApply(cluster, files), files, flags, commandLine),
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
