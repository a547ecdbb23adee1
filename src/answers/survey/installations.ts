// Which controllers there are: those whose workloads can be seen, and those that only a class hints at.

import { classNameOf } from '../../ingress/parse/classes.ts';
import { isFromServiceList, isOtherProduct, takesClass } from './claims.ts';
import type { Inventory } from './inventory.ts';
import type { CommandLine } from './workload-flags.ts';
import { flagsOf, type Installation, installationOf, USUAL_CLASSES } from './workload-flags.ts';

const OUR_CONTROLLERS = /^k8s\.io\/.*nginx|ingress-nginx|portico/;

/** A controller of just this class, with every other flag at its default. */
export function assumedInstallation(name: string, { objects }: Inventory, commandLine: CommandLine): Installation {
  const usual = Object.values(USUAL_CLASSES).find(({ ingressClass }) => ingressClass === name);
  const controllerClass = objects.ingressClasses.get(name)?.controller ?? usual?.controllerClass ?? name;
  const own = { ingressClass: name, controllerClass, ingressClassByName: true, ingressClassOnly: true };
  return { flags: { ...flagsOf([], 'portico', commandLine), ...own } };
}

export function hasClass({ flags }: Installation, name: string, { objects }: Inventory): boolean {
  const { ingressClass, controllerClass, ingressClassByName: byName, ingressClassOnly: only } = flags;
  const names = flags.ingressClassNames;
  return takesClass({ ingressClass, controllerClass, byName, only, names, withoutClass: false }, name, objects);
}

/** The class names that Ingresses give, the commonest first. */
function classesInUse({ objects }: Inventory): string[] {
  const counts = new Map<string, number>();
  for (const ingress of objects.ingresses.values()) {
    const name = classNameOf(ingress);
    if (name !== undefined && !isFromServiceList(ingress)) counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return [...counts].sort(([a, aCount], [b, bCount]) => bCount - aCount || (a < b ? -1 : 1)).map(([name]) => name);
}

function likelyClassesOfCluster(inventory: Inventory, seesWorkload: boolean): string[] {
  const { ingressClasses } = inventory.objects;
  const defined = [...ingressClasses.values()].filter(({ controller }) => OUR_CONTROLLERS.test(controller));
  const undefinedYetUsed = classesInUse(inventory).filter(
    (name) => !ingressClasses.get(name) && /nginx|portico/.test(name),
  );
  const isBlind = !seesWorkload && defined.length === 0;
  return [...defined.map(({ name }) => name), ...(isBlind ? undefinedYetUsed : [])];
}

function likelyClassesOfFiles(inventory: Inventory): string[] {
  return classesInUse(inventory).filter(
    (name) => !isOtherProduct(inventory.objects.ingressClasses.get(name)?.controller ?? name),
  );
}

/** An ingress-nginx writes no status once Portico has taken over its Lease, whatever its own flags say. */
function yieldingLease(installation: Installation, all: readonly Installation[]): Installation {
  const { workload, flags } = installation;
  const lease = `${workload?.namespace}/${flags.electionId}`;
  const isTaken = all.some((other) => other !== installation && other.flags.takeOverLease === lease);
  return isTaken ? { workload, flags: { ...flags, updateStatus: false } } : installation;
}

export function findInstallations(inventory: Inventory, commandLine: CommandLine, notes: string[]): Installation[] {
  const workloads = new Map(inventory.workloads.map((workload) => [workload.name, workload]));
  const declared = [...workloads.values()].map((workload) => installationOf(workload, commandLine, notes));
  const seen = declared.map((installation) => yieldingLease(installation, declared));
  const likely = inventory.cluster
    ? likelyClassesOfCluster(inventory, seen.length > 0)
    : likelyClassesOfFiles(inventory);
  const assumed = likely
    .filter((name) => !seen.some((installation) => hasClass(installation, name, inventory)))
    .map((name) => assumedInstallation(name, inventory, commandLine));
  if (inventory.cluster || seen.length > 0) return [...seen, ...assumed];

  // In files, what has no class is worth checking all the same.
  const [first, ...rest] = assumed;
  const commonest = first ?? assumedInstallation(USUAL_CLASSES['ingress-nginx'].ingressClass, inventory, commandLine);
  return [{ flags: { ...commonest.flags, watchIngressWithoutClass: true } }, ...rest];
}
