// Which controllers serve Gateways: those that run with --gateway-api, and those that only a class hints at.

import { DEFAULT_GATEWAY_CONTROLLER } from '../../gateway/options.ts';
import type { ClassOptions } from '../../ingress/controller-options.ts';
import { controllerOptionsOf, lackOfFirewall } from '../../translation/flags.ts';
import type { Inventory } from './inventory.ts';
import type { GatewayController, InstalledController } from './survey.ts';
import { type CommandLine, flagsOf, type GivenFlags, type Installation } from './workload-flags.ts';

/** No real class can have this name. */
const NO_CLASS = '(none)';
const NO_INGRESSES: ClassOptions = {
  ingressClass: NO_CLASS,
  controllerClass: NO_CLASS,
  byName: false,
  only: true,
  withoutClass: false,
};

function gatewayControllerOf(
  { workload, flags }: Installation,
  given: GivenFlags,
  { cluster }: Inventory,
): GatewayController {
  // A namespace's routes attach to Gateways elsewhere, so in a cluster --watch-namespace only picks what is told.
  const { watchNamespace, ...unscoped } = given;
  const options = controllerOptionsOf({ ...flags, ...(cluster ? unscoped : given) }, !cluster);
  const name = flags.gatewayControllerName;
  return {
    name,
    workload: workload?.name,
    options: {
      ...options,
      classes: NO_INGRESSES,
      configMap: undefined,
      tcpServicesConfigMap: undefined,
      udpServicesConfigMap: undefined,
      defaultBackendService: undefined,
      defaultCertificate: undefined,
      gatewayController: name,
      lacksFirewall: workload && lackOfFirewall(flags),
      proxyPerGateway: true,
    },
    isSwitchedOff: false,
  };
}

function likelyNames({ cluster, objects }: Inventory): string[] {
  const named = [...objects.gatewayClasses.values()].map(({ spec }) => spec.controllerName);
  const ours = [...new Set(named)].filter((name) => name.startsWith(DEFAULT_GATEWAY_CONTROLLER)).sort();
  return cluster && ours.length > 0 ? ours : [DEFAULT_GATEWAY_CONTROLLER];
}

export function findGatewayControllers(
  inventory: Inventory,
  installations: readonly Installation[],
  commandLine: CommandLine,
): GatewayController[] {
  const { given } = commandLine;
  const asked = given.gatewayControllerName;
  const porticos = installations.filter(({ workload }) => workload?.product === 'portico');
  const serving = porticos.filter(({ flags }) => flags.gatewayApi || flags.sharedGateway || given.sharedGateway);
  const installed = serving.filter(({ flags }) => asked === undefined || flags.gatewayControllerName === asked);
  if (installed.length > 0) return installed.map((installation) => gatewayControllerOf(installation, given, inventory));

  const isSwitchedOff = porticos.length > 0 && serving.length === 0;
  return (asked === undefined ? likelyNames(inventory) : [asked]).map((gatewayControllerName) => {
    const flags = { ...flagsOf([], 'portico', commandLine), gatewayControllerName };
    return { ...gatewayControllerOf({ flags }, given, inventory), isSwitchedOff };
  });
}

/** `controllers` are those of Ingresses, the likeliest first. */
export function withSharing(
  gateways: GatewayController,
  controllers: readonly InstalledController[],
): GatewayController {
  if (!gateways.options.sharedGateway) return gateways;
  const sharesWith = controllers.find(
    ({ workload }) => gateways.workload === undefined || workload === gateways.workload,
  );
  return { ...gateways, sharesWith };
}

/** Nothing if all the Gateways are other controllers'. */
export function switchedOffNote(controllers: readonly GatewayController[], { objects }: Inventory): string[] {
  const hasGateway = [...objects.gateways.values()].some(({ spec }) => {
    const named = objects.gatewayClasses.get(spec.gatewayClassName)?.spec.controllerName;
    return controllers.some(({ name, isSwitchedOff }) => isSwitchedOff && (named ?? name) === name);
  });
  if (!hasGateway) return [];
  return ['Portico runs without --gateway-api, so it serves no Gateway. In the chart, set gatewayAPI.enabled=true.'];
}
