import type { Edge } from '../../model/edge.ts';
import { CATCH_ALL, DEFAULT_CERTIFICATE, type Handshake } from '../../model/host.ts';
import { constant } from '../../protobuf/encode.ts';
import { quote } from '../../regex/tokens.ts';
import { shortHash } from '../../support/hash.ts';
import { CONTENT_MARK, unreachableName } from '../../xds/chains.ts';
import type { Draft } from '../../xds/resource.ts';
import type { FilterChain, Listener, XdsFieldMatcher, XdsMatcher, XdsOnMatch } from '../api/generated.ts';
import { matches } from '../api/matchers.ts';
import { extension } from '../api/pack.ts';
import { trustStampOf } from '../filters/client-trust.ts';
import { celFormat } from '../formats/cel.ts';
import { ADS, caChainPrefix, caSecret, certificateSecret } from '../names.ts';
import { serverSocket, type Termination, type TlsEdge } from '../secrets/tls.ts';
import { BUCKET_HOLDER } from '../telemetry/error-log.ts';
import { httpFilter, type ListenerEdge, listenerOn, proxyProtocolFilters, streamFilter } from './listeners.ts';

export type HttpsEdge = ListenerEdge & TlsEdge & Pick<Edge, 'rejectUnknownNames'>;

/** A host, and the name of the filter chain that its connections get. */
export type ChainChoice = readonly [host: string, chain: string];

export const DEFAULT_HANDSHAKE: Handshake = { kind: 'terminate', certificate: DEFAULT_CERTIFICATE };

export const DEFAULT_CHAIN = certificateSecret(DEFAULT_CERTIFICATE);

const TLS_INSPECTOR = extension('tls_inspector', 'envoy.extensions.filters.listener.tls_inspector.v3.TlsInspector', {});

const SERVER_NAME_KEY = 'portico.server_name';
const AS_SENT = 'connection.requested_server_name';
const WITHOUT_FINAL_DOT = `${AS_SENT}.endsWith('.')?re.extract(${AS_SENT},'(.*)[.]','\\\\1'):${AS_SENT}`;

/** Clients send the name as it stands in the URL. Listing both spellings would double the listener's map. */
const CLEAN_SERVER_NAME = extension('server_name', 'envoy.extensions.filters.listener.set_filter_state.v3.Config', {
  on_accept: [
    {
      object_key: SERVER_NAME_KEY,
      factory_key: 'envoy.string',
      format_string: { text_format_source: { inline_string: celFormat(WITHOUT_FINAL_DOT) } },
    },
  ],
});

const SERVER_NAME = extension('sni', 'envoy.extensions.matching.common_inputs.network.v3.FilterStateInput', {
  key: SERVER_NAME_KEY,
});

/** Hosts that agree share a chain. Its name stays when a certificate is renewed, so that nothing drains. */
export function chainNameOf(handshake: Handshake): string {
  if (handshake.kind === 'passthrough') return `passthrough ${handshake.backend.id}`;
  const { certificate, clientCa, ciphers, versions, preferClientCiphers } = handshake;
  const variant = ciphers || preferClientCiphers ? ` ${shortHash(JSON.stringify([ciphers, preferClientCiphers]))}` : '';
  const trust = clientCa ? `${caChainPrefix(clientCa.id)}${trustStampOf(clientCa)} ` : '';
  const range = versions ? ` TLS ${versions.minVersion}-${versions.maxVersion}` : '';
  return `${trust}${certificateSecret(certificate)}${variant}${range}`;
}

export interface Chain {
  message: FilterChain & { name: string };
  clusters?: string[];
  secrets?: string[];
}

export function secretsOf({ certificate, clientCa }: Termination): string[] {
  return [certificateSecret(certificate), ...(clientCa ? [caSecret(clientCa.id)] : [])];
}

