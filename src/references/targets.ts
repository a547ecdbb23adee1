import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { LRUCache } from 'lru-cache';
import type { Backend, BackendSettings, Target } from '../model/backend.ts';
import { shortHash } from '../support/hash.ts';
import type { ReferenceOptions } from './references.ts';
import { ValueError } from './value-error.ts';

export const PLAIN_SETTINGS: BackendSettings = {
  protocol: 'http1',
  balancing: 'round-robin',
  connectTimeoutSeconds: 5,
  idleTimeoutSeconds: 60,
  maxRequestsPerConnection: 10_000,
};

// Keys and CAs stay out of a backend's id, which is shown, and which should outlive their renewal.
const withoutPem = (_: string, value: unknown): unknown =>
  typeof value === 'string' && value.startsWith('-----BEGIN') ? true : value;

const PLAIN_JSON = JSON.stringify(PLAIN_SETTINGS);

// Cached, since every route works out its backends' ids and most share their settings.
const hashes = new LRUCache<string, string>({ max: 100, memoMethod: (text) => shortHash(text) });

/**
 * `place` names the target, and `settings` are all that makes one way of speaking to it differ from another. `variant`
 * tells apart settings that differ only in their certificates.
 */
export function backendId(place: string, settings: object, variant = ''): string {
  const json = 'tls' in settings ? JSON.stringify(settings, withoutPem) : JSON.stringify(settings);
  return json === PLAIN_JSON ? place : `${place}~${hashes.memo(json + variant)}`;
}

/** What names the backend's target, whatever its settings. */
export function placeOf({ id }: Pick<Backend, 'id'>): string {
  return id.replace(/~[^~]*$/, '');
}

export function makeBackend(
  place: string,
  label: string,
  target: Target,
  settings: BackendSettings,
  variant?: string,
): Backend {
  const id = backendId(place, settings, variant);
  // Most backends have the plain settings, and one copy of those does for all.
  return { id, label, target, settings: id === place ? PLAIN_SETTINGS : settings };
}

function isLocal(host: string): boolean {
  if (!isIP(host))
    return /(^|\.)localhost\.?$/.test(host) || (/^\d/.test(host) && ipaddr.IPv4.isValid(host.replace(/\.$/, '')));
  return ['loopback', 'linkLocal', 'unspecified'].includes(ipaddr.process(host).range());
}

/** A name can resolve to anything, so the proxy's private ports are refused by number, whatever the host. */
export function checkPort(port: number, options: ReferenceOptions): void {
  if (!options.reservedPorts.includes(port)) return;
  throw new ValueError(`leads to port ${port}, a number that the proxy keeps for itself`, 'Use another port.');
}

/** Throws if a tenant's address leads to the proxy's own pod or node. */
export function checkHost(host: string, options: ReferenceOptions): void {
  if (options.fromFiles || !isLocal(host)) return;
  throw new ValueError(`leads to ${host}, an address of the proxy's own pod or node`, 'Name a Service instead.');
}
