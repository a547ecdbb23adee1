// What the translation and the provisioner tell each other about a Gateway's pods and Service.

import { isIP } from 'node:net';
import type { Collection } from '../incremental/collection.ts';
import { feed } from '../incremental/feed.ts';
import type { Graph } from '../incremental/graph.ts';
import type { GatewayAddress } from '../objects/gateway-api/statuses.ts';
import type { GatewayParameters } from './parameters.ts';
import type { GatewayTranslation } from './translate.ts';

export interface WantedInfrastructure {
  namespace: string;
  name: string;
  className: string;
  labels: Record<string, string>;
  annotations: Record<string, string>;
  /** The IP addresses that it asks for. */
  addresses: string[];
  /** Envoy listens on each under the same number. `name` is a valid name for a Service's port. */
  ports: { name: string; port: number; protocol: 'TCP' | 'UDP' }[];
  /** The class's and then the Gateway's own. The later ones count. */
  parameters: GatewayParameters[];
  /** The Gateway is not accepted. Nothing is made for it, and what it has is neither changed nor deleted. */
  isFrozen: boolean;
}

/** What the API server's objects show of it. */
export interface InfrastructureState {
  addresses: GatewayAddress[];
  /** Absent once the Gateway is `Programmed`. */
  pending?: { reason: 'Pending' | 'NoResources' | 'AddressNotAssigned' | 'AddressNotUsable'; message: string };
}

/** The most that a Gateway's status takes. */
export const MAX_GATEWAY_ADDRESSES = 16;

export function statusAddressesOf(addresses: readonly string[]): GatewayAddress[] {
  return addresses
    .slice(0, MAX_GATEWAY_ADDRESSES)
    .map((value) => ({ type: isIP(value) ? 'IPAddress' : 'Hostname', value }));
}

/** By the Gateway's key, which is also its fleet's id. The shared one is absent, as is one whose parameters are loading. */
export function wantedInfrastructure(
  graph: Graph,
  { gateways, checkedGateways, sockets, shared }: GatewayTranslation,
): Collection<WantedInfrastructure> {
  const portsByGateway = graph.group(
    'gatewayServicePorts',
    feed(sockets, ({ gateway, family, port, transport, unavailable }) => {
      const name = `${transport.toLowerCase()}-${port}`;
      return family && !unavailable ? [[gateway, { name, port, protocol: transport }] as const] : [];
    }),
  );
  return graph.derive('wantedInfrastructure', checkedGateways, ({ parameters, refusal }, read, key) => {
    if (key === shared?.key) return undefined;
    const { namespace, name, spec } = read.require(gateways, key);
    const ports = [...(read.get(portsByGateway, key) ?? [])];
    return {
      namespace,
      name,
      className: spec.gatewayClassName,
      labels: spec.infrastructure?.labels ?? {},
      annotations: spec.infrastructure?.annotations ?? {},
      addresses: spec.addresses?.flatMap(({ value }) => value || []) ?? [],
      ports,
      parameters,
      isFrozen: refusal !== undefined || ports.length === 0,
    };
  });
}