export function chainOf(name: string, handshake: Handshake, edge: HttpsEdge): Chain {
  if (handshake.kind === 'passthrough') {
    const cluster = handshake.backend.id;
    return {
      message: { name, filters: [streamFilter('passthrough', cluster, edge.streamTimeoutSeconds)] },
      clusters: [cluster],
    };
  }
  const message: Chain['message'] = {
    name,
    filters: [httpFilter(handshake.clientCa ? 'https-client-ca' : 'https')],
    transport_socket: serverSocket(handshake, edge),
    transport_socket_connect_timeout: '60s',
  };
  return { message: constant(message), secrets: secretsOf(handshake) };
}

/**
 * Changing a chain would drain it. So one that comes by FCDS is named after all that it holds: an edit makes another
 * chain, and the old one is retired with its connections.
 */
export function namedByContent(chain: Chain): Chain {
  const { message } = chain;
  return { ...chain, message: { ...message, name: message.name + CONTENT_MARK + shortHash(JSON.stringify(message)) } };
}

function choose(chain: string): XdsOnMatch {
  return { action: extension('chain', 'google.protobuf.StringValue', { value: chain }) };
}

/** The exact name, then a wildcard of one label, then the catch-all's chain. */
function matcherOf(choices: readonly ChainChoice[], defaultChain: string, rejectUnknownNames: boolean): XdsMatcher {
  // Every chain is named even while no client can get it, since it may have connections. See xds/chains.ts.
  const exact: Record<string, XdsOnMatch> = Object.create(null);
  exact[unreachableName('default')] = choose(defaultChain);
  const wildcards: XdsFieldMatcher[] = [];
  const actions = new Map<string, XdsOnMatch>();
  let fallback = rejectUnknownNames ? undefined : choose(defaultChain);
  for (const [host, chain] of choices) {
    const on_match = actions.get(chain) ?? constant(choose(chain));
    actions.set(chain, on_match);
    if (host === CATCH_ALL) {
      fallback &&= on_match;
      exact[unreachableName(host)] = on_match;
    } else if (!host.startsWith('*')) exact[host] = on_match;
    else wildcards.push({ predicate: matches(SERVER_NAME, `[\\w-]+${quote(host.slice(1))}`), on_match });
  }
  const inexact: XdsMatcher = { matcher_list: { matchers: wildcards }, on_no_match: fallback };
  const on_no_match = wildcards.length > 0 ? { matcher: inexact } : fallback;
  return { matcher_tree: { input: SERVER_NAME, exact_match_map: { map: exact } }, on_no_match };
}

/** Without a chain of its own, a listener is drained whole at each change. No connection gets this one. */
const PLACEHOLDER = 'placeholder';

/** `chains` are by the names that `chainNameOf` gives. Unless `isInline`, the listener only names them. */
export function httpsListener(
  choices: readonly ChainChoice[],
  chains: ReadonlyMap<string, Chain>,
  isInline: boolean,
  edge: HttpsEdge,
): Draft {
  // A chain that a bug has kept from being built must not hold up the listener. Its names get no handshake.
  const nameIfBuilt = (name: string): string => chains.get(name)?.message.name ?? PLACEHOLDER;
  const named = choices.map(([host, chain]): ChainChoice => [host, nameIfBuilt(chain)]);
  const listener: Listener = {
    ...listenerOn('https', edge.httpsPort, edge.ipv6),
    listener_filters: [...proxyProtocolFilters(edge.proxyProtocol), TLS_INSPECTOR, CLEAN_SERVER_NAME],
    filter_chain_matcher: matcherOf(named, nameIfBuilt(DEFAULT_CHAIN), edge.rejectUnknownNames),
    access_log: [BUCKET_HOLDER],
  };
  if (isInline) {
    const all = [...chains.values()];
    const message: Listener = { ...listener, filter_chains: all.map((chain) => chain.message) };
    return { message, clusters: all.flatMap(({ clusters }) => clusters ?? []) };
  }
  const fcds_config = { name: 'chains', config_source: ADS };
  const message: Listener = { ...listener, filter_chains: [{ name: PLACEHOLDER }], fcds_config };
  return { message, discoversChains: true };
}
