// What a Gateway's owner is told about its pods and Service.

import type { V1Deployment, V1Service } from '@kubernetes/client-node';
import ipaddr from 'ipaddr.js';
import {
  type InfrastructureState,
  MAX_GATEWAY_ADDRESSES,
  type WantedInfrastructure,
} from '../gateway/infrastructure.ts';
import { describeProblem, type Problem } from '../model/problem.ts';
import type { GatewayAddress } from '../objects/gateway-api/statuses.ts';
import { objectKey } from '../objects/keys.ts';
import type { Provisioned } from './kinds.ts';
import { isWithheldAnnotation } from './metadata.ts';

/** Why a Gateway's objects cannot be written. */
export type Obstacle = Pick<Problem, 'reason' | 'message' | 'fix'>;

export interface ProvisioningReport {
  state: InfrastructureState;
  problems: Problem[];
}

type Pending = InfrastructureState['pending'];
type Fault = Omit<Problem, 'object'>;

function addressesOf(service: V1Service | undefined): GatewayAddress[] {
  const entries: { ip?: string; hostname?: string }[] =
    service?.spec?.type === 'LoadBalancer'
      ? (service.status?.loadBalancer?.ingress ?? [])
      : (service?.spec?.clusterIPs ?? []).map((ip) => ({ ip }));
  const addresses = entries.flatMap(({ ip, hostname }): GatewayAddress[] => {
    if (ip) return [{ type: 'IPAddress', value: ip }];
    return hostname ? [{ type: 'Hostname', value: hostname }] : [];
  });
  return addresses.slice(0, MAX_GATEWAY_ADDRESSES);
}

/** An IPv6 address has many spellings. */
const canonical = (address: string): string => (ipaddr.isValid(address) ? ipaddr.parse(address).toString() : address);

function addressFault(asked: string[], service: V1Service | undefined): Fault | undefined {
  const fault = (message: string, fix: string): Fault => ({
    reason: 'InvalidValue',
    field: 'spec.addresses',
    message,
    fix,
  });
  const [address] = asked;
  if (asked.length > 1) return fault('A Service can ask for only one address.', 'Remove the others.');
  if (!address || !service) return undefined;
  if (service.spec?.type !== 'LoadBalancer') {
    return fault('Only a load balancer can be asked for an address.', 'Remove it, or set serviceType to LoadBalancer.');
  }
  const given = addressesOf(service).map(({ value }) => canonical(value));
  if (given.length === 0 || given.includes(canonical(address))) return undefined;
  return fault(`The load balancer has ${given.join(', ')} instead of ${address}.`, 'Ask for one that it can grant.');
}

function awaitedAddress([asked]: string[], service: V1Service): Pending {
  if (addressesOf(service).length > 0) return undefined;
  const lacks = `The Service ${service.metadata?.name} has not been given ${asked ?? 'an address'}.`;
  if (asked) return { reason: 'AddressNotUsable', message: `${lacks} If this lasts, its Events may say why.` };
  const fix = 'If the cluster has no load balancers, set the parameter serviceType to NodePort or ClusterIP.';
  return { reason: 'AddressNotAssigned', message: `${lacks} ${fix}` };
}

function awaitedPods({ metadata, status }: V1Deployment): Pending {
  if (status?.availableReplicas) return undefined;
  const lacks = `The Deployment ${metadata?.name} has no available pod.`;
  const failure = status?.conditions?.find((one) => one.type === 'ReplicaFailure' && one.status === 'True');
  return failure
    ? { reason: 'NoResources', message: `${lacks} ${failure.message}` }
    : { reason: 'Pending', message: lacks };
}

function awaited({ addresses }: WantedInfrastructure, { service, deployment }: Provisioned): Pending {
  if (!service || !deployment) return { reason: 'Pending', message: 'Its pods and Service have yet to be made.' };
  return awaitedAddress(addresses, service) ?? awaitedPods(deployment);
}

function withheld(key: string): Fault {
  return {
    reason: 'Unsupported',
    field: 'spec.infrastructure.annotations',
    message: `${key} is not passed on, since it is reserved or could give the pods a privilege.`,
    fix: 'Remove it.',
  };
}

export function provisioningReport(
  wanted: WantedInfrastructure,
  existing: Provisioned,
  obstacle: Obstacle | undefined,
): ProvisioningReport {
  const object = { kind: 'Gateway', key: objectKey(wanted.namespace, wanted.name) };
  const told = (fault: Fault | undefined): Problem | undefined => fault && { ...fault, object };
  const blocked = told(obstacle && { ...obstacle, field: '' });
  const unusable = told(addressFault(wanted.addresses, existing.service));
  const ignored = Object.keys(wanted.annotations).filter(isWithheldAnnotation).map(withheld).map(told);

  let pending = awaited(wanted, existing);
  if (unusable) pending = { reason: 'AddressNotUsable', message: describeProblem(unusable) };
  if (blocked) pending = { reason: 'NoResources', message: describeProblem(blocked) };
  return {
    state: { addresses: addressesOf(existing.service), pending },
    problems: [blocked, unusable, ...ignored].filter((problem) => problem !== undefined),
  };
}
