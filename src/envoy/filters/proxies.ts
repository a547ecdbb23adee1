import { type Edge, isBehindProxies } from '../../model/edge.ts';
import type { HeaderMutation } from '../generated/api.ts';
import { defaulting, setting } from '../headers.ts';
import { luaFilter } from '../lua.ts';
import { cidrRange, execute, headerInput, when } from '../matchers.ts';
import { INTERNAL } from '../names.ts';
import { extension, pack } from '../pack.ts';
import { CLIENT_ADDRESS } from '../variables.ts';
import type { Filter } from './filter.ts';

// Behind other proxies, these finish what arrival.ts begins.

/** At arrival every peer's word on scheme, port and host was taken. This takes it back. */
export const distrustPeer: Filter = {
  name: 'distrust-peer',
  config({ edge: { trustedProxies } }) {
    if (!trustedProxies?.believeOrigin) return undefined;
    const custom_match = extension('trusted', 'envoy.extensions.matching.input_matchers.ip.v3.Ip', {
      cidr_ranges: trustedProxies.ranges.map(cidrRange),
      stat_prefix: 'trusted_proxies',
    });
    const isStranger = { not_matcher: { single_predicate: { input: headerInput(INTERNAL.peer), custom_match } } };
    const matcher = when(isStranger, execute('distrust', luaFilter('distrust-peer')));
    return pack('envoy.extensions.filters.http.composite.v3.Composite', { matcher });
  },
};

function addressHeaders({ trustedProxies }: Edge): HeaderMutation[] {
  if (!trustedProxies?.keepChain)
    return [setting('x-real-ip', CLIENT_ADDRESS), setting('x-forwarded-for', CLIENT_ADDRESS)];
  const peer = `%REQ(${INTERNAL.peer})%`;
  const header = { key: 'x-forwarded-for', value: `%REQ(x-original-forwarded-for)%, ${peer}` };
  return [
    setting('x-real-ip', CLIENT_ADDRESS),
    { append: { header, append_action: 'OVERWRITE_IF_EXISTS' } },
    defaulting('x-forwarded-for', peer),
  ];
}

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
