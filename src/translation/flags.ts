// The flags that decide what the objects mean. src/cli/flags declares them.

import type { ClassOptions, ControllerOptions } from '../ingress/controller-options.ts';
import { DEFAULT_CONTROLLER_CLASS, DEFAULT_INGRESS_CLASS } from '../ingress/controller-options.ts';
import { parseLabelSelector } from '../objects/label-selector.ts';
import { UserError } from '../support/errors.ts';
import { DEFAULT_PORTS } from '../support/ports.ts';

/** Every command that builds the model takes these flags. */
export interface TranslationFlags {
  ingressClass?: string;
  controllerClass?: string;
  ingressClassByName: boolean;
  ingressClassNames?: string[];
  ingressClassOnly: boolean;
  watchIngressWithoutClass: boolean;
  watchNamespace?: string;
  watchNamespaceSelector?: string;
  annotationsPrefix: string;
  clusterDomain: string;
  configmap?: string;
  tcpServicesConfigmap?: string;
  udpServicesConfigmap?: string;
  defaultBackendService?: string;
  defaultSslCertificate?: string;
  enableSslPassthrough: boolean;
  enableTopologyAwareRouting: boolean;
  disableCatchAll: boolean;
  disableSvcExternalName: boolean;
  httpPort: number;
  httpsPort: number;
  tlsOffloaded: boolean;
  sharedGateway?: string;
}

export interface GatewayControllerFlag {
  gatewayControllerName: string;
}

/** Nothing, which serves every class, for files when no class flag is given. */
function classesOf(flags: TranslationFlags, fromFiles: boolean): ClassOptions | undefined {
  const { ingressClass, controllerClass, ingressClassByName, ingressClassOnly, watchIngressWithoutClass } = flags;
  const isGiven = ingressClass || controllerClass || ingressClassByName || ingressClassOnly || watchIngressWithoutClass;
  if (fromFiles && !isGiven && !flags.ingressClassNames) return undefined;
  return {
    ingressClass: ingressClass || DEFAULT_INGRESS_CLASS,
    controllerClass: controllerClass || DEFAULT_CONTROLLER_CLASS,
    byName: ingressClassByName,
    names: flags.ingressClassNames,
    only: ingressClassOnly,
    withoutClass: watchIngressWithoutClass,
  };
}

/** What the flags leave open is as in the Helm chart's pods. */
export function controllerOptionsOf(flags: TranslationFlags & ReservingFlags, fromFiles: boolean): ControllerOptions {
  if (flags.watchNamespace && flags.watchNamespaceSelector) {
    throw new UserError('--watch-namespace and --watch-namespace-selector exclude each other. Leave one out.');
  }
  if (flags.httpPort === flags.httpsPort) {
    throw new UserError(`--http-port and --https-port are both ${flags.httpPort}. Give each a port of its own.`);
  }
  return {
    classes: classesOf(flags, fromFiles),
    watchNamespace: flags.watchNamespace || undefined,
    selectsNamespace: flags.watchNamespaceSelector ? parseLabelSelector(flags.watchNamespaceSelector) : undefined,
    annotationsPrefix: flags.annotationsPrefix,
    clusterDomain: flags.clusterDomain,
    configMap: flags.configmap || undefined,
    tcpServicesConfigMap: flags.tcpServicesConfigmap || undefined,
    udpServicesConfigMap: flags.udpServicesConfigmap || undefined,
    defaultBackendService: flags.defaultBackendService || undefined,
    defaultCertificate: flags.defaultSslCertificate || undefined,
    sslPassthrough: flags.enableSslPassthrough,
    obeysHints: flags.enableTopologyAwareRouting,
    disableCatchAll: flags.disableCatchAll,
    disableExternalName: flags.disableSvcExternalName,
    httpPort: flags.httpPort,
    httpsPort: flags.httpsPort,
    tlsOffloaded: flags.tlsOffloaded,
    sharedGateway: flags.sharedGateway || undefined,
    ipv6: false,
    reservedPorts: reservedPortsOf(flags),
    fromFiles,
  };
}

export interface FirewallFlag {
  wafSocket?: string;
}

/** For `serve`. Without a controller to ask, the other commands assume that the proxies have a firewall. */
export function lackOfFirewall({ wafSocket }: FirewallFlag): ControllerOptions['lacksFirewall'] {
  return wafSocket ? undefined : { fix: "Set the chart's waf.enabled to true, or give the controller --waf-socket." };
}

/** The ports on Envoy's loopback. The controller, the bootstrap and the sidecar must agree on them. */
export interface PrivatePortFlags {
  adminPort: number;
  sidecarPort: number;
}

/** The flags of `serve` that name ports which Envoy could reach on its loopback. */
export interface ReservingFlags extends Partial<PrivatePortFlags> {
  envoyHealthzPort?: number;
  web?: boolean;
  webPort?: number;
}

/**
 * The ports that no backend may have. They follow from the flags alone, so that all replicas, `check` and `explain`
 * agree.
 */
export function reservedPortsOf(flags: ReservingFlags): number[] {
  const { adminPort = DEFAULT_PORTS.admin, sidecarPort = DEFAULT_PORTS.sidecar } = flags;
  const { envoyHealthzPort = DEFAULT_PORTS.health, web = true, webPort = DEFAULT_PORTS.web } = flags;
  return [adminPort, sidecarPort, envoyHealthzPort, ...(web ? [webPort] : [])];
}
