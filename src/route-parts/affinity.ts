import type { Affinity, Condition } from '../model/route.ts';
import { shortHash } from '../support/hash.ts';

export interface CookieScope {
  maxAge?: number;
  domain?: string;
  path: string;
  sameSite?: string;
}

export function cookieAttributes({ maxAge, domain, path, sameSite }: CookieScope): string {
  const named = Object.entries({ 'Max-Age': maxAge, Domain: domain, Path: path, SameSite: sameSite });
  const given = named.flatMap(([name, value]) => (value === undefined ? [] : [`${name}=${value}`]));
  return [...given, 'HttpOnly'].join('; ');
}

/** Ends the affinity cookie on a route with several backends, and names the side that the client was sent to. */
export function affinityTag(place: string): string {
  return shortHash(place).slice(0, 8);
}

export function pinnedTo(affinity: Affinity, tag: string): Condition {
  return { subject: { fact: 'cookie', name: affinity.cookie }, test: { matches: { source: `\\|${tag}$` } } };
}
