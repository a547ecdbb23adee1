import { Command, CommanderError } from 'commander';
import { classNameOf, isFromServiceList, isOtherProduct } from '../../answers/survey/claims.ts';
import { ownsClass } from '../../ingress/classes.ts';
import { spellOutSwitches, switchFlag } from '../flags/parsers.ts';
import {
  addTranslationFlags,
  DEFAULT_CONTROLLER_CLASS,
  DEFAULT_INGRESS_CLASS,
  type TranslationFlags,
} from '../flags/translation.ts';
import type { Reading } from './reading.ts';
import type { Workload } from './workloads.ts';

// Which controllers there are: those whose workloads can be seen, and those that only a class hints at.

export interface InstallationFlags extends TranslationFlags {
  ingressClass: string;
  controllerClass: string;
  updateStatus: boolean;
}

export interface Installation {
  workload?: string;
  flags: InstallationFlags;
}

const USUAL_CLASSES = {
  'ingress-nginx': { ingressClass: 'nginx', controllerClass: 'k8s.io/ingress-nginx' },
  portico: { ingressClass: DEFAULT_INGRESS_CLASS, controllerClass: DEFAULT_CONTROLLER_CLASS },
};
const OUR_CONTROLLERS = /^k8s\.io\/.*nginx|ingress-nginx|portico/;

/** Of a controller's flags, those that matter here. Throws a `CommanderError` for a value that cannot be used. */
function parseFlags(args: readonly string[], product: Workload['product']): InstallationFlags {
  const command = addTranslationFlags(new Command())
    .addOption(switchFlag('--update-status', '', true))
    .helpOption(false)
    .allowUnknownOption()
    .allowExcessArguments()
    .configureOutput({ writeErr: () => {} })
    .exitOverride();
  // In `dumb-init -- /nginx-ingress-controller`, the `--` belongs to another program.
  command.parse(spellOutSwitches(args.filter((arg) => arg !== '--')), { from: 'user' });
  const flags = command.opts<InstallationFlags>();
  return {
    ...flags,
    ingressClass: flags.ingressClass || USUAL_CLASSES[product].ingressClass,
    controllerClass: flags.controllerClass || USUAL_CLASSES[product].controllerClass,
  };
}

/** A flag that cannot be used, as when it holds an unknown variable, is left out with a note. */
export function installationOf({ name, product, args }: Workload, notes: string[]): Installation {
  const groups: string[][] = [];
  for (const arg of args) {
    if (arg.startsWith('-')) groups.push([arg]);
    else groups.at(-1)?.push(arg);
  }
  const usable = groups.filter((group) => {
    try {
      parseFlags(group, product);
      return true;
    } catch (error) {
      if (!(error instanceof CommanderError)) throw error;
      notes.push(`The flag ${group.join(' ')} of ${name} cannot be used as it stands. Give it here with its value.`);
      return false;
    }
  });
  return { workload: name, flags: parseFlags(usable.flat(), product) };
}

/** A controller of just this class, with every other flag at its default. */
export function assumedInstallation(name: string, { objects }: Reading): Installation {
  const usual = Object.values(USUAL_CLASSES).find(({ ingressClass }) => ingressClass === name);
  const controllerClass = objects.ingressClasses.get(name)?.controller ?? usual?.controllerClass ?? name;
  const own = { ingressClass: name, controllerClass, ingressClassByName: true, ingressClassOnly: true };
  return { flags: { ...parseFlags([], 'portico'), ...own } };
}

export function hasClass({ flags }: Installation, name: string, { objects }: Reading): boolean {
  const found = objects.ingressClasses.get(name);
  if (!found) return flags.ingressClass === name;
  const { ingressClass, controllerClass, ingressClassByName: byName, ingressClassOnly: only } = flags;
  return ownsClass({ ingressClass, controllerClass, byName, only, withoutClass: false }, found);
}

/** The commonest first. */
function classesInUse({ objects }: Reading): string[] {
  const counts = new Map<string, number>();
  for (const ingress of objects.ingresses.values()) {
    const name = classNameOf(ingress);
    if (name !== undefined && !isFromServiceList(ingress)) counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return [...counts].sort(([a, aCount], [b, bCount]) => bCount - aCount || (a < b ? -1 : 1)).map(([name]) => name);
}

function likelyClassesOfCluster(reading: Reading, seesWorkload: boolean): string[] {
  const { ingressClasses } = reading.objects;
  const defined = [...ingressClasses.values()].filter(({ controller }) => OUR_CONTROLLERS.test(controller));
  const undefinedYetUsed = classesInUse(reading).filter(
    (name) => !ingressClasses.get(name) && /nginx|portico/.test(name),
  );
  const isBlind = !seesWorkload && defined.length === 0;
  return [...defined.map(({ name }) => name), ...(isBlind ? undefinedYetUsed : [])];
}

function likelyClassesOfFiles(reading: Reading): string[] {
  return classesInUse(reading).filter(
    (name) => !isOtherProduct(reading.objects.ingressClasses.get(name)?.controller ?? name),
  );
}

export function findInstallations(reading: Reading, notes: string[]): Installation[] {
  const workloads = new Map(reading.workloads.map((workload) => [workload.name, workload]));
  const seen = [...workloads.values()].map((workload) => installationOf(workload, notes));
  const likely = reading.cluster ? likelyClassesOfCluster(reading, seen.length > 0) : likelyClassesOfFiles(reading);
  const assumed = likely
    .filter((name) => !seen.some((installation) => hasClass(installation, name, reading)))
    .map((name) => assumedInstallation(name, reading));
  if (reading.cluster || seen.length > 0) return [...seen, ...assumed];

  // In files, what has no class is worth checking all the same.
  const [commonest = assumedInstallation(USUAL_CLASSES['ingress-nginx'].ingressClass, reading), ...rest] = assumed;
  return [{ flags: { ...commonest.flags, watchIngressWithoutClass: true } }, ...rest];
}
