import type { Objects } from '../../objects/objects.ts';
import { UserError } from '../../support/errors.ts';
import { createLogger } from '../../support/log.ts';
import { controllerOptionsOf } from '../../translation/flags.ts';
import { Snapshot } from '../../translation/snapshot.ts';
import type { AnswerFlags } from '../answer.ts';
import type { Routing } from '../explain/routing.ts';
import { routingOf } from '../explain/routing.ts';
import { someOf } from '../terminal.ts';
import { onCluster, refuseClusterFlags } from './inputs.ts';
import type { Inventory } from './inventory.ts';
import { type ControllerTranslation, nameOfController, settingsNote } from './survey.ts';
import { takeSurvey, translate } from './take-survey.ts';
import type { CommandLine } from './workload-flags.ts';

export interface RoutingRead {
  routing: Routing;
  /** What was chosen or could not be seen, as sentences. */
  notes: string[];
}

export interface Purpose {
  /** Where a cluster has several controllers, the one with the highest score is meant. */
  score(routing: Routing): number;
  /** Adds to files what only a cluster would have. */
  complete(objects: Objects): void;
  /** With it, the Gateways in files are translated too. */
  gatewayController?: string;
}

/** Reads the files as `portico up` would serve them. */
async function fromFiles(
  paths: readonly string[],
  flags: AnswerFlags,
  { complete, gatewayController }: Purpose,
): Promise<RoutingRead> {
  refuseClusterFlags(flags, 'Leave out either the paths or the cluster.');
  const snapshot = new Snapshot({ ...controllerOptionsOf(flags, true), gatewayController, proxyPerGateway: true });
  await snapshot.readFiles(paths, await createLogger('warn'));
  complete(snapshot.objects);
  snapshot.graph.settle();
  return { routing: routingOf(snapshot), notes: [] };
}

async function fromCluster(cluster: Inventory, commandLine: CommandLine, { score }: Purpose): Promise<RoutingRead> {
  const { chosen, notes } = takeSurvey(cluster, commandLine);
  let best: { translated: ControllerTranslation; score: number } | undefined;
  for (const controller of chosen) {
    const translated = await translate(cluster, controller);
    const candidate = { translated, score: score(routingOf(translated)) };
    if (!best || candidate.score > best.score) best = candidate;
  }
  if (!best) throw new UserError('The cluster has no ingress-nginx or Portico. Name a class with --ingress-class.');

  const { translated } = best;
  const others = chosen.filter((controller) => controller !== translated.controller).map(nameOfController);
  const choice = `This is for ${nameOfController(translated.controller)}, not ${others.join(' or ')}. Choose with --ingress-class.`;
  const refused = `What you may not read counts as missing: ${someOf([...cluster.refused])}.`;
  if (others.length > 0) notes.unshift(choice);
  if (cluster.refused.size > 0) notes.push(refused);
  return { routing: routingOf(translated), notes: [...notes, ...settingsNote(translated)] };
}

export function readRouting(
  paths: readonly string[],
  flags: AnswerFlags,
  commandLine: CommandLine,
  purpose: Purpose,
): Promise<RoutingRead> {
  if (paths.length > 0) return fromFiles(paths, flags, purpose);
  return onCluster(flags, { backends: true }, (cluster) => fromCluster(cluster, commandLine, purpose));
}
