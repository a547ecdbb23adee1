// Stands in for a cloud's load balancers. It only gives each Service an address, which kube-proxy then forwards.
import type { V1Service } from '@kubernetes/client-node';
import { mergePatch, pathOf, reportUnlessGone } from '../rig/api.ts';
import { watch } from '../rig/watch.ts';

/** The private network has this /16. */
const POOL = '10.200.';
const HOSTS_PER_SUBNET = 250;

/** For a Service's `loadBalancerIP`: one that is granted, and one that stays pending since it is outside the pool. */
export const STATIC_ADDRESSES = { usable: `${POOL}254.1`, unusable: '10.201.0.1' };

/** By the Service's uid. No address is given twice, so a late request cannot reach another test's Gateway. */
const assigned = new Map<string, string>();

function addressFor({ metadata: { uid }, spec: { loadBalancerIP } }: V1Service): string | undefined {
  if (loadBalancerIP) return loadBalancerIP.startsWith(POOL) ? loadBalancerIP : undefined;
  if (!assigned.has(uid)) {
    const subnet = 1 + Math.floor(assigned.size / HOSTS_PER_SUBNET);
    const host = 1 + (assigned.size % HOSTS_PER_SUBNET);
    assigned.set(uid, `${POOL}${subnet}.${host}`);
  }
  return assigned.get(uid);
}

function balance(service: V1Service, isDeleted: boolean): void {
  if (isDeleted || service.spec.type !== 'LoadBalancer') return;
  const ip = addressFor(service);
  if (ip === service.status.loadBalancer.ingress?.[0].ip) return;
  const status = { loadBalancer: { ingress: ip ? [{ ip }] : null } };
  mergePatch(`${pathOf(service)}/status`, { status }).catch(reportUnlessGone);
}

export function startLoadBalancers(): void {
  watch('/api/v1/services', balance);
}
