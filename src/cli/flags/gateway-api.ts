import type { Command } from 'commander';
import { DEFAULT_GATEWAY_CONTROLLER } from '../../gateway/options.ts';
import { switchFlag } from './parsers.ts';

export function addGatewayFlags(command: Command): Command {
  return command
    .optionsGroup('Gateway API:')
    .addOption(switchFlag('--gateway-api', "serve the cluster's Gateways too; those in files always are"))
    .option('--gateway-controller-name <name>', 'the controllerName of our GatewayClasses', DEFAULT_GATEWAY_CONTROLLER)
    .optionsGroup('Options:');
}
