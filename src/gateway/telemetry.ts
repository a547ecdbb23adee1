// What a Gateway's Envoys tell about their requests.

import type { Labels } from '../model/backend.ts';
import type { ObjectRef } from '../model/owner.ts';
import type { AccessLog, RequestMetrics, Telemetry } from '../model/telemetry.ts';
import type { Variable } from '../model/text.ts';
import { splitKey } from '../objects/keys.ts';
import type { GatewayOptions, SharedTelemetry } from './options.ts';

export const GATEWAY_METRICS_PREFIX = 'portico_gateway';

/** `rule` is its name, or else its index. */
export function routeLabelsOf({ kind, key }: ObjectRef, rule: string): Labels {
  const [namespace, name] = splitKey(key);
  return { route_kind: kind, route_namespace: namespace, route: name, rule };
}

export const NO_ROUTE_LABELS: Labels = { route_kind: '', route_namespace: '', route: '', rule: '' };

const LOGGED: Record<string, Variable> = {
  time: { fact: 'isoTime' },
  client: { fact: 'clientAddress' },
  method: { fact: 'method' },
  host: { fact: 'authority' },
  uri: { fact: 'rawUri' },
  protocol: { fact: 'protocol' },
  status: { fact: 'status' },
  bytesReceived: { fact: 'bytesReceived' },
  bytesSent: { fact: 'bytesSent' },
  seconds: { fact: 'duration' },
  route: { fact: 'routeName' },
  backend: { fact: 'lastBackendAddress' },
  flags: { fact: 'responseFlags' },
  userAgent: { fact: 'header', name: 'user-agent' },
  requestId: { fact: 'requestId' },
  traceId: { fact: 'traceId' },
};

/** One JSON object on each line. All its values are strings, since any may be missing. */
function accessLogFor(gateway: string): AccessLog {
  const fields = Object.entries(LOGGED).flatMap(([name, variable]) => [`,"${name}":"`, variable, '"']);
  return { format: [`{"gateway":"${gateway}"`, ...fields, '}'], escape: 'json', skipUris: [] };
}

function metricsFor(gateway: string, options: NonNullable<GatewayOptions['metrics']>): RequestMetrics {
  const [namespace, name] = splitKey(gateway);
  return {
    prefix: GATEWAY_METRICS_PREFIX,
    routeLabels: [...Object.keys(NO_ROUTE_LABELS), ...(options.perHost ? ['host'] : [])],
    countedIfLabelled: 'route',
    backendLabels: [],
    fixedLabels: { gateway_namespace: namespace, gateway: name },
    statusClasses: options.statusClasses,
    maxSeries: options.maxSeries,
  };
}

export function gatewayTelemetryOf(gateway: string, shared: SharedTelemetry, { metrics }: GatewayOptions): Telemetry {
  const { logsRequests, errorLog, tracing } = shared;
  return {
    accessLog: logsRequests ? accessLogFor(gateway) : undefined,
    errorLog,
    tracing: tracing && { ...tracing, serviceName: gateway },
    metrics: metrics && metricsFor(gateway, metrics),
  };
}
