import { DEFAULT_CERTIFICATE } from '../../model/certificate.ts';
import type { Fleet } from '../../model/fleet.ts';
import { MAIN_FLEET } from '../../model/fleet.ts';
import type { Host } from '../../model/host.ts';
import { SHARED_TABLE } from '../../model/host.ts';
import type { HttpSettings } from '../../model/http-settings.ts';
import type { ObjectRef } from '../../model/owner.ts';
import type { HttpPort, Port, PublicAddress, TlsPort } from '../../model/port.ts';
import { HTTP_PORT, HTTPS_PORT } from '../../model/port.ts';
import type { Problem } from '../../model/problem.ts';
import type { Handshake, ServerName } from '../../model/server-name.ts';
import { serverNameKey } from '../../model/server-name.ts';
import type { Telemetry } from '../../model/telemetry.ts';
import type { ControllerOptions } from '../controller-options.ts';
import { DEFAULT_INGRESS_CLASS } from '../controller-options.ts';
import { accessLogOf, hasErrorLog } from '../features/access-log.ts';
import { DEFAULT_MAX_BODY_BYTES } from '../features/body.ts';
import { clientAddressOf } from '../features/client-address.ts';
import { compressionOf } from '../features/compression.ts';
import { allowsUnderscores, connectionOptions as options } from '../features/connections.ts';
import { rateLimitOptions } from '../features/rate-limit.ts';
import { redirectPortsOf } from '../features/redirect-ports.ts';
import { hstsOf, tlsOptions, tlsSettingsOf } from '../features/tls.ts';
import { traceExportOf } from '../features/tracing.ts';
import type { IngressHost } from '../hosts/hosts.ts';
import { type Values, valueIn } from '../options/values.ts';
import { requestMetricsFor } from './labels.ts';
import { STATUS_PAGE } from './status-page.ts';

/** All Ingresses are served by the main fleet, whose two web ports have the same hosts. */
export interface IngressFleet {
  fleet: Fleet;
  ports: Port[];
  problems: Problem[];
}

/** What concerns every host is told to the ConfigMap of settings, or without one to the IngressClass. */
export function fleetOwnerOf(settings: Values | undefined, { configMap, classes }: ControllerOptions): ObjectRef {
  const key = settings?.owner.key ?? configMap;
  if (key) return { kind: 'ConfigMap', key };
  return { kind: 'IngressClass', key: classes?.ingressClass ?? DEFAULT_INGRESS_CLASS };
}

function httpSettingsOf(settings: Values, { sharedGateway }: ControllerOptions): HttpSettings {
  const keepAlive = valueIn(settings, options.keepAlive);
  return {
    hasOneLabelWildcards: true,
    ...clientAddressOf(settings),
    forwardedHeaders: { extendsForwardedFor: false, sendsAliases: true },
    // Backends believe the first. Many CGI programs take Proxy for the address of their own proxy.
    droppedHeaders: { prefixes: ['ssl-client-'], names: ['proxy'] },
    allowUnderscores: allowsUnderscores(settings),
    allowDots: !valueIn(settings, options.ignoreInvalid),
    generateRequestId: valueIn(settings, options.requestId),

    maxConcurrentStreams: valueIn(settings, options.streams),
    maxRequestHeaderKb: valueIn(settings, options.headerBuffers),
    headerTimeoutSeconds: valueIn(settings, options.headerTimeout),
    idleTimeoutSeconds: keepAlive || options.keepAlive.fallback,
    maxRequestsPerConnection: keepAlive === 0 ? 1 : valueIn(settings, options.keepAliveRequests),
    defaultMaxBodyBytes: DEFAULT_MAX_BODY_BYTES,
    addsLengthUpToBytes: DEFAULT_MAX_BODY_BYTES,

    dropsRepeatedHeaders: true,
    obeysAccelHeaders: true,
    failureStatuses: { timeout: 504, noEndpoint: 503, noBackend: 503, connection: 502 },
    rateLimitStatus: valueIn(settings, rateLimitOptions.status),
    statusPage: STATUS_PAGE,
    hsts: hstsOf(settings),
    expectsRouteHsts: sharedGateway ? true : undefined,
    namesServer: valueIn(settings, options.serverTokens),
    compression: compressionOf(settings),
  };
}

function webPortsOf(settings: Values, controller: ControllerOptions, owner: ObjectRef): [HttpPort, TlsPort] {
  const { httpPort, httpsPort, tlsOffloaded } = controller;
  const common = { fleet: MAIN_FLEET, table: SHARED_TABLE, origin: { object: owner, field: '' } };
  // As in ingress-nginx, TLS counts as having come to port 443, whichever one the proxy listens on.
  const overTls: PublicAddress = { scheme: 'https', port: 443 };
  return [
    {
      ...common,
      kind: 'http',
      name: HTTP_PORT,
      bind: httpPort,
      public: tlsOffloaded ? overTls : { scheme: 'http', port: httpPort },
    },
    {
      ...common,
      kind: 'tls',
      name: HTTPS_PORT,
      bind: httpsPort,
      public: overTls,
      tls: tlsSettingsOf(settings),
      defaultHandshake: { kind: 'terminate', certificate: DEFAULT_CERTIFICATE },
      refusesOtherNames: valueIn(settings, tlsOptions.rejectHandshake),
      idleSeconds: valueIn(settings, options.streamTimeout),
    },
  ];
}

export function ingressFleetOf(settings: Values, controller: ControllerOptions): IngressFleet {
  const problems: Problem[] = [];
  const owner = fleetOwnerOf(settings, controller);
  const ports = [...webPortsOf(settings, controller, owner), ...redirectPortsOf(settings, controller, problems)];
  const ipv6Disabled = valueIn(settings, options.disableIpv6);
  const telemetry: Telemetry = {
    accessLog: accessLogOf(settings, problems),
    errorLog: hasErrorLog(settings),
    tracing: traceExportOf(settings),
    metrics: controller.metrics && requestMetricsFor(controller.metrics),
  };
  const http = httpSettingsOf(settings, controller);
  const fleet = { id: MAIN_FLEET, owner, ipv6: controller.ipv6 && !ipv6Disabled, ipv6Disabled, http, telemetry };
  return { fleet, ports, problems };
}

export function serverNameOf(name: string, handshake: Handshake): ServerName {
  return { fleet: MAIN_FLEET, port: HTTPS_PORT, name, handshake };
}

export function modelHostOf({ name, routes, handshake }: IngressHost): Host {
  const serverName = handshake && serverNameKey(serverNameOf(name, handshake));
  return { fleet: MAIN_FLEET, table: SHARED_TABLE, name, serverName, routes };
}
