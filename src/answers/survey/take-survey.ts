import type { ClassOptions } from '../../ingress/controller-options.ts';
import { DEFAULT_INGRESS_CLASS } from '../../ingress/controller-options.ts';
import { ownsClass } from '../../ingress/parse/classes.ts';
import { objectKey, splitKey } from '../../objects/keys.ts';
import { KINDS } from '../../objects/kinds.ts';
import { controllerOptionsOf, lackOfFirewall } from '../../translation/flags.ts';
import { Snapshot } from '../../translation/snapshot.ts';
import { assumeGatewayClasses } from '../gateways/assumed-classes.ts';
import { showProgress } from '../progress.ts';
import { findGatewayControllers, switchedOffNote, withSharing } from './gateway-controllers.ts';
import { assumedInstallation, findInstallations, hasClass } from './installations.ts';
import type { Inventory } from './inventory.ts';
import {
  type ControllerTranslation,
  type GatewayController,
  type InstalledController,
  nameOfController,
  type Survey,
} from './survey.ts';
import type { CommandLine, GivenFlags, Installation } from './workload-flags.ts';

/** What the charts and the manifests of ingress-nginx and Portico call the ConfigMap of settings. */
const USUAL_SETTINGS = /(ingress-nginx|nginx-ingress|portico)(-.+)?-controller$|^nginx-configuration$/;

/** No real object can have this key. */
const ASSUMED_SETTINGS = '(assumed)/settings';
const SNIPPETS_ALLOWED = { data: { 'allow-snippet-annotations': 'true', 'annotations-risk-level': 'Critical' } };

function isAskedFor(
  installation: Installation,
  { ingressClass, controllerClass }: GivenFlags,
  inventory: Inventory,
): boolean {
  if (ingressClass) {
    return installation.flags.ingressClass === ingressClass || hasClass(installation, ingressClass, inventory);
  }
  return !controllerClass || installation.flags.controllerClass === controllerClass;
}

/** Once Portico runs beside ingress-nginx, its own flags and settings are the ones that count. */
function isSuperseded({ workload, flags }: Installation, all: readonly Installation[]): boolean {
  const isSuccessor = (other: Installation): boolean =>
    other.workload?.product === 'portico' &&
    other.flags.ingressClass === flags.ingressClass &&
    (!other.flags.watchNamespace || other.flags.watchNamespace === flags.watchNamespace);
  return workload?.product === 'ingress-nginx' && all.some(isSuccessor);
}

/** The controller that class flags describe when there is none of that class yet. */
function describedBy(commandLine: CommandLine, inventory: Inventory): Installation {
  const { ingressClass, controllerClass } = commandLine.given;
  const { flags } = assumedInstallation(ingressClass || DEFAULT_INGRESS_CLASS, inventory, commandLine);
  return { flags: controllerClass ? { ...flags, ingressClassByName: false, ingressClassOnly: false } : flags };
}

function controllerOf({ workload, flags }: Installation, given: GivenFlags, inventory: Inventory): InstalledController {
  const hasOwnScope = given.watchNamespace !== undefined || given.watchNamespaceSelector !== undefined;
  const scope = hasOwnScope ? { watchNamespace: undefined, watchNamespaceSelector: undefined } : {};
  const merged = { ...flags, ...scope, ...given };
  const options = controllerOptionsOf(
    { ...merged, ingressClass: merged.ingressClass || flags.ingressClass },
    !inventory.cluster,
  );
  const lacksFirewall = workload?.product === 'portico' ? lackOfFirewall(flags) : undefined;
  return {
    workload: workload?.name,
    product: workload?.product,
    lease: workload && !flags.disableLeaderElection ? objectKey(workload.namespace, flags.electionId) : undefined,
    publishService: flags.publishService,
    options: { ...options, classes: options.classes as ClassOptions, lacksFirewall },
    writesStatus: flags.updateStatus,
    readsNoPolicies: workload?.product === 'portico' && !flags.gatewayApi && !flags.sharedGateway,
  };
}

