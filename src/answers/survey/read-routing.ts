import { type ObjectRef, ownerKey } from '../../model/owner.ts';
import { objectKey } from '../../objects/keys.ts';
import type { Objects } from '../../objects/objects.ts';
import { createLogger } from '../../support/log.ts';
import { controllerOptionsOf } from '../../translation/flags.ts';
import { Snapshot } from '../../translation/snapshot.ts';
import type { AnswerFlags } from '../answer.ts';
import type { Routing } from '../explain/routing.ts';
import { routingOf } from '../explain/routing.ts';
import { assumeCertificates, mayExist } from '../gateways/assumed-certificates.ts';
import { assumePolicySecrets } from '../gateways/assumed-policy-secrets.ts';
import { usesGatewayApi } from '../gateways/objects.ts';
import { someOf } from '../terminal.ts';
import { onCluster, refuseClusterFlags } from './inputs.ts';
import type { Inventory } from './inventory.ts';
import {
  type ControllerTranslation,
  type InstalledController,
  nameOfController,
  type Survey,
  settingsNote,
} from './survey.ts';
import { takeSurvey, translate, translateGatewaysOf } from './take-survey.ts';
import type { CommandLine } from './workload-flags.ts';

export interface RoutingRead {
  /** That of the Ingresses. From files it has the Gateways too. A cluster may have only Gateways. */
  routing?: Routing;
  /** One for each controller of Gateways, if the purpose asks for them and there are any. */
  ofGateways: Routing[];
  /** The Secrets and ConfigMaps of Gateways that could not be seen, and whose contents are assumed. */
  assumed: string[];
  /** What could not be seen, as sentences. */
  notes: string[];
  /** In their place where the Ingresses answer. These also say which controller was chosen. */
  ingressNotes: string[];
}

export interface Purpose {
  /** Where a cluster has several controllers of Ingresses, the one with the highest score is meant. */
  score(routing: Routing): number;
  /** Adds to files what only a cluster would have. */
  complete(objects: Objects): void;
  /** With it, Gateways are translated too. In a cluster, an installed controller's own name comes first. */
  gatewayController?: string;
}

export const NO_CONTROLLER = 'The cluster has no ingress-nginx or Portico. Name a class with --ingress-class.';

/** An Ingress whose Secret is missing gets the default certificate, and that must still be told. */
function isNamedByIngress({ ingresses }: Objects, { key }: ObjectRef): boolean {
  return [...ingresses.values()].some(({ namespace, tls }) =>
    tls.some(({ secretName }) => objectKey(namespace, secretName ?? '') === key),
  );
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
  const assumed = assumeCertificates(snapshot.objects, (source) => !isNamedByIngress(snapshot.objects, source));
  snapshot.graph.settle();
  const routing = routingOf(snapshot);
  return {
    routing,
    ofGateways: usesGatewayApi(snapshot.objects) ? [routing] : [],
    assumed,
    notes: [],
    ingressNotes: [],
  };
}

interface GatewaysRead extends Pick<RoutingRead, 'ofGateways' | 'assumed'> {
  /** For each controller with a shared Gateway: the one model of its Ingresses and its Gateways. */
  shared: Map<InstalledController, ControllerTranslation>;
}

async function bestForIngresses(
  { inventory, chosen }: Survey,
  { score }: Purpose,
  { shared }: GatewaysRead,
): Promise<ControllerTranslation | undefined> {
  let best: { translated: ControllerTranslation; score: number } | undefined;
  for (const controller of chosen) {
    const translated = shared.get(controller) ?? (await translate(inventory, controller));
    const candidate = { translated, score: score(routingOf(translated)) };
    if (!best || candidate.score > best.score) best = candidate;
  }
  return best?.translated;
}

/** A shared Gateway is read for any purpose, since it takes hosts from the Ingresses' wildcards. */
async function readGateways({ inventory, gatewayControllers }: Survey, purpose: Purpose): Promise<GatewaysRead> {
  const read: GatewaysRead = { ofGateways: [], assumed: [], shared: new Map() };
  for (const controller of usesGatewayApi(inventory.objects) ? gatewayControllers : []) {
    const { isSwitchedOff, sharesWith } = controller;
    if (isSwitchedOff || !(purpose.gatewayController || sharesWith)) continue;
    const translated = await translateGatewaysOf(inventory, controller);
    read.assumed.push(...assumeCertificates(translated.objects, (source) => mayExist(inventory, source)));
    read.assumed.push(...assumePolicySecrets(translated.objects, (source) => inventory.refused.has(ownerKey(source))));
    translated.graph.settle();
    if (purpose.gatewayController) read.ofGateways.push(routingOf(translated));
    if (sharesWith) read.shared.set(sharesWith, { ...translated, controller: sharesWith });
  }
  return read;
}

function choiceNotes(translated: ControllerTranslation, { chosen }: Survey): string[] {
  const others = chosen.filter((controller) => controller !== translated.controller).map(nameOfController);
  if (others.length === 0) return [];
  return [
    `This is for ${nameOfController(translated.controller)}, not ${others.join(' or ')}. Choose with --ingress-class.`,
  ];
}

async function fromCluster(cluster: Inventory, commandLine: CommandLine, purpose: Purpose): Promise<RoutingRead> {
  const survey = takeSurvey(cluster, commandLine);
  const gateways = await readGateways(survey, purpose);
  const best = await bestForIngresses(survey, purpose, gateways);
  const refused =
    cluster.refused.size > 0 ? [`What you may not read counts as missing: ${someOf([...cluster.refused])}.`] : [];
  return {
    routing: best && routingOf(best),
    ofGateways: gateways.ofGateways,
    assumed: gateways.assumed,
    notes: survey.notes,
    ingressNotes: best ? [...choiceNotes(best, survey), ...survey.notes, ...refused, ...settingsNote(best)] : [],
  };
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
