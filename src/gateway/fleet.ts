// Each Gateway is a fleet, whose id is the Gateway's key.

import type { Fleet } from '../model/fleet.ts';
import { CERTIFICATE_VERDICT, type HttpSettings } from '../model/http-settings.ts';
import type { GatewayOptions, SharedTelemetry } from './options.ts';
import { gatewayTelemetryOf } from './telemetry.ts';

/** Gateway API leaves these to the implementation. Requests and responses pass with as little change as may be. */
export const GATEWAY_HTTP_SETTINGS: HttpSettings = {
  hasOneLabelWildcards: false,
  proxyProtocol: false,
  proxyHeaderSenders: [],
  forwardedHeaders: { extendsForwardedFor: true, sendsAliases: false, sendsClientCertificate: true },
  // Many CGI programs take Proxy for the address of their own proxy. Backends that ran behind nginx believe the others.
  droppedHeaders: { prefixes: ['ssl-client-'], names: ['proxy', CERTIFICATE_VERDICT] },
  allowUnderscores: true,
  allowDots: true,
  generateRequestId: true,
  routesTrace: true,
  resolvesDots: true,
  maxConcurrentStreams: 128,
  maxRequestHeaderKb: 60,
  headerTimeoutSeconds: 60,
  // Longer than cloud load balancers keep an idle connection by default, so that they close it first.
  idleTimeoutSeconds: 650,
  maxRequestsPerConnection: 0,
  defaultMaxBodyBytes: 0,
  obeysAccelHeaders: false,
  failureStatuses: { timeout: 504, noEndpoint: 503, noBackend: 503, connection: 502 },
  rateLimitStatus: 429,
  namesServer: false,
  compression: [],
};

export function gatewayFleetOf(gateway: string, shared: SharedTelemetry, options: GatewayOptions): Fleet {
  return {
    id: gateway,
    owner: { kind: 'Gateway', key: gateway },
    ipv6: options.ipv6,
    ipv6Disabled: false,
    http: GATEWAY_HTTP_SETTINGS,
    telemetry: gatewayTelemetryOf(gateway, shared, options),
  };
}
