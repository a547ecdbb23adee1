import { networkInterfaces } from 'node:os';
import ipaddr from 'ipaddr.js';
import { hasIPv6 } from '../support/free-ports.ts';

export interface IpFamilies {
  /** Whether to listen on IPv6. It is absent where that is possible, but no client could use it. */
  ipv6?: boolean;
  /** There is no IPv4 address to reach another from. */
  ipv6Only?: boolean;
}

/**
 * Most pods of IPv4 clusters can bind `::`, but have no address there. They leave the choice to the controller, since
 * moving a listener to another address resets the connections that are just arriving.
 */
export async function detectIpFamilies(): Promise<IpFamilies> {
  if (!(await hasIPv6())) return { ipv6: false };
  const addresses = Object.values(networkInterfaces()).flatMap((list = []) => list);
  const isReachable = (address: string): boolean => !['loopback', 'linkLocal'].includes(ipaddr.parse(address).range());
  if (!addresses.some(({ family, address }) => family === 'IPv6' && isReachable(address))) return {};
  return { ipv6: true, ipv6Only: addresses.every(({ family, internal }) => family === 'IPv6' || internal) };
}
