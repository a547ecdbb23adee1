import ipaddr from 'ipaddr.js';
import type { Cidr } from '../../model/access.ts';
import type { HeaderMutation, XdsPredicate } from '../api/generated.ts';
import { defaultingHeader, replacingHeader } from '../api/headers.ts';
import { cidrRange, headerInput } from '../api/matchers.ts';
import { extension } from '../api/pack.ts';

// No filter can change the address that Envoy takes for the client's, and Envoy gets it wrong for an odd list of
// proxies, a host's own header and a request that is started again. So guards go by X-Real-IP, which is always set.

export const CLIENT_HEADER = 'x-real-ip';

/** Holds if the address in the header is in one of the ranges. */
export function isWithin(header: string, ranges: readonly Cidr[]): XdsPredicate {
  const custom_match = extension('ranges', 'envoy.extensions.matching.input_matchers.ip.v3.Ip', {
    cidr_ranges: ranges.map(cidrRange),
    stat_prefix: 'ranges',
  });
  return { single_predicate: { input: headerInput(header), custom_match } };
}

/** For envoy/addresses.lua: the number of bytes in an address, and the binary digits of the range's prefix. */
export function prefixOf({ address, prefixLength }: Cidr): string {
  const bytes = ipaddr.parse(address).toByteArray();
  const digits = bytes.map((byte) => byte.toString(2).padStart(8, '0')).join('');
  return `${bytes.length}:${digits.slice(0, prefixLength)}`;
}

/** `peer` is a format for the address to add at the end. */
export function extendingForwardedFor(peer: string): HeaderMutation[] {
  return [
    replacingHeader('x-forwarded-for', `%REQ(x-forwarded-for)%, ${peer}`),
    defaultingHeader('x-forwarded-for', peer),
  ];
}
