import { DEFAULT_CONTROLLER_CLASS, DEFAULT_INGRESS_CLASS } from '../../ingress/controller-options.ts';
import type { FirewallFlag, GatewayControllerFlag, ReservingFlags, TranslationFlags } from '../../translation/flags.ts';
import type { Workload } from './workloads.ts';

export interface WrittenFlags extends TranslationFlags, ReservingFlags, GatewayControllerFlag, FirewallFlag {
  gatewayApi: boolean;
  updateStatus: boolean;
  electionId: string;
  disableLeaderElection: boolean;
  takeOverLease?: string;
  publishService?: string;
}

export interface InstallationFlags extends WrittenFlags {
  ingressClass: string;
  controllerClass: string;
}

/** The flags that the user wrote. They win over a workload's. */
export type GivenFlags = Partial<TranslationFlags & GatewayControllerFlag>;

/** What the answers need from the command line. */
export interface CommandLine {
  given: GivenFlags;
  /** Reads a workload's arguments as `serve` would. Nothing if a value cannot be used. */
  parse(args: readonly string[]): WrittenFlags | undefined;
}

export interface Installation {
  workload?: Workload;
  flags: InstallationFlags;
}

export const USUAL_CLASSES = {
  'ingress-nginx': { ingressClass: 'nginx', controllerClass: 'k8s.io/ingress-nginx' },
  portico: { ingressClass: DEFAULT_INGRESS_CLASS, controllerClass: DEFAULT_CONTROLLER_CLASS },
};

/** The flags that change what ingress-nginx does with traffic, and that Portico ignores. */
const IGNORED_FLAGS = /^--enable-ssl-chain-completion(=true)?$/;

/** `args` are known to parse. Flags that they lack get the product's defaults. */
export function flagsOf(
  args: readonly string[],
  product: Workload['product'],
  { parse }: CommandLine,
): InstallationFlags {
  const flags = parse(args);
  if (!flags) throw new Error(`These flags parse one by one, but not together: ${args.join(' ')}`);
  return {
    ...flags,
    ingressClass: flags.ingressClass || USUAL_CLASSES[product].ingressClass,
    controllerClass: flags.controllerClass || USUAL_CLASSES[product].controllerClass,
  };
}

/** A flag that cannot be used, as when it holds an unknown variable, is left out with a note. */
export function installationOf(workload: Workload, commandLine: CommandLine, notes: string[]): Installation {
  const { name, product, args } = workload;
  const groups: string[][] = [];
  for (const arg of args) {
    if (arg.startsWith('-')) groups.push([arg]);
    else groups.at(-1)?.push(arg);
  }
  const usable = groups.filter((group) => {
    if (commandLine.parse(group)) return true;
    notes.push(`The flag ${group.join(' ')} of ${name} cannot be used as it stands. Give it here with its value.`);
    return false;
  });
  for (const flag of args.filter((arg) => IGNORED_FLAGS.test(arg))) {
    notes.push(`Portico ignores the flag ${flag} of ${name}.`);
  }
  return { workload, flags: flagsOf(usable.flat(), product, commandLine) };
}
