// Hostnames are spelt here as the model's hosts are. So Gateway API's `*.example.com`, which spans any number of
// labels, is `**.example.com`, and a listener or route without a hostname has `CATCH_ALL`.

import { ANY_DEPTH, CATCH_ALL } from '../model/host.ts';
import { anyDepthWildcardsOver } from '../model/match.ts';

export function hostNameOf(hostname: string | undefined): string {
  if (!hostname) return CATCH_ALL;
  return hostname.startsWith('*.') ? ANY_DEPTH + hostname.slice('*.'.length) : hostname;
}

/** The name itself, and then each wider one that covers it. */
export function widening(name: string): string[] {
  return name === CATCH_ALL ? [name] : [name, ...anyDepthWildcardsOver(name), CATCH_ALL];
}

/** What both names cover, which is the narrower one or nothing. */
export function intersection(one: string, other: string): string | undefined {
  if (widening(one).includes(other)) return one;
  return widening(other).includes(one) ? other : undefined;
}

/** A name on one socket of a Gateway. */
export function nameKey(socket: string, name: string): string {
  return `${socket} ${name}`;
}

export function splitNameKey(key: string): [socket: string, name: string] {
  const [socket = '', name = ''] = key.split(' ');
  return [socket, name];
}
