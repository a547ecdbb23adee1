import { Command, CommanderError } from 'commander';
import type { WrittenFlags } from '../../answers/survey/workload-flags.ts';
import { addGatewayFlags } from './gateway-api.ts';
import { parsePort, parseReference, spellOutSwitches, switchFlag } from './parsers.ts';
import { adminPortFlag, sidecarPortFlag } from './private-ports.ts';
import { addTranslationFlags } from './translation.ts';

/** Of an installed controller's flags, those that matter to the answers. Nothing if a value cannot be used. */
export function parseInstallationFlags(args: readonly string[]): WrittenFlags | undefined {
  const command = addGatewayFlags(addTranslationFlags(new Command()))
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
  try {
    // In `dumb-init -- /nginx-ingress-controller`, the `--` belongs to another program.
    return command.parse(spellOutSwitches(args.filter((arg) => arg !== '--')), { from: 'user' }).opts<WrittenFlags>();
  } catch (error) {
    if (error instanceof CommanderError) return undefined;
    throw error;
  }
}
