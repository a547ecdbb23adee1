import type { Fleet } from '../../model/fleet.ts';
import type { HttpSettings } from '../../model/http-settings.ts';
import type { Port, WebPort } from '../../model/port.ts';
import type { HeaderTolerance } from '../../model/route.ts';
import type { Draft } from '../../xds/resource.ts';
import type { HttpConnectionManager, ScopedRoutes } from '../api/generated.ts';
import { extension, pack, seconds } from '../api/pack.ts';
import { CONNECTION_WINDOW_BYTES, STREAM_WINDOW_BYTES } from '../buffers.ts';
import type { ConnectionKind } from '../filters/filter.ts';
import { charactersToDrop, widened } from '../filters/header-names.ts';
import { httpFilters } from '../filters/order.ts';
import { INTERNAL } from '../internal-headers.ts';
import { ADS } from '../names.ts';
import { accessLogsOf } from '../telemetry/access-log.ts';
import { ERROR_LOG_BUCKETS, ownErrorLogs } from '../telemetry/error-log.ts';
import { requestMetricsOf } from '../telemetry/request-metrics.ts';
import { traceExport } from '../telemetry/tracing.ts';
import { arrivalSettings } from './arrival.ts';
import { KEEP_HEADER_CASE } from './header-case.ts';
import { ownReplies } from './own-replies.ts';

export const CONNECTION_MANAGER = 'envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager';

/** The same in every connection manager, so that all share one subscription. */
const SCOPED_ROUTES: ScopedRoutes = {
  name: 'hosts',
  scope_key_builder: {
    fragments: [{ header_value_extractor: { name: INTERNAL.scope, element_separator: ':', index: 0 } }],
  },
  rds_config_source: ADS,
  scoped_rds: { scoped_rds_config_source: ADS },
};

/** By default Envoy writes its tracing decision into the request's id. */
const UNTOUCHED_IDS = pack('envoy.extensions.request_id.uuid.v3.UuidRequestIdConfig', { pack_trace_reason: false });

const DESCRIBING_CERTIFICATE: HttpConnectionManager = {
  forward_client_cert_details: 'SANITIZE_SET',
  set_current_client_cert_details: { subject: true, cert: true },
};

function protocolSettings(http: HttpSettings): HttpConnectionManager {
  return {
    common_http_protocol_options: {
      idle_timeout: seconds(http.idleTimeoutSeconds),
      max_requests_per_connection: http.maxRequestsPerConnection,
      max_headers_count: 1000,
      headers_with_underscores_action: http.allowUnderscores ? 'ALLOW' : 'DROP_HEADER',
    },
    http_protocol_options: {
      ...KEEP_HEADER_CASE,
      allow_custom_methods: true,
      accept_http_10: true,
      default_host_for_http_10: 'localhost',
      ignore_http_11_upgrade: [{ prefix: 'TLS/', ignore_case: true }],
    },
    http2_protocol_options: {
      max_concurrent_streams: http.maxConcurrentStreams,
      initial_stream_window_size: STREAM_WINDOW_BYTES,
      initial_connection_window_size: CONNECTION_WINDOW_BYTES,
    },
    max_request_headers_kb: http.maxRequestHeaderKb,
    request_headers_timeout: seconds(http.headerTimeoutSeconds),
    // arrival.ts gets the other upgrades past this list.
    upgrade_configs: [{ upgrade_type: 'websocket' }],
  };
}

/** A filter chain asks for its connection manager by this name. */
export function connectionManagerName(port: Pick<Port, 'name'>, kind: ConnectionKind): string {
  return kind === 'https-client-ca' ? `${port.name}-client-ca` : port.name;
}

export function connectionKindsOf({ kind }: WebPort): ConnectionKind[] {
  return kind === 'http' ? ['http'] : ['https', 'https-client-ca'];
}

/** `tolerance` is the most that any of the fleet's routes accepts. */
export function connectionManagerOf(
  fleet: Fleet,
  port: WebPort,
  kind: ConnectionKind,
  tolerance: HeaderTolerance,
): Draft {
  const { telemetry } = fleet;
  const http = widened(fleet.http, tolerance);
  const arrival = { kind, port, http, telemetry, droppedInNames: charactersToDrop(fleet.http, tolerance) };
  const manager: HttpConnectionManager = {
    stat_prefix: port.name,
    scoped_routes: SCOPED_ROUTES,
    ...protocolSettings(http),
    ...arrivalSettings(arrival),
    ...(kind === 'https-client-ca' && http.forwardedHeaders.sendsClientCertificate && DESCRIBING_CERTIFICATE),
    generate_request_id: http.generateRequestId || telemetry.tracing !== undefined,
    preserve_external_request_id: true,
    server_header_transformation: http.namesServer ? 'APPEND_IF_ABSENT' : 'PASS_THROUGH',
    request_id_extension: { typed_config: UNTOUCHED_IDS },
    scheme_header_transformation: { match_upstream: true },
    http_filters: httpFilters(arrival),
    local_reply_config: ownReplies(http),
    access_log: [...accessLogsOf(telemetry), ...ownErrorLogs(telemetry), ...requestMetricsOf(telemetry.metrics)],
    tracing: telemetry.tracing && traceExport(telemetry.tracing),
  };
  return {
    message: extension(connectionManagerName(port, kind), CONNECTION_MANAGER, manager),
    clusters: telemetry.tracing && [telemetry.tracing.collector.id],
    tokenBuckets: telemetry.errorLog ? ERROR_LOG_BUCKETS : undefined,
  };
}
