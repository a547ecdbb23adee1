// Connections and datagrams that go to a backend unread.

import { backendsOfShares, type StreamShare } from '../../model/port.ts';
import type { Filter, XdsFieldMatcher, XdsMatcher, XdsOnMatch } from '../api/generated.ts';
import { hashReaches } from '../api/matchers.ts';
import { extension, seconds } from '../api/pack.ts';

export const TCP_PROXY = 'envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy';

/** No cluster has this name, so Envoy closes the connection or drops the datagram. */
const NO_CLUSTER = 'no backend';

const clusterNameOf = (share: StreamShare | undefined): string => share?.backend?.id ?? NO_CLUSTER;

export function clustersOfShares(shares: readonly StreamShare[]): string[] {
  return backendsOfShares(shares).map(({ id }) => id);
}

export function describeShares(shares: readonly StreamShare[]): string {
  if (shares.length <= 1) return clusterNameOf(shares[0]);
  return shares.map((share) => `${clusterNameOf(share)}=${share.weight}`).join();
}

export function streamFilter(
  statPrefix: string,
  shares: readonly StreamShare[],
  idleSeconds: number,
  attempts = 3,
): Filter {
  const clusters = shares.map((share) => ({ name: clusterNameOf(share), weight: share.weight }));
  return extension('tcp_proxy', TCP_PROXY, {
    stat_prefix: statPrefix,
    ...(shares.length > 1 ? { weighted_clusters: { clusters } } : { cluster: clusterNameOf(shares[0]) }),
    max_connect_attempts: attempts,
    idle_timeout: seconds(idleSeconds),
  });
}

const SOURCE_PORT = extension('port', 'envoy.extensions.matching.common_inputs.network.v3.SourcePortInput', {});

function routeTo(share: StreamShare | undefined): XdsOnMatch {
  const cluster = clusterNameOf(share);
  return { action: extension('route', 'envoy.extensions.filters.udp.udp_proxy.v3.Route', { cluster }) };
}

/** Envoy's UDP proxy has no weights. A hash of the client's port stands in, which also keeps a flow on one backend. */
export function udpRoutes([first, ...others]: readonly StreamShare[]): XdsMatcher {
  const modulo = others.reduce((sum, { weight }) => sum + weight, first?.weight ?? 0);
  let threshold = modulo;
  const matchers = others.map((share): XdsFieldMatcher => {
    threshold -= share.weight;
    return { predicate: hashReaches(SOURCE_PORT, threshold, modulo), on_match: routeTo(share) };
  });
  return { ...(matchers.length > 0 && { matcher_list: { matchers } }), on_no_match: routeTo(first) };
}
