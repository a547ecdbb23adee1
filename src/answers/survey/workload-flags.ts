import { Command, CommanderError } from 'commander';
import { parsePort, parseReference, spellOutSwitches, switchFlag } from '../../cli/flags/parsers.ts';
import { adminPortFlag, type ReservingFlags, sidecarPortFlag } from '../../cli/flags/private-ports.ts';
import {
  addTranslationFlags,
  DEFAULT_CONTROLLER_CLASS,
  DEFAULT_INGRESS_CLASS,
  type TranslationFlags,
} from '../../cli/flags/translation.ts';
import type { Workload } from './workloads.ts';

export interface InstallationFlags extends TranslationFlags, ReservingFlags {
  ingressClass: string;
  controllerClass: string;
  updateStatus: boolean;
  electionId: string;
  disableLeaderElection: boolean;
  takeOverLease?: string;
  publishService?: string;
}

export interface Installation {
  workload?: Workload;
  flags: InstallationFlags;
}

export const USUAL_CLASSES = {
  'ingress-nginx': { ingressClass: 'nginx', controllerClass: 'k8s.io/ingress-nginx' },
  portico: { ingressClass: DEFAULT_INGRESS_CLASS, controllerClass: DEFAULT_CONTROLLER_CLASS },
};

/** Those that change what ingress-nginx does with traffic. */
const IGNORED_FLAGS = /^--enable-(topology-aware-routing|ssl-chain-completion)(=true)?$/;

/** Of a controller's flags, those that matter here. Throws a `CommanderError` for a value that cannot be used. */
export function parseFlags(args: readonly string[], product: Workload['product']): InstallationFlags {
  const command = addTranslationFlags(new Command())
    .addOption(switchFlag('--update-status', '', true))
    .option('--election-id <name>', '', 'ingress-controller-leader')
    .addOption(switchFlag('--disable-leader-election', ''))
    .option('--take-over-lease <lease>')
    .option('--publish-service <service>', '', parseReference)
    .addOption(adminPortFlag())
    .addOption(sidecarPortFlag())
    .option('--envoy-healthz-port <port>', '', parsePort)
    .addOption(switchFlag('--web', '', true))
    .option('--web-port <port>', '', parsePort)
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
export function installationOf(workload: Workload, notes: string[]): Installation {
  const { name, product, args } = workload;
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
  for (const flag of args.filter((arg) => IGNORED_FLAGS.test(arg))) {
    notes.push(`Portico ignores the flag ${flag} of ${name}.`);
  }
  return { workload, flags: parseFlags(usable.flat(), product) };
}
