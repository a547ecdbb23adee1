// Sets of addresses, so that two lists count as equal if they admit the same clients.

import ipaddr from 'ipaddr.js';
import type { AddressRule, Cidr } from '../../model/access.ts';
import { oncePerObject } from '../../support/once-per-object.ts';
import { describeRange } from '../explain/addresses.ts';
import { UNNAMED_CLIENT } from '../explain/question.ts';

/** The rising numbers at which the set begins and ends by turns. IPv6 is numbered after IPv4. */
export type AddressSet = readonly bigint[];

const IPV4 = { first: 0n, bits: 32 };
const IPV6 = { first: 1n << 32n, bits: 128 };

export const EVERY_ADDRESS: AddressSet = [0n, IPV6.first + (1n << 128n)];

const rising = (left: bigint, right: bigint): number => Number(left - right);
const familyOf = (number: bigint): typeof IPV4 => (number < IPV6.first ? IPV4 : IPV6);

function boundsOf({ address, prefixLength }: Cidr): [start: bigint, end: bigint] {
  const bytes = ipaddr.parse(address).toByteArray();
  const { first, bits } = bytes.length === 4 ? IPV4 : IPV6;
  const size = 1n << BigInt(bits - prefixLength);
  const number = BigInt(`0x${Buffer.from(bytes).toString('hex')}`);
  const start = first + number - (number % size);
  return [start, start + size];
}

export const addressSetOf = oncePerObject((ranges: readonly Cidr[]): AddressSet => {
  const set: bigint[] = [];
  for (const [start, end] of ranges.map(boundsOf).sort(([left], [right]) => rising(left, right))) {
    const last = set.at(-1);
    if (last === undefined || last < start) set.push(start, end);
    else if (last < end) set[set.length - 1] = end;
  }
  return set;
});

function combine(left: AddressSet, right: AddressSet, keeps: (inLeft: boolean, inRight: boolean) => boolean): bigint[] {
  const set: bigint[] = [];
  let [passedLeft, passedRight] = [0, 0];
  for (const bound of [...new Set([...left, ...right])].sort(rising)) {
    if (left[passedLeft] === bound) passedLeft++;
    if (right[passedRight] === bound) passedRight++;
    const isInside = set.length % 2 === 1;
    if (keeps(passedLeft % 2 === 1, passedRight % 2 === 1) !== isInside) set.push(bound);
  }
  return set;
}

export function addressesInBoth(left: AddressSet, right: AddressSet): AddressSet {
  return combine(left, right, (inLeft, inRight) => inLeft && inRight);
}

export function addressesExcept(all: AddressSet, excepted: AddressSet): AddressSet {
  return combine(all, excepted, (inAll, isExcepted) => inAll && !isExcepted);
}

/** `otherwise` is the verdict on an address that no rule holds. */
export function allowedBy(rules: readonly AddressRule[], otherwise: boolean): AddressSet {
  let allowed = otherwise ? EVERY_ADDRESS : [];
  for (const { allow, ranges } of rules.toReversed()) {
    const held = ranges === 'all' ? EVERY_ADDRESS : addressSetOf(ranges);
    allowed = combine(allowed, held, (byLaterRules, isHeld) => (isHeld ? allow : byLaterRules));
  }
  return allowed;
}

function addressAt(number: bigint): string {
  const { first, bits } = familyOf(number);
  const digits = (number - first).toString(16).padStart(bits / 4, '0');
  return ipaddr.fromByteArray([...Buffer.from(digits, 'hex')]).toString();
}

/** The fewest ranges that make up the set. */
function rangesOf(set: AddressSet): Cidr[] {
  const ranges: Cidr[] = [];
  for (let at = 0; at < set.length; at += 2) {
    let [start = 0n, end = 0n] = set.slice(at, at + 2);
    while (start < end) {
      const { first, bits } = familyOf(start);
      let [prefixLength, size] = [0, 1n << BigInt(bits)];
      while ((start - first) % size !== 0n || start + size > end) [prefixLength, size] = [prefixLength + 1, size / 2n];
      ranges.push({ address: addressAt(start), prefixLength });
      start += size;
    }
  }
  return ranges;
}

/** Each set has one spelling, and no other set has the same. */
export function spellAddresses(set: AddressSet): string {
  const others = addressesExcept(EVERY_ADDRESS, set);
  if (others.length === 0) return 'all';
  if (set.length === 0) return 'none';
  const [inside, outside] = [rangesOf(set), rangesOf(others)];
  const spell = (ranges: Cidr[]): string => ranges.map(describeRange).join(', ');
  return inside.length <= outside.length ? `only ${spell(inside)}` : `all but ${spell(outside)}`;
}

export function holdsUnnamedClient(set: AddressSet): boolean {
  return addressesInBoth(set, boundsOf({ address: UNNAMED_CLIENT, prefixLength: IPV4.bits })).length > 0;
}

/** An address that just one of the sets holds. */
export function addressBetween(left: AddressSet, right: AddressSet): string | undefined {
  const [start, end] = combine(left, right, (inLeft, inRight) => inLeft !== inRight);
  if (start === undefined || end === undefined) return undefined;
  // The first address of a network is seldom a client's.
  return addressAt(start + 1n < end ? start + 1n : start);
}
