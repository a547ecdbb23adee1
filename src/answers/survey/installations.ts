// Which controllers there are: those whose workloads can be seen, and those that only a class hints at.
import { ownsClass } from '../../ingress/parse/classes.ts';
import { classNameOf, isFromServiceList, isOtherProduct } from './claims.ts';
import type { Reading } from './reading.ts';
import type { CommandLine } from './workload-flags.ts';
import { flagsOf, type Installation, installationOf, USUAL_CLASSES } from './workload-flags.ts';

const OUR_CONTROLLERS = /^k8s\.io\/.*nginx|ingress-nginx|portico/;

/** A controller of just this class, with every other flag at its default. */
export function assumedInstallation(name: string, { objects }: Reading, commandLine: CommandLine): Installation {
  const usual = Object.values(USUAL_CLASSES).find(({ ingressClass }) => ingressClass === name);
  const controllerClass = objects.ingressClasses.get(name)?.controller ?? usual?.controllerClass ?? name;
  const own = { ingressClass: name, controllerClass, ingressClassByName: true, ingressClassOnly: true };
  return { flags: { ...flagsOf([], 'portico', commandLine), ...own } };
}

export function hasClass({ flags }: Installation, name: string, { objects }: Reading): boolean {
  const found = objects.ingressClasses.get(name);
  if (!found) return flags.ingressClass === name;
  const { ingressClass, controllerClass, ingressClassByName: byName, ingressClassOnly: only } = flags;
  const names = flags.ingressClassNames;
  return ownsClass({ ingressClass, controllerClass, byName, only, names, withoutClass: false }, found);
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

/** After a cut-over Portico holds ingress-nginx's Lease, without which that writes no status. */
function yieldingLease(installation: Installation, all: readonly Installation[]): Installation {
  const { workload, flags } = installation;
  const lease = `${workload?.namespace}/${flags.electionId}`;
  const isTaken = all.some((other) => other !== installation && other.flags.takeOverLease === lease);
  return isTaken ? { workload, flags: { ...flags, updateStatus: false } } : installation;
}

export function findInstallations(reading: Reading, commandLine: CommandLine, notes: string[]): Installation[] {
  const workloads = new Map(reading.workloads.map((workload) => [workload.name, workload]));
  const declared = [...workloads.values()].map((workload) => installationOf(workload, commandLine, notes));
  const seen = declared.map((installation) => yieldingLease(installation, declared));
  const likely = reading.cluster ? likelyClassesOfCluster(reading, seen.length > 0) : likelyClassesOfFiles(reading);
  const assumed = likely
    .filter((name) => !seen.some((installation) => hasClass(installation, name, reading)))
    .map((name) => assumedInstallation(name, reading, commandLine));
  if (reading.cluster || seen.length > 0) return [...seen, ...assumed];

  // In files, what has no class is worth checking all the same.
  const [commonest = assumedInstallation(USUAL_CLASSES['ingress-nginx'].ingressClass, reading, commandLine), ...rest] =
    assumed;
  return [{ flags: { ...commonest.flags, watchIngressWithoutClass: true } }, ...rest];
}
