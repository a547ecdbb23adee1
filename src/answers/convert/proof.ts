// Reads the printed text back, translates it in place of the Ingresses, and compares the two models.

import { FileFaults } from '../../sources/files/faults.ts';
import { compareHostsOf, type HostComparison } from '../equivalence/hosts.ts';
import { showProgress } from '../progress.ts';
import { afterApply, copyOfInventory, type Inventory } from '../survey/inventory.ts';
import { readTexts } from '../survey/read-files.ts';
import type { ControllerTranslation } from '../survey/survey.ts';
import { translate } from '../survey/take-survey.ts';
import { assumeGatewayApi } from './assumptions.ts';
import { releaseHosts } from './hosts.ts';
import type { TargetGateway } from './objects/listeners.ts';
import { type Converted, yamlOfConverted } from './objects/manifests.ts';
import type { SourceHost } from './rules/draft.ts';

/** So that no text is beyond the limit for one file. */
const OBJECTS_OF_A_TEXT = 200;

export async function readBack(objects: readonly Converted[]): Promise<Inventory> {
  const texts = new Map<string, () => Promise<string>>();
  for (let at = 0; at < objects.length; at += OBJECTS_OF_A_TEXT) {
    texts.set(`the output from object ${at + 1} on`, async () =>
      yamlOfConverted(objects.slice(at, at + OBJECTS_OF_A_TEXT)),
    );
  }
  const output = await readTexts(texts);
  if (output.faults.length > 0) throw new FileFaults(output.faults);
  return output;
}

export interface Move {
  output: Inventory;
  /** Those that have routes in the output. */
  hosts: readonly SourceHost[];
  gateway: TargetGateway;
}

export interface MoveProof {
  comparisons: HostComparison[];
  /** The Ingresses that keep other hosts. */
  kept: string[];
  notes: string[];
}

/** `old` is the translation of `inventory`. */
export async function proveMove(
  inventory: Inventory,
  old: ControllerTranslation,
  { output, hosts, gateway }: Move,
): Promise<MoveProof> {
  const released = copyOfInventory(inventory);
  const kept = releaseHosts(released.objects, hosts);
  released.graph.settle();
  const moved = afterApply({ ...released, notes: [] }, output);
  const { options } = old.controller;
  assumeGatewayApi(moved, gateway.className, options.gatewayController);
  const next = await translate(moved, { ...old.controller, options: { ...options, sharedGateway: gateway.key } });
  showProgress('Comparing the hosts');
  return { comparisons: compareHostsOf(old.translation.model, next.translation.model), kept, notes: moved.notes };
}
