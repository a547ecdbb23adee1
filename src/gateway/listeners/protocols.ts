import { GATEWAY_GROUP, type ListenerSpec } from '../../objects/gateway-api/types.ts';
import { ownEntry } from '../../support/own-entry.ts';
import { describeKind } from '../certificates.ts';
import type { GatewayFault } from '../faults.ts';

/** Listeners can share a port only if their protocols are of one family. It is the kind of the model's port. */
export type ProtocolFamily = 'http' | 'tls' | 'tcp' | 'udp';

interface ListenerProtocol {
  family: ProtocolFamily;
  routeKinds: string[];
}

const PROTOCOLS: Record<string, ListenerProtocol> = {
  HTTP: { family: 'http', routeKinds: ['HTTPRoute', 'GRPCRoute'] },
  HTTPS: { family: 'tls', routeKinds: ['HTTPRoute', 'GRPCRoute'] },
  TLS: { family: 'tls', routeKinds: ['TLSRoute'] },
  TCP: { family: 'tcp', routeKinds: ['TCPRoute'] },
  UDP: { family: 'udp', routeKinds: ['UDPRoute'] },
};

export function familyOf({ protocol }: Pick<ListenerSpec, 'protocol'>): ProtocolFamily | undefined {
  return ownEntry(PROTOCOLS, protocol)?.family;
}

export function unsupportedProtocol({ protocol }: ListenerSpec, field: string): GatewayFault {
  return {
    reason: 'UnsupportedProtocol',
    field: `${field}.protocol`,
    message: `Portico does not serve the protocol ${protocol}.`,
    fix: `Use one of ${Object.keys(PROTOCOLS).join(', ')}.`,
  };
}

/** The kinds of route that may attach to the listener. */
export function routeKindsOf(
  { protocol, allowedRoutes }: ListenerSpec,
  field: string,
): { kinds: string[]; faults: GatewayFault[] } {
  const possible = ownEntry(PROTOCOLS, protocol)?.routeKinds ?? [];
  const named = allowedRoutes?.kinds ?? [];
  if (named.length === 0 || possible.length === 0) return { kinds: possible, faults: [] };
  const kinds = new Set<string>();
  const faults: GatewayFault[] = [];
  for (const [at, { group, kind }] of named.entries()) {
    if (group === GATEWAY_GROUP && possible.includes(kind)) {
      kinds.add(kind);
      continue;
    }
    faults.push({
      reason: 'InvalidRouteKinds',
      field: `${field}.allowedRoutes.kinds[${at}]`,
      message: `A listener for ${protocol} takes no ${describeKind({ group, kind })}.`,
      fix: `Name ${possible.join(' or ')}.`,
    });
  }
  return { kinds: [...kinds], faults };
}
