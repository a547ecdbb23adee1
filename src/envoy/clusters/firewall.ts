import { gzipSync } from 'node:zlib';
import type { RuleSet } from '../../model/firewall.ts';
import type { Draft, Resources } from '../../xds/resource.ts';
import { mutatingRequest } from '../api/filters.ts';
import type { Cluster } from '../api/generated.ts';
import { settingHeader } from '../api/headers.ts';
import { pack, seconds } from '../api/pack.ts';
import { CODEC } from '../filters/upstream.ts';
import { firewallCluster } from '../names.ts';
import type { Rendering } from '../rendering.ts';
import { NO_CIRCUIT_BREAKERS, UPSTREAM_OPTIONS } from './cluster.ts';

// The firewall has no configuration of its own: each request brings its rules. A cluster adds them, so Envoy holds them
// once however many routes have them, and has them before those routes. waf/README.md has the protocol.

/** Where the chart's pods have it. */
const USUAL_SOCKET = '/run/portico/waf.sock';

/** Envoy takes no longer value for a header. */
const PIECE = /.{1,16000}/g;

function clusterOf(id: string, ruleSets: readonly RuleSet[], path: string): Draft {
  const name = firewallCluster(id);
  const pieces =
    gzipSync(JSON.stringify(ruleSets, ['rules', 'blocks']))
      .toString('base64')
      .match(PIECE) ?? [];
  const headers = [
    settingHeader('portico-rules-id', id),
    ...pieces.map((piece, at) => settingHeader(`portico-rules-${at}`, piece)),
  ];
  const options = pack(UPSTREAM_OPTIONS, {
    explicit_http_config: { http2_protocol_options: {} },
    http_filters: [{ name: 'rules', typed_config: mutatingRequest(headers) }, CODEC],
  });
  const message: Cluster = {
    name,
    type: 'STATIC',
    connect_timeout: seconds(1),
    circuit_breakers: NO_CIRCUIT_BREAKERS,
    load_assignment: {
      cluster_name: name,
      endpoints: [{ lb_endpoints: [{ endpoint: { address: { pipe: { path } } } }] }],
    },
    typed_extension_protocol_options: { [UPSTREAM_OPTIONS]: options },
  };
  return { message };
}

export function renderFirewallClusters<T>({ graph, model, options, place }: Rendering<T>): Resources<T> {
  const socket = options.firewallSocket ?? USUAL_SOCKET;
  return [
    graph.derive('firewallClusters', model.firewalls, ({ fleets, ruleSets }, _, id) => [
      place(fleets, 'clusters', firewallCluster(id), clusterOf(id, ruleSets, socket)),
    ]),
  ];
}
