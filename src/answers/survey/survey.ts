import type { Graph } from '../../incremental/graph.ts';
import type { ClassOptions, ControllerOptions } from '../../ingress/controller-options.ts';
import type { Objects } from '../../objects/objects.ts';
import type { FileFault, Place } from '../../sources/files/faults.ts';
import type { Translation } from '../../translation/build-model.ts';
import { someOf } from '../terminal.ts';

/** The objects that a command was pointed at. */
export interface Inventory {
  objects: Objects;
  /** The API server's address. Without one there are only files, and what they lack may well exist. */
  cluster?: string;
  /** The user may not list the cluster's classes or workloads, so there may be controllers that are not seen. */
  isPartial?: boolean;
  /** The objects that the user may not read, such as `Secret shop/tls`. It grows as they are asked for. */
  refused: ReadonlySet<string>;
  /** The Ingresses of files that were given the default class, as the API server would give it. */
  defaulted: ReadonlySet<string>;
  faults: FileFault[];
  duplicateKeys: FileFault[];
  /** Where the object is written, if it comes from a file. */
  locate(kind: string, key: string, field?: string): Place | undefined;
}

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
  /** It is an ingress-nginx, and Portico runs beside it on the same class. */
  isSuperseded?: boolean;
}

/** What a controller makes of the objects. */
export interface Translated {
  controller: InstalledController;
  graph: Graph;
  objects: Objects;
  translation: Translation;
  /** The ConfigMap of settings, if one is named. */
  settings?: string;
  /** The settings could not be read. They are taken to be the defaults, with snippets allowed. */
  assumesSettings: boolean;
}

/** Which objects there are, and who serves them. */
export interface Survey {
  inventory: Inventory;
  controllers: InstalledController[];
  /** Those among them that the flags ask about. */
  chosen: InstalledController[];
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
export function settingsNote({ controller, settings, assumesSettings }: Translated): string[] {
  return assumesSettings ? [assumption(settings, nameOfController(controller))] : [];
}

/** As `settingsNote`, with one note for all that name no ConfigMap. */
export function settingsNotes(assuming: readonly Translated[]): string[] {
  const named = assuming.filter(({ settings }) => settings !== undefined).flatMap(settingsNote);
  const others = assuming
    .filter(({ settings }) => settings === undefined)
    .map(({ controller }) => nameOfController(controller));
  return others.length === 0 ? named : [...named, assumption(undefined, someOf(others, 2))];
}
