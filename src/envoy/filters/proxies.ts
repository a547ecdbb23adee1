import type { HttpSettings } from '../../model/http-settings.ts';
import { isBehindProxies } from '../../model/http-settings.ts';
import { composite, mutatingRequest } from '../api/filters.ts';
import type { HeaderMutation } from '../api/generated.ts';
import { settingHeader } from '../api/headers.ts';
import { execute, hasHeader, headerInput, matches, when } from '../api/matchers.ts';
import { CLIENT_ADDRESS } from '../formats/facts.ts';
import { extendingForwardedFor, isWithin, prefixOf } from '../http/client-address.ts';
import { asSent, INTERNAL } from '../internal-headers.ts';
import type { Filter } from './filter.ts';
import { luaFilter } from './lua.ts';

// Behind other proxies, these finish what arrival.ts begins.

/** At arrival every peer's word on scheme, port and host was taken. This takes it back. */
export const distrustPeer: Filter = {
  name: 'distrust-peer',
  config({ http: { trustedProxies } }) {
    if (!trustedProxies?.believeOrigin) return undefined;
    const isStranger = { not_matcher: isWithin(INTERNAL.peer, trustedProxies.ranges) };
    const matcher = when(isStranger, execute('distrust', luaFilter('distrust-peer')));
    return composite(matcher);
  },
};

function addressHeaders(http: HttpSettings): HeaderMutation[] {
  const client = settingHeader('x-real-ip', CLIENT_ADDRESS);
  if (!(http.trustedProxies?.keepChain ?? http.forwardedHeaders.extendsForwardedFor))
    return [client, settingHeader('x-forwarded-for', CLIENT_ADDRESS)];
  const peer = isBehindProxies(http) ? `%REQ(${INTERNAL.peer})%` : CLIENT_ADDRESS;
  return [
    client,
    // The list is the client's own, even where another header names the client.
    { remove: 'x-forwarded-for' },
    settingHeader('x-forwarded-for', `%REQ(${asSent('x-forwarded-for')})%`),
    ...extendingForwardedFor(peer),
  ];
}

const LIST = 'x-original-forwarded-for';
const BYTE = '(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)';
const IPV4 = `(?:${BYTE}\\.){3}${BYTE}`;
/** Envoy reads such a list correctly. It gives up on many others, and takes the proxy in front for the client. */
const PLAIN_LIST = `${IPV4}(?:, ?${IPV4}){0,9}`;

export const oddProxyList: Filter = {
  name: 'odd-proxy-list',
  config({ http: { trustedProxies } }) {
    if (!trustedProxies) return undefined;
    const isOdd = {
      and_matcher: { predicate: [hasHeader(LIST), { not_matcher: matches(headerInput(LIST), PLAIN_LIST) }] },
    };
    const settings = { header: LIST, proxies: trustedProxies.ranges.map(prefixOf), afterProxyHeader: true };
    const matcher = when(isOdd, execute('find-client', luaFilter('find-client', settings)));
    return composite(matcher);
  },
};

export const behindProxies: Filter = {
  name: 'behind-proxies',
  config({ http, port }) {
    const isTlsOffloaded = port.kind === 'http' && port.public.scheme === 'https';
    if (!isBehindProxies(http) && !isTlsOffloaded) return undefined;
    const schemes = ['x-forwarded-proto', 'x-scheme'].map((name) => settingHeader(name, '%REQ(x-forwarded-scheme)%'));
    const request_mutations = [...schemes, ...addressHeaders(http)];
    return mutatingRequest(request_mutations);
  },
};
