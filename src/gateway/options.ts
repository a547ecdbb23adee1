import type { Telemetry } from '../model/telemetry.ts';
import type { ReferenceOptions } from '../references/references.ts';

export const DEFAULT_GATEWAY_CONTROLLER = 'portico.dev/gateway-controller';

/** What the flags decide about Gateways. */
export interface GatewayOptions extends ReferenceOptions {
  /** The `controllerName` of the GatewayClasses to serve. */
  controllerName: string;
  watchNamespace?: string;
  selectsNamespace?: (labels: Record<string, string>) => boolean;
  /** The key of the Gateway that has no proxies of its own, and is served beside the Ingresses. */
  sharedGateway?: string;
  /** One proxy serves all Gateways and the Ingresses, so no two may want the same port. */
  sharesProxy: boolean;
  /** On a shared proxy, these two stand in for the listeners' ports 80 and 443. */
  httpPort: number;
  httpsPort: number;
  ipv6: boolean;
  metrics?: { perHost: boolean; statusClasses: boolean; maxSeries: number };
}

/** What the operator has set for all fleets. */
export interface SharedTelemetry extends Pick<Telemetry, 'errorLog' | 'tracing'> {
  logsRequests: boolean;
}
