import type { Graph } from '../../incremental/graph.ts';
import type { ClassOptions, ControllerOptions } from '../../ingress/controller-options.ts';
import type { Objects } from '../../objects/objects.ts';
import type { Translation } from '../../translation/build-model.ts';
import { someOf } from '../terminal.ts';
import type { Inventory } from './inventory.ts';

/** An installation of ingress-nginx or Portico. */
export interface InstalledController {
  /** Such as `Deployment ingress-nginx/controller`. Without one, the controller is only assumed from a class. */
  workload?: string;
  product?: 'ingress-nginx' | 'portico';
  /** `namespace/name` of the Lease that its leader holds, if it elects one. */
  lease?: string;
  publishService?: string;
  options: ControllerOptions & { classes: ClassOptions };
  writesStatus: boolean;
  /** It is a Portico without `--gateway-api`, to which every RoutePolicy is missing. */
  readsNoPolicies?: boolean;
  /** It is an ingress-nginx, and Portico runs beside it on the same class. */
  isSuperseded?: boolean;
}

/** A Portico, as the controller of Gateways. */
export interface GatewayController {
  /** The `controllerName` of its GatewayClasses. */
  name: string;
  /** Without one, the controller is only assumed. */
  workload?: string;
  /** With these it serves Gateways and no Ingress. */
  options: InstalledController['options'];
  /** With a shared Gateway: the same Portico as the controller of Ingresses, whose hosts and settings count too. */
  sharesWith?: InstalledController;
  /** Portico is installed, but without `--gateway-api`. This is what it would be with that flag. */
  isSwitchedOff: boolean;
}

/** What a controller makes of the objects. */
export interface ControllerTranslation {
  controller: InstalledController;
  graph: Graph;
  objects: Objects;
  translation: Translation;
  /** The ConfigMap of settings, if one is named. */
  settings?: string;
  /** The settings could not be read. They are taken to be the defaults, with snippets allowed. */
  assumesSettings: boolean;
}

/** An inventory, and the ingress-nginx and Portico installations that were found in it. */
export interface Survey {
  inventory: Inventory;
  controllers: InstalledController[];
  /** The `controllers` that the command's flags ask about. */
  chosen: InstalledController[];
  /** Those that the flags ask about. There is always one, if only an assumed one. */
  gatewayControllers: GatewayController[];
  /** The flags leave out some namespaces, so it is no fault that Ingresses there are not served. */
  isNarrowed: boolean;
  /** What could not be seen or had to be assumed, as sentences. */
  notes: string[];
}

export function nameOfController({ workload, options }: InstalledController): string {
  return workload ?? `class ${options.classes.ingressClass}`;
}

/** Orders the entries of a collection. */
export function byKey([left]: [string, unknown], [right]: [string, unknown]): number {
  return left < right ? -1 : 1;
}

function assumption(settings: string | undefined, controllers: string): string {
  const cause = settings ? `The ConfigMap ${settings} could not be read` : 'No ConfigMap of settings was found';
  const fix = settings ? 'Supply it' : 'Name it with --configmap';
  return `${cause} for ${controllers}, so the defaults are assumed, with snippets allowed. ${fix} to be sure.`;
}

/** What the user should know of a translation whose settings are assumed. */
export function settingsNote({ controller, settings, assumesSettings }: ControllerTranslation): string[] {
  return assumesSettings ? [assumption(settings, nameOfController(controller))] : [];
}

/** As `settingsNote`, with one note for all that name no ConfigMap. */
export function settingsNotes(assuming: readonly ControllerTranslation[]): string[] {
  const named = assuming.filter(({ settings }) => settings !== undefined).flatMap(settingsNote);
  const others = assuming
    .filter(({ settings }) => settings === undefined)
    .map(({ controller }) => nameOfController(controller));
  return others.length === 0 ? named : [...named, assumption(undefined, someOf(others, 2))];
}
