import type { Edge } from '../../model/edge.ts';
import type { Stream } from '../../model/host.ts';
import { TYPE_URL_PREFIX } from '../../protobuf/schema.ts';
import type { Draft } from '../../xds/resource.ts';
import type { Filter, Listener, ListenerFilter } from '../api/generated.ts';
import { extension, seconds } from '../api/pack.ts';
import { LISTENER_BUFFERS } from '../buffers.ts';
import type { ConnectionKind } from '../filters/filter.ts';
import { CONNECTION_MANAGER } from '../http/connection-manager.ts';
import { NETWORK_RBAC, SENDERS_GUARD } from '../http/proxy-header.ts';
import { ADS } from '../names.ts';
import { BUCKET_HOLDER } from '../telemetry/error-log.ts';

// Changing anything in a listener but its filter chains drains all its connections, so little is set here.

export type ListenerEdge = Pick<
  Edge,
  'httpPort' | 'httpsPort' | 'ipv6' | 'proxyProtocol' | 'streamTimeoutSeconds' | 'streamAttempts'
>;

const TCP_PROXY = 'envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy';

const PROXY_PROTOCOL = extension(
  'proxy_protocol',
  'envoy.extensions.filters.listener.proxy_protocol.v3.ProxyProtocol',
  {},
);

export function listenerOn(name: string, port: number, ipv6: boolean, protocol: 'TCP' | 'UDP' = 'TCP'): Listener {
  const everywhere = ipv6 ? { address: '::', ipv4_compat: true } : { address: '0.0.0.0' };
  const address = { socket_address: { protocol, ...everywhere, port_value: port } };
  return { name, stat_prefix: name, address, ...(protocol === 'TCP' && LISTENER_BUFFERS) };
}

export function proxyProtocolFilters(isDemanded: boolean): ListenerFilter[] {
  return isDemanded ? [PROXY_PROTOCOL] : [];
}

/** A filter whose settings are a resource of their own (ECDS), so that changing them drains nothing. */
function discoveredFilter(name: string, type: string): Filter {
  return { name, config_discovery: { config_source: ADS, type_urls: [TYPE_URL_PREFIX + type] } };
}

export function httpFilter(kind: ConnectionKind): Filter {
  return discoveredFilter(kind, CONNECTION_MANAGER);
}

export function streamFilter(statPrefix: string, cluster: string, idleSeconds: number, attempts = 3): Filter {
  return extension('tcp_proxy', TCP_PROXY, {
    stat_prefix: statPrefix,
    cluster,
    max_connect_attempts: attempts,
    idle_timeout: seconds(idleSeconds),
  });
}

export function httpListener(edge: ListenerEdge): Draft {
  const message: Listener = {
    ...listenerOn('http', edge.httpPort, edge.ipv6),
    listener_filters: proxyProtocolFilters(edge.proxyProtocol),
    filter_chains: [{ filters: [httpFilter('http')] }],
    access_log: [BUCKET_HOLDER],
  };
  return { message };
}

export function streamListenerName({ protocol, port }: Stream): string {
  return `${protocol}-${port}`;
}

/** Where a TCP service's new connections go. Those that are open stay where they are. */
export function tcpProxyOf(stream: Stream, { streamTimeoutSeconds, streamAttempts }: ListenerEdge): Draft {
  const name = streamListenerName(stream);
  const cluster = stream.backend.id;
  return {
    message: { ...streamFilter(name, cluster, streamTimeoutSeconds, streamAttempts), name },
    clusters: [cluster],
  };
}

export function streamListener(stream: Stream, { ipv6, streamTimeoutSeconds }: ListenerEdge): Draft {
  const name = streamListenerName(stream);
  const cluster = stream.backend.id;
  if (stream.protocol === 'tcp') {
    const passesHeaderOn = stream.proxyProtocol && stream.backend.settings.proxyProtocol;
    const guards = passesHeaderOn ? [discoveredFilter(SENDERS_GUARD, NETWORK_RBAC)] : [];
    const message: Listener = {
      ...listenerOn(name, stream.port, ipv6),
      listener_filters: proxyProtocolFilters(stream.proxyProtocol),
      filter_chains: [{ filters: [...guards, discoveredFilter(name, TCP_PROXY)] }],
    };
    return { message, clusters: [cluster] };
  }
  const action = extension('route', 'envoy.extensions.filters.udp.udp_proxy.v3.Route', { cluster });
  const proxy = extension('udp_proxy', 'envoy.extensions.filters.udp.udp_proxy.v3.UdpProxyConfig', {
    stat_prefix: name,
    idle_timeout: seconds(streamTimeoutSeconds),
    matcher: { on_no_match: { action } },
  });
  const message: Listener = { ...listenerOn(name, stream.port, ipv6, 'UDP'), listener_filters: [proxy] };
  return { message, clusters: [cluster] };
}