/** Finds the controllers among the objects, and those among them that the flags ask about. */
export function takeSurvey(inventory: Inventory, commandLine: CommandLine): Survey {
  const { given } = commandLine;
  const notes = [...inventory.notes];
  const installations = findInstallations(inventory, commandLine, notes);
  const asked = installations.filter(
    (installation) => isAskedFor(installation, given, inventory) && !isSuperseded(installation, installations),
  );
  const rest = installations.filter((installation) => !asked.includes(installation));
  if (asked.length === 0 && (given.ingressClass || given.controllerClass))
    asked.push(describedBy(commandLine, inventory));
  const chosen = asked.map((installation) => controllerOf(installation, given, inventory));
  const others = rest.map((installation) => ({
    ...controllerOf(installation, {}, inventory),
    isSuperseded: isSuperseded(installation, installations),
  }));
  const controllers = [...chosen, ...others];
  let isNarrowed = Boolean(given.watchNamespace || given.watchNamespaceSelector);
  if (inventory.objects.unlisted.get('namespaces') && controllers.some(({ options }) => options.selectsNamespace)) {
    notes.push('You may not list Namespaces, so --watch-namespace-selector selects none. Give --watch-namespace.');
    isNarrowed = true;
  }
  const gatewayControllers = findGatewayControllers(inventory, installations, commandLine).map((gateways) =>
    withSharing(gateways, controllers),
  );
  notes.push(...switchedOffNote(gatewayControllers, inventory));
  return { inventory, controllers, chosen, gatewayControllers, isNarrowed, notes };
}

function namedSettings(
  { workload, options }: InstalledController,
  { objects, cluster }: Inventory,
): string | undefined {
  const classes = [...objects.ingressClasses.values()].filter((found) => ownsClass(options.classes, found));
  const main = classes.find(({ name }) => name === options.classes.ingressClass) ?? classes[0];
  const named = options.configMap ?? main?.parametersConfigMap;
  if (named !== undefined || workload !== undefined || cluster) return named;
  const usual = [...objects.configMaps.entries()].filter(([key]) => USUAL_SETTINGS.test(splitKey(key)[1]));
  return usual.length === 1 ? usual[0]?.[0] : undefined;
}

/** Whether the settings are known: they can be read, or it is certain that there are none. */
async function areKnown(
  key: string | undefined,
  controller: InstalledController,
  inventory: Inventory,
): Promise<boolean> {
  if (key === undefined) return controller.workload !== undefined;
  if (inventory.objects.configMaps.get(key) ?? (await inventory.fetch?.(KINDS.configMaps, key))) return true;
  return inventory.cluster !== undefined && !inventory.refused.has(`ConfigMap ${key}`);
}

/** The model that the controller would serve. `prepare` may add collections to the graph. */
export async function translate(
  inventory: Inventory,
  controller: InstalledController,
  prepare?: (snapshot: Snapshot) => void,
): Promise<ControllerTranslation> {
  const settings = namedSettings(controller, inventory);
  const assumesSettings = !(await areKnown(settings, controller, inventory));
  inventory.objects.configMaps.set(ASSUMED_SETTINGS, SNIPPETS_ALLOWED);
  inventory.graph.settle();
  showProgress(`Translating the Ingresses of ${nameOfController(controller)}`);
  const snapshot = new Snapshot({ ...controller.options, configMap: assumesSettings ? ASSUMED_SETTINGS : settings });
  assumeGatewayClasses(snapshot, inventory);
  prepare?.(snapshot);
  await snapshot.readObjects(inventory.objects, inventory.fetch);
  const { graph, objects, translation } = snapshot;
  if (controller.readsNoPolicies && !controller.options.gatewayController) {
    for (const [key] of inventory.objects.routePolicies.entries()) objects.routePolicies.set(key, undefined);
    graph.settle();
  }
  return { controller, graph, objects, translation, settings, assumesSettings };
}

/** The model of the controller's Gateways alone, or with a shared Gateway of its Ingresses too. */
export async function translateGatewaysOf(
  inventory: Inventory,
  { name, workload, options, sharesWith }: GatewayController,
  prepare?: (snapshot: Snapshot) => void,
): Promise<ControllerTranslation> {
  if (sharesWith) {
    const { gatewayController, sharedGateway, proxyPerGateway, watchNamespace } = options;
    const both = { ...sharesWith.options, gatewayController, sharedGateway, proxyPerGateway, watchNamespace };
    return translate(inventory, { ...sharesWith, options: both }, prepare);
  }
  showProgress(`Translating the Gateways of ${workload ?? name}`);
  const snapshot = new Snapshot(options);
  assumeGatewayClasses(snapshot, inventory);
  prepare?.(snapshot);
  await snapshot.readObjects(inventory.objects, inventory.fetch);
  const { graph, objects, translation } = snapshot;
  return { controller: { workload, options, writesStatus: true }, graph, objects, translation, assumesSettings: false };
}
