import type { Edge } from '../../model/edge.ts';
import type { HeaderTolerance } from '../../model/route.ts';
import type { Draft } from '../../xds/resource.ts';
import type { HttpConnectionManager, ScopedRoutes } from '../api/generated.ts';
import { extension, pack, seconds } from '../api/pack.ts';
import { CONNECTION_WINDOW_BYTES, STREAM_WINDOW_BYTES } from '../buffers.ts';
import type { ConnectionKind } from '../filters/filter.ts';
import { charactersToDrop, widened } from '../filters/header-names.ts';
import { httpFilters } from '../filters/order.ts';
import { ADS, INTERNAL } from '../names.ts';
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

function protocolSettings(edge: Edge): HttpConnectionManager {
  return {
    common_http_protocol_options: {
      idle_timeout: seconds(edge.idleTimeoutSeconds),
      max_requests_per_connection: edge.maxRequestsPerConnection,
      max_headers_count: 1000,
      headers_with_underscores_action: edge.allowUnderscores ? 'ALLOW' : 'DROP_HEADER',
    },
    http_protocol_options: {
      ...KEEP_HEADER_CASE,
      allow_custom_methods: true,
      accept_http_10: true,
      default_host_for_http_10: 'localhost',
      ignore_http_11_upgrade: [{ prefix: 'TLS/', ignore_case: true }],
    },
    http2_protocol_options: {
      max_concurrent_streams: edge.maxConcurrentStreams,
      initial_stream_window_size: STREAM_WINDOW_BYTES,
      initial_connection_window_size: CONNECTION_WINDOW_BYTES,
    },
    max_request_headers_kb: edge.maxRequestHeaderKb,
    request_headers_timeout: seconds(edge.headerTimeoutSeconds),
    // arrival.ts gets the other upgrades past this list.
    upgrade_configs: [{ upgrade_type: 'websocket' }],
  };
}

export function connectionManagerOf(kind: ConnectionKind, strictEdge: Edge, tolerance: HeaderTolerance): Draft {
  const edge = widened(strictEdge, tolerance);
  const arrival = { kind, edge, droppedInNames: charactersToDrop(strictEdge, tolerance) };
  const manager: HttpConnectionManager = {
    stat_prefix: kind === 'http' ? 'http' : 'https',
    scoped_routes: SCOPED_ROUTES,
    ...protocolSettings(edge),
    ...arrivalSettings(arrival),
    generate_request_id: edge.generateRequestId || edge.tracing !== undefined,
    preserve_external_request_id: true,
    server_header_transformation: edge.namesServer ? 'APPEND_IF_ABSENT' : 'PASS_THROUGH',
    request_id_extension: { typed_config: UNTOUCHED_IDS },
    scheme_header_transformation: { match_upstream: true },
    http_filters: httpFilters(arrival),
    local_reply_config: ownReplies(edge),
    access_log: [...accessLogsOf(edge), ...ownErrorLogs(edge), ...requestMetricsOf(edge.metrics)],
    tracing: edge.tracing && traceExport(edge.tracing),
  };
  return {
    message: extension(kind, CONNECTION_MANAGER, manager),
    clusters: edge.tracing && [edge.tracing.collector.id],
    tokenBuckets: edge.errorLog ? ERROR_LOG_BUCKETS : undefined,
  };
}
