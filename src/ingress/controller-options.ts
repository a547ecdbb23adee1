import type { ReferenceOptions } from '../references/references.ts';
import type { MetricsOptions } from './fleet/labels.ts';

export const DEFAULT_ANNOTATIONS_PREFIX = 'nginx.ingress.kubernetes.io';

export const DEFAULT_INGRESS_CLASS = 'portico';
export const DEFAULT_CONTROLLER_CLASS = 'portico.dev/controller';
export const DEFAULT_CLUSTER_DOMAIN = 'cluster.local';

/** The flags that decide which Ingresses this controller serves. */
export interface ClassOptions {
  controllerClass: string;
  ingressClass: string;
  /** `--ingress-class-by-name`: also serve the IngressClass named `ingressClass`, whatever its controller. */
  byName: boolean;
  /** IngressClasses that are served whatever their controller. */
  names?: readonly string[];
  /** Serve no IngressClass but those named by `ingressClass` and `names`. */
  only: boolean;
  /** Serve Ingresses that name no class. */
  withoutClass: boolean;
}

/** What the flags decide about the translation. References are `namespace/name`. */
export interface ControllerOptions extends ReferenceOptions {
  /** If absent, every Ingress is served. */
  classes?: ClassOptions;
  watchNamespace?: string;
  selectsNamespace?: (labels: Record<string, string>) => boolean;
  annotationsPrefix: string;
  /** What the cluster's DNS puts after `NAME.NAMESPACE.svc`. */
  clusterDomain: string;
  configMap?: string;
  tcpServicesConfigMap?: string;
  udpServicesConfigMap?: string;
  defaultBackendService?: string;
  defaultCertificate?: string;
  sslPassthrough: boolean;
  disableCatchAll: boolean;
  httpPort: number;
  httpsPort: number;
  /** A load balancer ends TLS, so what arrives on `httpPort` was sent as HTTPS. */
  tlsOffloaded?: boolean;
  ipv6: boolean;
  metrics?: MetricsOptions;
  /** The `controllerName` of the GatewayClasses to serve. If absent, Gateway API is not served. */
  gatewayController?: string;
  /** The key of the Gateway that has no proxies of its own, and is served beside the Ingresses. */
  sharedGateway?: string;
  /** Gateways in files are taken as a cluster would serve them, each on an address of its own. */
  proxyPerGateway?: true;
}
