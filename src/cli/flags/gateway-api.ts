import type { Command } from 'commander';
import { DEFAULT_GATEWAY_CONTROLLER } from '../../gateway/options.ts';
import { switchFlag } from './parsers.ts';

export function addGatewayControllerFlag(command: Command): Command {
  const help = 'the controllerName of our GatewayClasses';
  return command.option('--gateway-controller-name <name>', help, DEFAULT_GATEWAY_CONTROLLER);
}

export function addGatewayFlags(command: Command): Command {
  command
    .optionsGroup('Gateway API:')
    .addOption(switchFlag('--gateway-api', "serve the cluster's Gateways too; those in files always are"));
  return addGatewayControllerFlag(command).optionsGroup('Options:');
}
