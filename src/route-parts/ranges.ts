import ipaddr from 'ipaddr.js';
import type { Cidr } from '../model/access.ts';
import { ValueError } from '../references/value-error.ts';

export function parseRange(text: string): Cidr {
  const [, address = '', length] = /^([^/%]*)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const isV4 = ipaddr.IPv4.isValidFourPartDecimal(address);
  const bits = isV4 ? 32 : 128;

  const prefixLength = Number(length ?? bits);
  if (!(isV4 || ipaddr.IPv6.isValid(address)) || prefixLength > bits) {
    throw new ValueError('is not an IP address or range', 'Write something like 10.0.0.0/8 or 2001:db8::1.');
  }
  return { address: ipaddr.parse(address).toString(), prefixLength };
}

/** The first bits of its addresses, after a letter for their family. One range holds another if it is its prefix. */
function bitsOf({ address, prefixLength }: Cidr): string {
  const bytes = ipaddr.parse(address).toByteArray();
  const bits = bytes.map((byte) => byte.toString(2).padStart(8, '0')).join('');
  return (bytes.length === 4 ? 'a' : 'b') + bits.slice(0, prefixLength);
}

function heldBy(ranges: readonly Cidr[], others: readonly Cidr[]): Cidr[] {
  const prefixes = new Set(others.map(bitsOf));
  return ranges.filter((range) => {
    const bits = bitsOf(range);
    return [...bits].some((_, at) => prefixes.has(bits.slice(0, at + 1)));
  });
}

/** The addresses that are in both lists. Two ranges either lie apart, or one holds the other. */
export function commonRanges(left: readonly Cidr[], right: readonly Cidr[]): Cidr[] {
  const all = [...heldBy(left, right), ...heldBy(right, left)];
  return [...new Map(all.map((range) => [bitsOf(range), range])).values()];
}
