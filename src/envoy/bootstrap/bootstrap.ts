import { isIP } from 'node:net';
import type { AdsAddress } from '../../support/ads-address.ts';
import { nodeClusterOf } from '../../xds/identity.ts';
import type { Address, Bootstrap, Cluster, OverloadManager } from '../api/generated.ts';
import { extension, pack, seconds } from '../api/pack.ts';
import { UPSTREAM_OPTIONS } from '../clusters/cluster.ts';
import { SPOOL_SWITCH } from '../filters/spool.ts';
import { ADS } from '../names.ts';
import { requestMetricBuckets } from '../telemetry/request-metrics.ts';
import { type AdsTls, adsSocket } from './ads-tls.ts';
import type { Pod } from './pod.ts';

export interface BootstrapOptions {
  ads: AdsAddress;
  tls?: AdsTls;
  nodeId: string;
  /** It counts only where ADS is local and has no TLS. Elsewhere the client's certificate decides. */
  fleet?: string;
  /** The `prefix` of the fleet's request metrics. */
  metricsPrefix: string;
  adminPort: number;
  pod?: Omit<Pod, 'adminPort'>;
  /** Clients' connections, over all listeners. */
  maxConnections: number;
  /** Near this size Envoy refuses new requests rather than be killed. */
  maxHeapBytes?: number;
  /** Whether the sidecar at the pod's `sidecarPort` spools uploads. */
  spools?: boolean;
}

export const DEFAULT_MAX_CONNECTIONS = 100_000;

/** No backend's id has a space in it. */
const ADS_CLUSTER = 'portico ads';
const HEAP_MONITOR = 'envoy.resource_monitors.fixed_heap';
const MAX_REGEX_PROGRAM_SIZE = 100_000;
/** Without it, Envoy keeps up to 100 MB that it has freed, as it has after reading a large configuration. */
const BYTES_RELEASED_PER_SECOND = 16 * 2 ** 20;

/** These exist for each backend, host or certificate, and would take more memory than the configuration. */
const EXCLUDED_STATS = ['cluster.', 'vhost.', 'sds.', 'filter_chain_manager.', 'filter_chain.'];
/** Probes and scrapes are not traffic. */
const ADMIN_STATS = ['http.admin.', 'listener.admin.'];

/** Envoy takes labels from a listener's TLS statistics, but not from those of a filter chain that came by FCDS. */
const TLS_TAGS = Object.entries({
  ssl_cipher: '^ssl\\.ciphers(\\.(.+))$',
  ssl_curve: '^ssl\\.curves(\\.(.+))$',
  ssl_sigalg: '^ssl\\.sigalgs(\\.(.+))$',
  ssl_version: '^ssl\\.versions(\\.(.+))$',
  tls_certificate: '^ssl\\.certificate(\\.(.+))\\.\\w+$',
}).map(([label, regex]) => ({ tag_name: `envoy.${label}`, regex }));

/** Pages that only read, and the two steps of a shutdown. Envoy matches the query too. */
const ADMIN_PATHS = {
  exact: ['/', '/help', '/ready', '/certs', '/memory', '/runtime', '/server_info', '/healthcheck/fail'],
  prefix: ['/stats', '/config_dump', '/clusters', '/listeners', '/init_dump', '/drain_listeners'],
};

function addressOf(ads: AdsAddress): Address {
  if ('socketPath' in ads) return { pipe: { path: ads.socketPath } };
  return { socket_address: { address: ads.host, port_value: ads.port } };
}

function discoveryOf(ads: AdsAddress): Cluster {
  if ('socketPath' in ads || isIP(ads.host)) return { type: 'STATIC' };
  const type = 'envoy.extensions.clusters.dns.v3.DnsCluster';
  return { cluster_type: extension('envoy.cluster.dns', type, { dns_lookup_family: 'V4_PREFERRED' }) };
}

