import { ANY_DEPTH, CATCH_ALL } from '../../model/host.ts';
import type { TlsPort } from '../../model/port.ts';
import { joinedMaps } from '../../protobuf/encode.ts';
import { quote } from '../../regex/tokens.ts';
import { unreachableName } from '../../xds/chains.ts';
import type { Draft } from '../../xds/resource.ts';
import type { Listener, XdsMatcher, XdsOnMatch, XdsPredicate } from '../api/generated.ts';
import { matches } from '../api/matchers.ts';
import { extension } from '../api/pack.ts';
import { celFormat } from '../formats/cel.ts';
import { ADS } from '../names.ts';
import { BUCKET_HOLDER } from '../telemetry/error-log.ts';
import type { ChainChoice, PortChoices } from './chain-choices.ts';
import type { Chain } from './chains.ts';
import type { ListenerSettings } from './listeners.ts';
import { listenerOn, proxyProtocolFilters } from './listeners.ts';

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

/** A chain that a bug has kept from being built must not hold up the listener. Its names get no handshake. */
export function choose(chain: Chain | undefined): XdsOnMatch {
  return { action: extension('chain', 'google.protobuf.StringValue', { value: chain?.message.name ?? PLACEHOLDER }) };
}

function wildcardTest(wildcard: string): XdsPredicate {
  const suffix = wildcard.slice(wildcard.indexOf('.'));
  if (wildcard.startsWith(ANY_DEPTH)) return { single_predicate: { input: SERVER_NAME, value_match: { suffix } } };
  return matches(SERVER_NAME, `[\\w-]+${quote(suffix)}`);
}

/** Those of one label never overlap, and are narrower than any others that cover the same name. */
function narrowestFirst(wildcards: ChainChoice[]): ChainChoice[] {
  const narrowness = ({ serverName }: ChainChoice): number =>
    serverName.startsWith(ANY_DEPTH) ? serverName.length : Number.MAX_SAFE_INTEGER;
  return wildcards.sort((left, right) => narrowness(right) - narrowness(left));
}

/** The exact name, then the narrowest wildcard, then the catch-all's chain. */
function matcherOf({ exact, inexact }: PortChoices, defaultChain: XdsOnMatch | undefined, port: TlsPort): XdsMatcher {
  const catchAll = inexact.find(({ serverName }) => serverName === CATCH_ALL)?.onMatch;
  const fallback = port.refusesOtherNames ? undefined : (catchAll ?? defaultChain);
  // Every chain is named even while no client can get it, since it may have connections. See xds/chains.ts.
  const unreachable = {
    [unreachableName('default')]: defaultChain ?? choose(undefined),
    ...(catchAll && { [unreachableName(CATCH_ALL)]: catchAll }),
  };
  const wildcards = narrowestFirst(inexact.filter(({ serverName }) => serverName !== CATCH_ALL));
  const matchers = wildcards.map(({ serverName, onMatch }) => ({
    predicate: wildcardTest(serverName),
    on_match: onMatch,
  }));
  const byWildcard: XdsMatcher = { matcher_list: { matchers }, on_no_match: fallback };
  return {
    matcher_tree: { input: SERVER_NAME, exact_match_map: joinedMaps([{ map: unreachable }, ...exact]) },
    on_no_match: wildcards.length > 0 ? { matcher: byWildcard } : fallback,
  };
}

export interface PortChains {
  all: readonly Chain[];
  choices: PortChoices;
  defaultChain: XdsOnMatch | undefined;
}

/** Unless `isInline`, the listener only names its chains. */
export function tlsListener(
  port: TlsPort,
  settings: ListenerSettings,
  { all, choices, defaultChain }: PortChains,
  isInline: boolean,
): Draft {
  const listener: Listener = {
    ...listenerOn(port, settings),
    listener_filters: [...proxyProtocolFilters(settings.proxyProtocol), TLS_INSPECTOR, CLEAN_SERVER_NAME],
    filter_chain_matcher: matcherOf(choices, defaultChain, port),
    access_log: [BUCKET_HOLDER],
  };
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
