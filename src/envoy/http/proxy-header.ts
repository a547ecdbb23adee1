import ipaddr from 'ipaddr.js';
import type { Cidr } from '../../model/access.ts';
import type { Draft } from '../../xds/resource.ts';
import type { HeaderMutation, TypedExtensionConfig } from '../api/generated.ts';
import { settingHeader } from '../api/headers.ts';
import { cidrRange } from '../api/matchers.ts';
import { extension } from '../api/pack.ts';
import { celFormat, celString } from '../formats/cel.ts';
import { INTERNAL } from '../internal-headers.ts';

// Envoy's listener believes a PROXY header from anyone, so the connection manager undoes that for a stranger.

const DIRECT_ADDRESS = 'DOWNSTREAM_DIRECT_REMOTE_ADDRESS_WITHOUT_PORT';

/** CEL limits an expression's length. */
const NETWORKS_PER_TEST = 1000;

/** As Envoy prints a masked address. */
function spell({ address, prefixLength }: Cidr): string {
  const range = `${address}/${prefixLength}`;
  const network = ipaddr.IPv6.isValid(address)
    ? ipaddr.IPv6.networkAddressFromCIDR(range).toRFC5952String()
    : ipaddr.IPv4.networkAddressFromCIDR(range).toString();
  return `${network}/${prefixLength}`;
}

/** CEL has no test for ranges, but a format can mask the peer's address to each prefix length in turn. */
export function markStranger(senders: readonly Cidr[]): HeaderMutation[] {
  const scratch = `request.headers[${celString(INTERNAL.network)}]`;
  const mutations: HeaderMutation[] = [];
  for (const length of new Set(senders.map(({ prefixLength }) => prefixLength))) {
    mutations.push(settingHeader(INTERNAL.network, `%${DIRECT_ADDRESS}(${length})%`));
    const networks = senders
      .filter(({ prefixLength }) => prefixLength === length)
      .map((range) => celString(spell(range)));
    for (let at = 0; at < networks.length; at += NETWORKS_PER_TEST) {
      const some = networks.slice(at, at + NETWORKS_PER_TEST);
      mutations.push(settingHeader(INTERNAL.believed, celFormat(`${scratch} in [${some.join(',')}]?'yes':''`)));
    }
  }
  return [
    ...mutations,
    settingHeader(INTERNAL.network, `%${DIRECT_ADDRESS}%`),
    settingHeader(INTERNAL.stranger, celFormat(`${celString(INTERNAL.believed)} in request.headers?'':${scratch}`)),
  ];
}

/** It goes before any other way of finding the client, and passes on to the next if the peer is no stranger. */
export const STRANGER_IS_CLIENT: TypedExtensionConfig = extension(
  'stranger',
  'envoy.extensions.http.original_ip_detection.custom_header.v3.CustomHeaderConfig',
  { header_name: INTERNAL.stranger },
);

export const SENDERS_GUARD = 'proxy-header-senders';
export const NETWORK_RBAC = 'envoy.extensions.filters.network.rbac.v3.RBAC';

/** For a stream whose PROXY header goes on to the backend. There the address cannot be put right. */
export function sendersGuardOf(senders: readonly Cidr[]): Draft {
  const principals = senders.map((range) => ({ direct_remote_ip: cidrRange(range) }));
  const policies = principals.length > 0 ? { senders: { permissions: [{ any: true }], principals } } : undefined;
  const isOpen = senders.some(({ prefixLength }) => prefixLength === 0);
  const rules = isOpen ? undefined : { policies };
  return { message: extension(SENDERS_GUARD, NETWORK_RBAC, { stat_prefix: 'proxy_header', rules }) };
}
