// Which pods the proxies of each zone prefer.
import type { Backend, Endpoint, PodsTarget } from './backend.ts';

/** A backend's pods are listed once for each of its zones, so one with more than these has no preference. */
export const MAX_ZONES = 16;

/** A hash must pick the same pod in every zone, since a client may reach any proxy. */
export function zonePreferenceOf({ target, settings }: Backend): PodsTarget['prefersZone'] {
  const isHashed = settings.balancing === 'hash' || settings.groupSize !== undefined;
  return target.kind === 'pods' && !isHashed ? target.prefersZone : undefined;
}

export function isPreferredIn(zone: string, { zones }: Endpoint): boolean {
  return zones?.includes(zone) ?? true;
}

/** The zones that prefer some of these pods to the others. A proxy anywhere else uses all alike. */
export function zonesWithPreference(pods: readonly Endpoint[]): string[] {
  const named = new Set(pods.flatMap(({ zones = [] }) => zones));
  if (named.size > MAX_ZONES) return [];
  return [...named].filter((zone) => !pods.every((pod) => isPreferredIn(zone, pod))).sort();
}
