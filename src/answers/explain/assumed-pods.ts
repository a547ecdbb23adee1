import { SERVICES_NAMESPACE } from '../../sources/files/services-mark.ts';
import { type Objects, splitKey } from '../../sources/objects.ts';

/** An address that no pod can have. */
export const ASSUMED_POD = '0.0.0.0';

/**
 * Manifests seldom list pods, since the cluster adds them, and every answer would then be 503. Files that do list pods
 * are taken at their word. If this returns true, the graph must be settled again.
 */
export function assumePodsIfNoneAreListed(objects: Objects): boolean {
  if (!objects.endpointSlices.values().next().done) return false;
  for (const [service, { ports }] of objects.services.entries()) {
    if (splitKey(service)[0] === SERVICES_NAMESPACE) continue;
    objects.endpointSlices.set(service, { service, ports, endpoints: [{ address: ASSUMED_POD }] });
  }
  return true;
}
