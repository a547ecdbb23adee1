import { ANY_DEPTH, CATCH_ALL } from '../../model/host.ts';
import type { TlsPort } from '../../model/port.ts';
import { constant } from '../../protobuf/encode.ts';
import { quote } from '../../regex/tokens.ts';
import { oncePerObject } from '../../support/once-per-object.ts';
import { unreachableName } from '../../xds/chains.ts';
import type { Draft } from '../../xds/resource.ts';
import type { Listener, XdsMatcher, XdsOnMatch, XdsPredicate } from '../api/generated.ts';
import { matches } from '../api/matchers.ts';
import { extension } from '../api/pack.ts';
import { celFormat } from '../formats/cel.ts';
import { ADS } from '../names.ts';
import { BUCKET_HOLDER } from '../telemetry/error-log.ts';
import type { Chain } from './chains.ts';
import { chainNameOf } from './chains.ts';
import type { ListenerSettings } from './listeners.ts';
import { listenerOn, proxyProtocolFilters } from './listeners.ts';

/** A server name, and the name of the filter chain that its connections get. */
export type ChainChoice = readonly [serverName: string, chain: string];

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

/** Without a chain of its own, a listener is drained whole at each change. No connection gets this one. */
const PLACEHOLDER = 'placeholder';

function choose(chain: string): XdsOnMatch {
  return { action: extension('chain', 'google.protobuf.StringValue', { value: chain }) };
}

/** Each change of the listener names every chain again, so this is encoded only once. */
const choosing = oncePerObject(({ message }: Chain): XdsOnMatch => constant(choose(message.name)));

function wildcardTest(wildcard: string): XdsPredicate {
  const suffix = wildcard.slice(wildcard.indexOf('.'));
  if (wildcard.startsWith(ANY_DEPTH)) return { single_predicate: { input: SERVER_NAME, value_match: { suffix } } };
  return matches(SERVER_NAME, `[\\w-]+${quote(suffix)}`);
}

/** Those of one label never overlap, and are narrower than any others that cover the same name. */
function narrowestFirst<T>(wildcards: [name: string, T][]): [name: string, T][] {
  const narrowness = (name: string): number => (name.startsWith(ANY_DEPTH) ? name.length : Number.MAX_SAFE_INTEGER);
  return wildcards.sort(([left], [right]) => narrowness(right) - narrowness(left));
}

/** The exact name, then the narrowest wildcard, then the catch-all's chain. */
function matcherOf(
  choices: readonly (readonly [serverName: string, XdsOnMatch])[],
  defaultChain: XdsOnMatch | undefined,
  refusesOthers: boolean,
): XdsMatcher {
  // Every chain is named even while no client can get it, since it may have connections. See xds/chains.ts.
  const exact: Record<string, XdsOnMatch> = Object.create(null);
  exact[unreachableName('default')] = defaultChain ?? choose(PLACEHOLDER);
  const wildcards: [name: string, XdsOnMatch][] = [];
  let fallback = refusesOthers ? undefined : defaultChain;
  for (const [host, on_match] of choices) {
    if (host === CATCH_ALL) {
      if (!refusesOthers) fallback = on_match;
      exact[unreachableName(host)] = on_match;
    } else if (!host.startsWith('*')) exact[host] = on_match;
    else wildcards.push([host, on_match]);
  }
  const matchers = narrowestFirst(wildcards).map(([name, on_match]) => ({ predicate: wildcardTest(name), on_match }));
  const inexact: XdsMatcher = { matcher_list: { matchers }, on_no_match: fallback };
  const on_no_match = wildcards.length > 0 ? { matcher: inexact } : fallback;
  return { matcher_tree: { input: SERVER_NAME, exact_match_map: { map: exact } }, on_no_match };
}

/** `chains` are by the names that `chainNameOf` gives. Unless `isInline`, the listener only names them. */
export function tlsListener(
  port: TlsPort,
  settings: ListenerSettings,
  choices: readonly ChainChoice[],
  chains: ReadonlyMap<string, Chain>,
  isInline: boolean,
): Draft {
  // A chain that a bug has kept from being built must not hold up the listener. Its names get no handshake.
  const actionFor = (name: string): XdsOnMatch => {
    const chain = chains.get(name);
    return chain ? choosing(chain) : choose(PLACEHOLDER);
  };
  const named = choices.map(([host, chain]) => [host, actionFor(chain)] as const);
  const defaultChain = port.defaultHandshake && actionFor(chainNameOf(port.defaultHandshake, port.name));
  const listener: Listener = {
    ...listenerOn(port, settings),
    listener_filters: [...proxyProtocolFilters(settings.proxyProtocol), TLS_INSPECTOR, CLEAN_SERVER_NAME],
    filter_chain_matcher: matcherOf(named, defaultChain, port.refusesOtherNames),
    access_log: [BUCKET_HOLDER],
  };
  const all = [...chains.values()];
  const asksForScopes = all.some((chain) => chain.asksForScopes) || undefined;
  if (isInline) {
    const filter_chains = [...all.map((chain) => chain.message), ...(defaultChain ? [] : [{ name: PLACEHOLDER }])];
    return {
      message: { ...listener, filter_chains } satisfies Listener,
      hasServerNames: true,
      asksForScopes,
      clusters: all.flatMap(({ clusters }) => clusters ?? []),
    };
  }
  const fcds_config = { name: 'chains', config_source: ADS };
  const message: Listener = { ...listener, filter_chains: [{ name: PLACEHOLDER }], fcds_config };
  return { message, hasServerNames: true, discoversChains: true, asksForScopes };
}
