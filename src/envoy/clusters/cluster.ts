import { isIP } from 'node:net';
import type { Backend, BackendSettings, Endpoint, Target } from '../../model/backend.ts';
import { constant } from '../../protobuf/encode.ts';
import type { Draft } from '../../xds/resource.ts';
import type { Cluster, ClusterLoadAssignment, LbEndpoint, TransportSocket } from '../api/generated.ts';
import { extension, pack, seconds } from '../api/pack.ts';
import {
  CONNECTION_BUFFER_BYTES,
  CONNECTION_WINDOW_BYTES,
  MIRROR_BUFFER_BYTES,
  STREAM_WINDOW_BYTES,
} from '../buffers.ts';
import { clusterFilters } from '../filters/upstream.ts';
import { KEEP_HEADER_CASE } from '../http/header-case.ts';
import { ADS, BACKEND_METADATA, METADATA, SIDECAR_CLUSTER } from '../names.ts';
import { clientSocket } from '../secrets/tls.ts';
import { failingAnswersOf, healthOf } from './health.ts';

export const UPSTREAM_OPTIONS = 'envoy.extensions.upstreams.http.v3.HttpProtocolOptions';
const POLICIES = { 'round-robin': undefined, 'least-request': 'LEAST_REQUEST', hash: 'MAGLEV' } as const;

/** Lua lists groups for a request, and Envoy takes the first that exists. So no route changes with the number of pods. */
const BY_GROUP: Cluster['lb_subset_config'] = {
  subset_selectors: [{ keys: ['group'], fallback_policy: 'NO_FALLBACK' }],
  list_as_any: true,
  metadata_fallback_policy: 'FALLBACK_LIST',
  // For a request without a list, as on a connection that is older than the script.
  fallback_policy: 'ANY_ENDPOINT',
};

const MANY = 2 ** 30;
export const NO_CIRCUIT_BREAKERS = constant({
  thresholds: [{ max_connections: MANY, max_pending_requests: MANY, max_requests: MANY, max_retries: MANY }],
});

const USUAL_LIMITS: Cluster = {
  per_connection_buffer_limit_bytes: CONNECTION_BUFFER_BYTES,
  circuit_breakers: NO_CIRCUIT_BREAKERS,
};

const MAX_MIRRORED_REQUESTS = 1024;

/** Envoy pauses a request whenever its mirror is not ready for more. These limits give up the copy instead. */
const MIRROR_LIMITS: Cluster = {
  per_connection_buffer_limit_bytes: MIRROR_BUFFER_BYTES,
  per_connection_buffer_high_watermark_timeout: seconds(0.1),
  connect_timeout: seconds(1),
  circuit_breakers: { thresholds: [{ max_connections: MANY, max_requests: MAX_MIRRORED_REQUESTS }] },
};

function limitsOf({ role, circuitLimits }: BackendSettings): Cluster {
  if (role === 'mirror') return MIRROR_LIMITS;
  if (!circuitLimits) return USUAL_LIMITS;
  const threshold = {
    max_connections: circuitLimits.maxConnections ?? MANY,
    max_pending_requests: circuitLimits.maxPendingRequests ?? MANY,
    max_requests: circuitLimits.maxRequests ?? MANY,
    max_retries: MANY,
  };
  return { ...USUAL_LIMITS, circuit_breakers: { thresholds: [threshold] } };
}

const HTTP2_WINDOWS = constant({
  initial_stream_window_size: STREAM_WINDOW_BYTES,
  initial_connection_window_size: CONNECTION_WINDOW_BYTES,
});

const FROM_EDS: Cluster = { type: 'EDS', eds_cluster_config: constant({ eds_config: ADS }) };

/** The proxy's own pod and the cloud's metadata service, which a name that a client chose must not lead to. */
const LOCAL_RANGES = ['0.0.0.0/8', '127.0.0.0/8', '169.254.0.0/16', '::/127', '::ffff:0:0/96', 'fe80::/10'].map(
  (range) => {
    const [address_prefix, length] = range.split('/');
    return { address_prefix, prefix_len: Number(length) };
  },
);

/** A final dot would do the same, but cannot be added to a Host, and would hide a name from /etc/hosts. */
const NO_SEARCH_LIST = extension('cares', 'envoy.extensions.network.dns_resolver.cares.v3.CaresDnsResolverConfig', {
  dns_resolver_options: { no_default_search_domain: true },
});

const ANY_HOST: Cluster = {
  lb_policy: 'CLUSTER_PROVIDED',
  cluster_type: extension(
    'envoy.clusters.dynamic_forward_proxy',
    'envoy.extensions.clusters.dynamic_forward_proxy.v3.ClusterConfig',
    {
      allow_insecure_cluster_options: true,
      dns_cache_config: {
        // Envoy refuses other settings under a name that it knows, so they need a new one.
        name: 'any-absolute-host',
        typed_dns_resolver_config: NO_SEARCH_LIST,
        dns_lookup_family: 'V4_PREFERRED',
        max_hosts: 10_000,
        resolved_address_filter: { ranges: LOCAL_RANGES },
      },
    },
  ),
};

