// Manifests seldom list pods, since the cluster adds them, and every route would then be a 503. These functions write
// to the graph's inputs, so the model shows the pods once it has settled again.
import { splitKey } from '../../objects/keys.ts';
import type { Objects } from '../../objects/objects.ts';
import { SERVICES_NAMESPACE } from '../../objects/services-mark.ts';
import type { Service } from '../../objects/types.ts';
import { standInServices } from '../survey/stand-ins.ts';

/** An address that no pod can have. */
export const ASSUMED_POD = '0.0.0.0';

function addPod({ endpointSlices }: Objects, service: string, { ports }: Service): void {
  endpointSlices.set(`${service} (assumed)`, { service, ports, endpoints: [{ address: ASSUMED_POD }] });
}

/** Files that do list pods are taken at their word. Returns whether a pod was assumed. */
export function assumePodsIfNoneAreListed(objects: Objects): boolean {
  if (!objects.endpointSlices.values().next().done) return false;
  const services = [...objects.services.entries()].filter(([key]) => splitKey(key)[0] !== SERVICES_NAMESPACE);
  for (const [key, service] of services) addPod(objects, key, service);
  return services.length > 0;
}

/** Makes every Service that a rule names exist and have a pod. */
export function assumeBackends(objects: Objects): void {
  for (const [key, service] of [...objects.services.entries(), ...standInServices(objects)]) {
    objects.services.set(key, service);
    addPod(objects, key, service);
  }
}
