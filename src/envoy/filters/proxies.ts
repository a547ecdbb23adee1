import { type Edge, isBehindProxies } from '../../model/edge.ts';
import type { HeaderMutation } from '../api/generated.ts';
import { defaulting, replacing, setting } from '../api/headers.ts';
import { execute, hasHeader, headerInput, matches, when } from '../api/matchers.ts';
import { pack } from '../api/pack.ts';
import { CLIENT_ADDRESS } from '../formats/variables.ts';
import { isWithin, prefixOf } from '../http/client-address.ts';
import { asSent, INTERNAL } from '../names.ts';
import type { Filter } from './filter.ts';
import { luaFilter } from './lua.ts';

// Behind other proxies, these finish what arrival.ts begins.

/** At arrival every peer's word on scheme, port and host was taken. This takes it back. */
export const distrustPeer: Filter = {
  name: 'distrust-peer',
  config({ edge: { trustedProxies } }) {
    if (!trustedProxies?.believeOrigin) return undefined;
    const isStranger = { not_matcher: isWithin(INTERNAL.peer, trustedProxies.ranges) };
    const matcher = when(isStranger, execute('distrust', luaFilter('distrust-peer')));
    return pack('envoy.extensions.filters.http.composite.v3.Composite', { matcher });
  },
};

function addressHeaders({ trustedProxies }: Edge): HeaderMutation[] {
  if (!trustedProxies?.keepChain)
    return [setting('x-real-ip', CLIENT_ADDRESS), setting('x-forwarded-for', CLIENT_ADDRESS)];
  const peer = `%REQ(${INTERNAL.peer})%`;
  return [
    setting('x-real-ip', CLIENT_ADDRESS),
    // The list is the client's own, even where another header names the client.
    { remove: 'x-forwarded-for' },
    setting('x-forwarded-for', `%REQ(${asSent('x-forwarded-for')})%`),
    replacing('x-forwarded-for', `%REQ(x-forwarded-for)%, ${peer}`),
    defaulting('x-forwarded-for', peer),
  ];
}

const LIST = 'x-original-forwarded-for';
const BYTE = '(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)';
const IPV4 = `(?:${BYTE}\\.){3}${BYTE}`;
/** Envoy reads these as nginx does. It gives up on many others, and takes the proxy in front for the client. */
const PLAIN_LIST = `${IPV4}(?:, ?${IPV4}){0,9}`;

export const oddProxyList: Filter = {
  name: 'odd-proxy-list',
  config({ edge: { trustedProxies } }) {
    if (!trustedProxies) return undefined;
    const isOdd = {
      and_matcher: { predicate: [hasHeader(LIST), { not_matcher: matches(headerInput(LIST), PLAIN_LIST) }] },
    };
    const settings = { header: LIST, proxies: trustedProxies.ranges.map(prefixOf), afterProxyHeader: true };
    const matcher = when(isOdd, execute('find-client', luaFilter('find-client', settings)));
    return pack('envoy.extensions.filters.http.composite.v3.Composite', { matcher });
  },
};

export const behindProxies: Filter = {
  name: 'behind-proxies',
  config({ edge }) {
    if (!isBehindProxies(edge) && !edge.tlsOffloaded) return undefined;
    const schemes = ['x-forwarded-proto', 'x-scheme'].map((name) => setting(name, '%REQ(x-forwarded-scheme)%'));
    const request_mutations = [...schemes, ...addressHeaders(edge)];
    return pack('envoy.extensions.filters.http.header_mutation.v3.HeaderMutation', {
      mutations: { request_mutations },
    });
  },
};
