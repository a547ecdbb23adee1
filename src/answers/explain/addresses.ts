import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import type { Cidr } from '../../model/access.ts';

/** As in envoy/addresses.lua. */
const MAX_HOPS = 64;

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

function withoutPort(entry: string): string {
  return entry.replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2');
}

/** The rightmost address that is not a trusted proxy's, or else the leftmost. `listed` is the proxies' header. */
export function clientBehind(proxies: readonly Cidr[], peer: string, listed = '', maxHops = MAX_HOPS): string {
  let client = peer;
  for (const entry of (listed.match(/[^ ,]+/g) ?? []).reverse().slice(0, maxHops).map(withoutPort)) {
    if (!rangeHolding(proxies, client) || !isIP(entry)) break;
    client = ipaddr.process(entry).toString();
  }
  return client;
}

/** The bytes that a `geo` block looks up for the value. As in envoy/tested-values.lua. */
export function geoAddress(value: string): number[] {
  const complete = value
    .replace(/(?<=^|:)\d*(\.\d*){3}$/, (dotted) => dotted.split('.').map(Number).join('.'))
    .replace(/^:(?!:)/, '')
    .replace(/:$/, value.includes('::') ? ':0' : ':');
  if (!isIP(complete) || complete.includes('%')) return [255, 255, 255, 255];
  // The library would take `::10.0.0.1` for an IPv4 address.
  return ipaddr.process(complete.replace(/^::(?=\d+\.)/, '0::')).toByteArray();
}
