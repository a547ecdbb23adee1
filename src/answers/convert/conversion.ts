// The steps of a conversion: translate the Ingresses, write objects for their hosts, and prove what those do.

import { UserError } from '../../support/errors.ts';
import type { HostComparison, HostDifference } from '../equivalence/hosts.ts';
import { inTextOrder } from '../equivalence/spelling.ts';
import { spellAnyHost } from '../gateways/ports.ts';
import { showProgress } from '../progress.ts';
import type { Inventory } from '../survey/inventory.ts';
import type { ControllerTranslation, InstalledController } from '../survey/survey.ts';
import { takeSurvey, translate } from '../survey/take-survey.ts';
import type { CommandLine } from '../survey/workload-flags.ts';
import { assumedInventoriesOf } from './assumptions.ts';
import { chooseHosts, type HostChoice, passedOverNotes, sourceHostsOf } from './hosts.ts';
import {
  gatewayNotes,
  keptIngressesNote,
  problemNotes,
  replacedNotes,
  severalIngressesNotes,
  unknownSettingsNote,
} from './notes.ts';
import { certManagerNote } from './objects/annotations.ts';
import type { Converted } from './objects/manifests.ts';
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

/** The ConfigMap may hold guards for all hosts, and routes get only those that are written into them. */
function refuseUnreadSettings(
  { cluster, isPartial }: Inventory,
  { settings, assumesSettings }: ControllerTranslation,
): void {
  if (!cluster || !assumesSettings || (settings === undefined && !isPartial)) return;
  const cause = settings
    ? `You may not read the ConfigMap ${settings}`
    : "You may not see which ConfigMap has the controller's settings";
  throw new UserError(
    `${cause}, whose guards the routes would lose. Convert as someone who may, or name it with --configmap.`,
  );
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
  const asItIs = await translate(inventory, controller);
  refuseUnreadSettings(inventory, asItIs);
  const { complete, present, notes: assumed } = assumedInventoriesOf(inventory, asItIs);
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
    ...unknownSettingsNote(side),
    ...assumed,
    ...ofGateway,
    ...proof.notes,
    ...replacedNotes(objects, inventory.objects, move.output.objects),
    ...problemNotes(move.hosts.flatMap((host) => host.problems)),
    ...keptIngressesNote(proof.kept),
    ...severalIngressesNotes(move.hosts),
    ...certManagerNote(objects),
    ...gatewayNotes(installed, gateway, inventory),
  ];
  const verdicts = verdictsOf(hosts, [proof.comparisons, proofNow?.comparisons ?? []]);
  return { gateway: gateway.key, objects, hosts: verdicts, notes };
}
