import type { Fleet } from '../../model/fleet.ts';
import type { HttpSettings } from '../../model/http-settings.ts';
import type { HttpPort, Port, StreamPort, WebPort } from '../../model/port.ts';
import { TYPE_URL_PREFIX } from '../../protobuf/schema.ts';
import type { Draft } from '../../xds/resource.ts';
import type { Filter, Listener, ListenerFilter, SocketAddress } from '../api/generated.ts';
import { extension, seconds } from '../api/pack.ts';
import { LISTENER_BUFFERS } from '../buffers.ts';
import type { ConnectionKind } from '../filters/filter.ts';
import { CONNECTION_MANAGER, connectionManagerName } from '../http/connection-manager.ts';
import { NETWORK_RBAC, SENDERS_GUARD } from '../http/proxy-header.ts';
import { ADS } from '../names.ts';
import { BUCKET_HOLDER } from '../telemetry/error-log.ts';
import { clustersOfShares, streamFilter, TCP_PROXY, udpRoutes } from './streams.ts';

// Changing anything in a listener but its filter chains drains all its connections, so little is set here.

/** The little that a listener depends on of its fleet. */
export interface ListenerSettings extends Pick<Fleet, 'ipv6' | 'ipv6Disabled'>, Pick<HttpSettings, 'proxyProtocol'> {}

const PROXY_PROTOCOL = extension(
  'proxy_protocol',
  'envoy.extensions.filters.listener.proxy_protocol.v3.ProxyProtocol',
  {},
);

export function listenerOn({ name, kind, bind }: Port, { ipv6 }: ListenerSettings): Listener {
  const protocol: SocketAddress['protocol'] = kind === 'udp' ? 'UDP' : 'TCP';
  const everywhere = ipv6 ? { address: '::', ipv4_compat: true } : { address: '0.0.0.0' };
  const address = { socket_address: { protocol, ...everywhere, port_value: bind } };
  return { name, stat_prefix: name, address, ...(protocol === 'TCP' && LISTENER_BUFFERS) };
}

export function proxyProtocolFilters(isDemanded: boolean): ListenerFilter[] {
  return isDemanded ? [PROXY_PROTOCOL] : [];
}

/** A filter whose settings are a resource of their own (ECDS), so that changing them drains nothing. */
function discoveredFilter(name: string, type: string): Filter {
  return { name, config_discovery: { config_source: ADS, type_urls: [TYPE_URL_PREFIX + type] } };
}

export function httpFilter(port: WebPort, kind: ConnectionKind): Filter {
  return discoveredFilter(connectionManagerName(port, kind), CONNECTION_MANAGER);
}

export function httpListener(port: HttpPort, settings: ListenerSettings): Draft {
  const message: Listener = {
    ...listenerOn(port, settings),
    listener_filters: proxyProtocolFilters(settings.proxyProtocol),
    filter_chains: [{ filters: [httpFilter(port, 'http')] }],
    access_log: [BUCKET_HOLDER],
  };
  return { message, asksForScopes: true };
}

/** Where a TCP service's new connections go. Those that are open stay where they are. */
export function tcpProxyOf({ name, shares, idleSeconds, attempts }: StreamPort): Draft {
  return {
    message: { ...streamFilter(name, shares, idleSeconds, attempts), name },
    clusters: clustersOfShares(shares),
  };
}

export function streamListener(stream: StreamPort, settings: ListenerSettings): Draft {
  const { name } = stream;
  const clusters = clustersOfShares(stream.shares);
  if (stream.kind === 'tcp') {
    const passesHeaderOn = stream.proxyProtocol && stream.shares.some(({ backend }) => backend?.settings.proxyProtocol);
    const guards = passesHeaderOn ? [discoveredFilter(SENDERS_GUARD, NETWORK_RBAC)] : [];
    const message: Listener = {
      ...listenerOn(stream, settings),
      listener_filters: proxyProtocolFilters(stream.proxyProtocol),
      filter_chains: [{ filters: [...guards, discoveredFilter(name, TCP_PROXY)] }],
    };
    return { message, clusters };
  }
  const proxy = extension('udp_proxy', 'envoy.extensions.filters.udp.udp_proxy.v3.UdpProxyConfig', {
    stat_prefix: name,
    idle_timeout: seconds(stream.idleSeconds),
    matcher: udpRoutes(stream.shares),
  });
  const message: Listener = { ...listenerOn(stream, settings), listener_filters: [proxy] };
  return { message, clusters };
}