function byDns(isAbsolute: boolean): Cluster['cluster_type'] {
  return extension('envoy.cluster.dns', 'envoy.extensions.clusters.dns.v3.DnsCluster', {
    respect_dns_ttl: true,
    dns_lookup_family: 'V4_PREFERRED',
    typed_dns_resolver_config: isAbsolute ? NO_SEARCH_LIST : undefined,
  });
}

export function lbEndpointOf({ address, port, weight, groups }: Endpoint): LbEndpoint {
  return {
    endpoint: { address: { socket_address: { address, port_value: port } } },
    load_balancing_weight: weight,
    metadata: groups && { filter_metadata: { 'envoy.lb': { group: groups } } },
  };
}

export function assignmentOf(name: string, endpoints: readonly Endpoint[]): ClusterLoadAssignment {
  return { cluster_name: name, endpoints: [{ lb_endpoints: endpoints.map(lbEndpointOf) }] };
}

/** Those that Envoy must ask DNS for. */
function namesOf(target: Target): string[] {
  return target.kind === 'servers' ? target.servers.map(({ address }) => address).filter((name) => !isIP(name)) : [];
}

const needsDns = (target: Target): boolean => namesOf(target).length > 0;

function discoveryOf(name: string, target: Target): Cluster {
  if (target.kind === 'pods') return FROM_EDS;
  if (target.kind === 'anyHost') return ANY_HOST;
  const load_assignment = assignmentOf(name, target.servers);
  if (!needsDns(target)) return { type: 'STATIC', load_assignment };
  return { cluster_type: byDns(target.absolute === true), load_assignment };
}

function socketOf({ tls, protocol, proxyProtocol }: BackendSettings): TransportSocket | undefined {
  if (!proxyProtocol) return tls && clientSocket(tls, protocol);
  return extension(
    'proxy_protocol',
    'envoy.extensions.transport_sockets.proxy_protocol.v3.ProxyProtocolUpstreamTransport',
    {
      config: {},
      transport_socket: extension('raw', 'envoy.extensions.transport_sockets.raw_buffer.v3.RawBuffer', {}),
    },
  );
}

function httpOptionsOf(backend: Backend): Cluster['typed_extension_protocol_options'] {
  const { target, settings } = backend;
  if (settings.protocol === 'stream') return undefined;
  const options = pack(UPSTREAM_OPTIONS, {
    common_http_protocol_options: {
      idle_timeout: seconds(settings.idleTimeoutSeconds),
      max_requests_per_connection: settings.maxRequestsPerConnection,
      max_connection_duration: settings.maxConnectionSeconds ? seconds(settings.maxConnectionSeconds) : undefined,
      max_response_headers_kb: settings.maxResponseHeaderKb,
      max_headers_count: 1000,
    },
    explicit_http_config:
      settings.protocol === 'http2'
        ? { http2_protocol_options: HTTP2_WINDOWS }
        : { http_protocol_options: KEEP_HEADER_CASE },
    upstream_http_protocol_options: target.kind === 'anyHost' && settings.tls ? { auto_sni: true } : undefined,
    http_filters: clusterFilters(settings),
    outlier_detection: failingAnswersOf(backend),
  });
  return { [UPSTREAM_OPTIONS]: options };
}

/** Envoy's own default, which envoy/attempts.lua assumes. */
const USUAL_CONNECT_SECONDS = 5;

/** Most clusters have none, which saves memory. */
function metadataOf({ labels, target, settings }: Backend): Cluster['metadata'] {
  const { connectTimeoutSeconds } = settings;
  const connectTimeout = connectTimeoutSeconds === USUAL_CONNECT_SECONDS ? undefined : connectTimeoutSeconds;
  const names = namesOf(target).join(', ') || undefined;
  const filter_metadata = {
    [METADATA]: labels,
    [BACKEND_METADATA]: connectTimeout || names ? { connectTimeout, names } : undefined,
  };
  return Object.values(filter_metadata).some(Boolean) ? { filter_metadata } : undefined;
}

export function clusterOf(backend: Backend): Draft {
  const { id, target, settings } = backend;
  const message: Cluster = {
    name: id,
    lb_policy: POLICIES[settings.balancing],
    lb_subset_config: settings.groupSize ? BY_GROUP : undefined,
    ...discoveryOf(id, target),
    connect_timeout: seconds(settings.connectTimeoutSeconds),
    ...limitsOf(settings),
    ...healthOf(backend),
    transport_socket: socketOf(settings),
    typed_extension_protocol_options: httpOptionsOf(backend),
    metadata: metadataOf(backend),
  };
  if (settings.healthCheck) return { message, resolves: true, checkSeconds: settings.healthCheck.timeoutSeconds };
  return needsDns(target) ? { message, resolves: true } : { message };
}

export function sidecarBackend(port: number): Backend {
  return {
    id: SIDECAR_CLUSTER,
    label: SIDECAR_CLUSTER,
    target: { kind: 'servers', servers: [{ address: '127.0.0.1', port }] },
    settings: {
      protocol: 'http1',
      balancing: 'round-robin',
      connectTimeoutSeconds: 5,
      idleTimeoutSeconds: 60,
      maxRequestsPerConnection: 0,
    },
  };
}
