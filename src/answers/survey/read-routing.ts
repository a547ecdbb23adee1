import type { ObjectRef } from '../../model/owner.ts';
import { objectKey } from '../../objects/keys.ts';
import type { Objects } from '../../objects/objects.ts';
import { createLogger } from '../../support/log.ts';
import { controllerOptionsOf } from '../../translation/flags.ts';
import { Snapshot } from '../../translation/snapshot.ts';
import type { AnswerFlags } from '../answer.ts';
import type { Routing } from '../explain/routing.ts';
import { routingOf } from '../explain/routing.ts';
import { assumeCertificates, mayExist } from '../gateways/assumed-certificates.ts';
import { usesGatewayApi } from '../gateways/objects.ts';
import { someOf } from '../terminal.ts';
import { onCluster, refuseClusterFlags } from './inputs.ts';
import type { Inventory } from './inventory.ts';
import { type ControllerTranslation, nameOfController, type Survey, settingsNote } from './survey.ts';
import { takeSurvey, translate, translateGatewaysOf } from './take-survey.ts';
import type { CommandLine } from './workload-flags.ts';

export interface RoutingRead {
  /** That of the Ingresses. From files it has the Gateways too. A cluster may have only Gateways. */
  routing?: Routing;
  /** One for each controller of Gateways, if the purpose asks for them and there are any. */
  ofGateways: Routing[];
  /** The Secrets and ConfigMaps of Gateways that could not be seen, and whose certificates are assumed. */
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

async function bestForIngresses(
  { inventory, chosen }: Survey,
  { score }: Purpose,
): Promise<ControllerTranslation | undefined> {
  let best: { translated: ControllerTranslation; score: number } | undefined;
  for (const controller of chosen) {
    const translated = await translate(inventory, controller);
    const candidate = { translated, score: score(routingOf(translated)) };
    if (!best || candidate.score > best.score) best = candidate;
  }
  return best?.translated;
}

async function gatewayRoutingsOf({
  inventory,
  gatewayControllers,
}: Survey): Promise<Pick<RoutingRead, 'ofGateways' | 'assumed'>> {
  const ofGateways: Routing[] = [];
  const assumed: string[] = [];
  for (const controller of usesGatewayApi(inventory.objects) ? gatewayControllers : []) {
    if (controller.isSwitchedOff) continue;
    const translated = await translateGatewaysOf(inventory, controller);
    assumed.push(...assumeCertificates(translated.objects, (source) => mayExist(inventory, source)));
    translated.graph.settle();
    ofGateways.push(routingOf(translated));
  }
  return { ofGateways, assumed };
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
  const best = await bestForIngresses(survey, purpose);
  const refused =
    cluster.refused.size > 0 ? [`What you may not read counts as missing: ${someOf([...cluster.refused])}.`] : [];
  return {
    routing: best && routingOf(best),
    ...(purpose.gatewayController ? await gatewayRoutingsOf(survey) : { ofGateways: [], assumed: [] }),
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
