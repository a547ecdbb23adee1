import type { Edge } from '../model/edge.ts';
import { CATCH_ALL, DEFAULT_CERTIFICATE, type Handshake } from '../model/host.ts';
import { constant } from '../protobuf/encode.ts';
import { shortHash } from '../support/hash.ts';
import type { Draft } from '../xds/resource.ts';
import type { FilterChain, Listener, XdsFieldMatcher, XdsMatcher, XdsOnMatch } from './generated/api.ts';
import { httpFilter, type ListenerEdge, listenerOn, proxyProtocolFilters, streamFilter } from './listeners.ts';
import { matches } from './matchers.ts';
import { caChainPrefix, certificateSecret } from './names.ts';
import { extension } from './pack.ts';
import { serverSocket, type TlsEdge } from './tls.ts';

export type HttpsEdge = ListenerEdge & TlsEdge & Pick<Edge, 'rejectUnknownNames'>;

/** A host, and the name of the filter chain that its connections get. */
export type ChainChoice = readonly [host: string, chain: string];

export const DEFAULT_HANDSHAKE: Handshake = { kind: 'terminate', certificate: DEFAULT_CERTIFICATE };

const TLS_INSPECTOR = extension('tls_inspector', 'envoy.extensions.filters.listener.tls_inspector.v3.TlsInspector', {});
const SERVER_NAME = extension('sni', 'envoy.extensions.matching.common_inputs.network.v3.ServerNameInput', {});

/** Hosts that agree share a chain. Its name stays when a certificate is renewed, so that nothing drains. */
export function chainNameOf(handshake: Handshake): string {
  if (handshake.kind === 'passthrough') return `passthrough ${handshake.backend.id}`;
  const { certificate, clientCa, ciphers, preferClientCiphers } = handshake;
  const variant = ciphers || preferClientCiphers ? ` ${shortHash(JSON.stringify([ciphers, preferClientCiphers]))}` : '';
  return `${clientCa ? caChainPrefix(clientCa.id) : ''}${certificateSecret(certificate)}${variant}`;
}

export interface Chain {
  message: FilterChain;
  cluster?: string;
}

export function chainOf(name: string, handshake: Handshake, edge: HttpsEdge): Chain {
  if (handshake.kind === 'passthrough') {
    const cluster = handshake.backend.id;
    return { message: { name, filters: [streamFilter('passthrough', cluster, edge.streamTimeoutSeconds)] }, cluster };
  }
  const message: FilterChain = {
    name,
    filters: [httpFilter(handshake.clientCa ? 'https-client-ca' : 'https')],
    transport_socket: serverSocket(handshake, edge),
    transport_socket_connect_timeout: '60s',
  };
  return { message: constant(message) };
}

function choose(chain: string): XdsOnMatch {
  return { action: extension('chain', 'google.protobuf.StringValue', { value: chain }) };
}

/** The exact name, then a wildcard of one label, then the catch-all's chain. */
function matcherOf(choices: readonly ChainChoice[], rejectUnknownNames: boolean): XdsMatcher {
  const exact: Record<string, XdsOnMatch> = Object.create(null);
  const wildcards: XdsFieldMatcher[] = [];
  const actions = new Map<string, XdsOnMatch>();
  let fallback = rejectUnknownNames ? undefined : choose(chainNameOf(DEFAULT_HANDSHAKE));
  for (const [host, chain] of choices) {
    const on_match = actions.get(chain) ?? constant(choose(chain));
    actions.set(chain, on_match);
    if (host === CATCH_ALL) fallback &&= on_match;
    else if (!host.startsWith('*')) exact[host] = on_match;
    else
      wildcards.push({ predicate: matches(SERVER_NAME, `[\\w-]+${host.slice(1).replaceAll('.', '\\.')}`), on_match });
  }
  const inexact: XdsMatcher = { on_no_match: fallback };
  if (wildcards.length > 0) inexact.matcher_list = { matchers: wildcards };
  if (Object.keys(exact).length === 0) return inexact;
  const on_no_match = wildcards.length > 0 ? { matcher: inexact } : fallback;
  return { matcher_tree: { input: SERVER_NAME, exact_match_map: { map: exact } }, on_no_match };
}

export function httpsListener(choices: readonly ChainChoice[], chains: readonly Chain[], edge: HttpsEdge): Draft {
  const message: Listener = {
    ...listenerOn('https', edge.httpsPort, edge.ipv6),
    listener_filters: [...proxyProtocolFilters(edge.proxyProtocol), TLS_INSPECTOR],
    filter_chains: chains.map((chain) => chain.message),
    filter_chain_matcher: matcherOf(choices, edge.rejectUnknownNames),
  };
  return { message, clusters: chains.flatMap(({ cluster }) => cluster ?? []) };
}