function adsCluster({ ads, tls }: BootstrapOptions): Cluster {
  const keepalive = { interval: seconds(10), timeout: seconds(20) };
  return {
    name: ADS_CLUSTER,
    ...discoveryOf(ads),
    connect_timeout: seconds(2),
    transport_socket: tls && adsSocket(tls),
    load_assignment: {
      cluster_name: ADS_CLUSTER,
      endpoints: [{ lb_endpoints: [{ endpoint: { address: addressOf(ads) } }] }],
    },
    typed_extension_protocol_options: {
      [UPSTREAM_OPTIONS]: pack(UPSTREAM_OPTIONS, {
        explicit_http_config: { http2_protocol_options: { connection_keepalive: keepalive } },
      }),
    },
  };
}

function overloadManager({ maxConnections, maxHeapBytes }: BootstrapOptions): OverloadManager {
  const connections = extension(
    'envoy.resource_monitors.global_downstream_max_connections',
    'envoy.extensions.resource_monitors.downstream_connections.v3.DownstreamConnectionsConfig',
    { max_active_downstream_connections: maxConnections },
  );
  if (maxHeapBytes === undefined) return { resource_monitors: [connections] };
  const heap = extension(HEAP_MONITOR, 'envoy.extensions.resource_monitors.fixed_heap.v3.FixedHeapConfig', {
    max_heap_size_bytes: maxHeapBytes,
  });
  // A connection costs memory even when its requests are refused.
  const shares = { shrink_heap: 0.9, stop_accepting_requests: 0.98, reject_incoming_connections: 1 };
  return {
    // In Envoy's default of a second, a burst can take more memory than is left.
    refresh_interval: seconds(0.1),
    resource_monitors: [connections, heap],
    actions: Object.entries(shares).map(([action, value]) => ({
      name: `envoy.overload_actions.${action}`,
      triggers: [{ name: HEAP_MONITOR, threshold: { value } }],
    })),
  };
}

/** What Envoy starts from. All else comes over ADS. */
export function renderBootstrap(options: BootstrapOptions): Bootstrap {
  const controller = {
    cluster_name: ADS_CLUSTER,
    authority: 'portico',
    retry_policy: { retry_back_off: { base_interval: seconds(0.1), max_interval: seconds(2) } },
  };
  const regexLimits = { error_level: MAX_REGEX_PROGRAM_SIZE, warn_level: MAX_REGEX_PROGRAM_SIZE };
  const static_layer = { re2: { max_program_size: regexLimits }, ...(options.spools && { [SPOOL_SWITCH]: 100 }) };
  const event_log_path = options.pod?.ejectionPipe;
  return {
    node: {
      id: options.nodeId,
      cluster: nodeClusterOf(options.fleet),
      metadata: { ...options.pod, adminPort: options.adminPort },
    },
    admin: {
      address: { socket_address: { address: '127.0.0.1', port_value: options.adminPort } },
      ignore_global_conn_limit: true,
      allow_paths: [
        ...ADMIN_PATHS.exact.map((exact) => ({ exact })),
        ...ADMIN_PATHS.prefix.map((prefix) => ({ prefix })),
      ],
    },
    static_resources: { clusters: [adsCluster(options)] },
    dynamic_resources: {
      ads_config: {
        api_type: 'DELTA_GRPC',
        transport_api_version: 'V3',
        set_node_on_first_message_only: true,
        grpc_services: [{ envoy_grpc: controller }],
      },
      cds_config: ADS,
      lds_config: ADS,
    },
    cluster_manager: {
      enable_deferred_cluster_creation: true,
      outlier_detection: event_log_path ? { event_log_path } : undefined,
    },
    deferred_stat_options: { enable_deferred_creation_stats: true },
    stats_config: {
      stats_tags: TLS_TAGS,
      stats_matcher: {
        exclusion_list: { patterns: [...EXCLUDED_STATS, ...ADMIN_STATS].map((prefix) => ({ prefix })) },
      },
      histogram_bucket_settings: requestMetricBuckets(options.metricsPrefix),
    },
    // No sink needs a periodic flush, which would run on the thread that applies changes.
    stats_flush_on_admin: true,
    memory_allocator_manager: { bytes_to_release: BYTES_RELEASED_PER_SECOND },
    overload_manager: overloadManager(options),
    layered_runtime: { layers: [{ name: 'portico', static_layer }] },
  };
}
