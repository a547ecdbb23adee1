// The steps of a conversion: translate the Ingresses, write objects for their hosts, and prove what those do.

import { ALL_KINDS } from '../../objects/kinds.ts';
import { inputOf, type Objects } from '../../objects/objects.ts';
import { equal } from '../../support/equal.ts';
import type { HostComparison, HostDifference } from '../equivalence/hosts.ts';
import { inTextOrder } from '../equivalence/spelling.ts';
import { spellAnyHost } from '../gateways/ports.ts';
import { showProgress } from '../progress.ts';
import type { Inventory } from '../survey/inventory.ts';
import { type InstalledController, settingsNote } from '../survey/survey.ts';
import { takeSurvey, translate } from '../survey/take-survey.ts';
import type { CommandLine } from '../survey/workload-flags.ts';
import { someOf } from '../terminal.ts';
import { assumedInventoriesOf } from './assumptions.ts';
import {
  chooseHosts,
  type HostChoice,
  keptIngressesNote,
  passedOverNotes,
  severalIngressesNote,
  sourceHostsOf,
} from './hosts.ts';
import { certManagerNote } from './objects/annotations.ts';
import { type Converted, keyOfConverted } from './objects/manifests.ts';
import { proveMove, readBack } from './proof.ts';
import { chooseController, gatewayControllerNameOf, targetGatewayOf } from './target.ts';
import { type WrittenHost, writeObjects } from './write.ts';

export interface ConversionOptions extends HostChoice {
  gateway?: string;
  standardOnly?: true;
}

export interface HostVerdict {
  host: string;
  verdict: 'identical' | 'different' | 'not convertible';
  /** The keys of the Ingresses that have it. None for a host that is not converted, and would change all the same. */
  ingresses: string[];
  /** Why it is not convertible, as sentences. */
  reasons: string[];
  /** With `--standard-only`, the fields of a RoutePolicy that it goes without. */
  lost: string[];
  differences: HostDifference[];
}

export interface Conversion {
  /** The key of the Gateway that must be shared. */
  gateway: string;
  objects: Converted[];
  hosts: HostVerdict[];
  notes: string[];
}

/** A host is shown by the first proof in which it differs. */
function verdictsOf(written: readonly WrittenHost[], proofs: readonly HostComparison[][]): HostVerdict[] {
  const differing = proofs
    .toReversed()
    .flat()
    .filter(({ differences }) => differences.length > 0);
  const byHost = new Map(differing.map(({ name, differences }) => [spellAnyHost(name), differences]));
  const own = written.map(({ host: { name }, ingresses, obstacles: reasons, lost }): HostVerdict => {
    const host = spellAnyHost(name);
    const differences = byHost.get(host) ?? [];
    byHost.delete(host);
    const compared = differences.length > 0 ? 'different' : 'identical';
    const verdict = reasons.length > 0 ? 'not convertible' : compared;
    return { host, verdict, ingresses: ingresses.map(({ key }) => key), reasons, lost, differences };
  });
  const others = [...byHost].map(
    ([host, differences]): HostVerdict => ({
      host,
      verdict: 'different',
      ingresses: [],
      reasons: [],
      lost: [],
      differences,
    }),
  );
  return [...own, ...others].sort((left, right) => inTextOrder(left.host, right.host));
}

function specIn(objects: Objects, object: Converted): unknown {
  const kind = ALL_KINDS.find((known) => known.kind === object.kind);
  const held = kind && inputOf(objects, kind).get(keyOfConverted(object));
  return (held as { spec: unknown } | undefined)?.spec;
}

function replacedNote(objects: readonly Converted[], before: Objects, after: Objects): string[] {
  const replaced = objects.filter(
    (object) => specIn(before, object) && !equal(specIn(before, object), specIn(after, object)),
  );
  const names = replaced.map((object) => `${object.kind} ${keyOfConverted(object)}`);
  return names.length > 0
    ? [`The output changes what exists already: ${someOf(names)}. Review it with kubectl diff.`]
    : [];
}

function sharingNote({ options }: InstalledController, gateway: string): string[] {
  if (options.sharedGateway === gateway) return [];
  return [`Run Portico with --shared-gateway ${gateway}. In the chart, that is gatewayAPI.sharedGateway.`];
}

export async function convertIngresses(
  inventory: Inventory,
  options: ConversionOptions,
  commandLine: CommandLine,
): Promise<Conversion> {
  const survey = takeSurvey(inventory, commandLine);
  const installed = chooseController(survey, commandLine);
  const gatewayController = gatewayControllerNameOf(survey, installed);
  const controller: InstalledController = {
    ...installed,
    options: { ...installed.options, gatewayController, proxyPerGateway: true },
  };
  const { complete, present, notes: assumed } = assumedInventoriesOf(inventory, await translate(inventory, controller));
  const side = await translate(complete, controller);

  showProgress('Writing the routes');
  const all = sourceHostsOf(side);
  const chosen = chooseHosts(all, options, side.translation);
  const named = options.gateway ?? installed.options.sharedGateway;
  const { gateway, notes: ofGateway } = targetGatewayOf(named, all, side.objects, gatewayController);
  const { hosts, objects } = writeObjects(side, {
    all,
    chosen,
    gateway,
    isStandardOnly: options.standardOnly ?? false,
  });

  const move = { output: await readBack(objects), hosts: hosts.filter((host) => host.objects.length > 0), gateway };
  const proof = await proveMove(complete, side, move);
  const proofNow = present && (await proveMove(present, await translate(present, controller), move));
  const notes = [
    ...survey.notes,
    ...passedOverNotes(side, all, options),
    ...settingsNote(side),
    ...assumed,
    ...ofGateway,
    ...proof.notes,
    ...replacedNote(objects, inventory.objects, move.output.objects),
    ...keptIngressesNote(proof.kept),
    ...severalIngressesNote(move.hosts),
    ...certManagerNote(objects),
    ...sharingNote(installed, gateway.key),
  ];
  const verdicts = verdictsOf(hosts, [proof.comparisons, proofNow?.comparisons ?? []]);
  return { gateway: gateway.key, objects, hosts: verdicts, notes };
}
