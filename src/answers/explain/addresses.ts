import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import type { Cidr } from '../../model/access.ts';
import type { TrustedProxies } from '../../model/edge.ts';

/** The first of the ranges that holds the address. */
export function rangeHolding(ranges: readonly Cidr[], address: string): Cidr | undefined {
  const parsed = ipaddr.process(address);
  return ranges.find((range) => {
    const base = ipaddr.parse(range.address);
    return base.kind() === parsed.kind() && parsed.match(base, range.prefixLength);
  });
}

export function describeRange({ address, prefixLength }: Cidr): string {
  return `${address}/${prefixLength}`;
}

/** The rightmost address that is not a trusted proxy's, or else the leftmost. `listed` is the proxies' header. */
export function clientBehind(proxies: TrustedProxies, peer: string, listed = ''): string {
  let client = peer;
  for (const entry of listed.split(',').reverse()) {
    if (!rangeHolding(proxies.ranges, client) || !isIP(entry.trim())) break;
    client = entry.trim();
  }
  return client;
}
