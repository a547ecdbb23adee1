// A team's files hold its routes, and seldom the Gateway. Without one, no change to them would show.

import { keyOfReferent } from '../../gateway/grants.ts';
import { GATEWAY_GROUP, type ListenerSpec, type ParentRef } from '../../objects/gateway-api/types.ts';
import { splitKey } from '../../objects/keys.ts';
import type { Objects } from '../../objects/objects.ts';
import { routesIn } from '../gateways/objects.ts';

/** No real class can have this name, and in files a Gateway needs none. */
const ASSUMED_CLASS = '(assumed)';
const FROM_ALL = { namespaces: { from: 'All' } };

const USUAL_LISTENERS: Record<string, Pick<ListenerSpec, 'protocol' | 'port' | 'tls'>> = {
  HTTPRoute: { protocol: 'HTTP', port: 80 },
  GRPCRoute: { protocol: 'HTTP', port: 80 },
  TLSRoute: { protocol: 'TLS', port: 443, tls: { mode: 'Passthrough' } },
  TCPRoute: { protocol: 'TCP', port: 9000 },
  UDPRoute: { protocol: 'UDP', port: 9000 },
};

/** Nothing if one of `others` will do. */
function listenerToAdd(
  others: readonly ListenerSpec[],
  kind: string,
  { sectionName, port }: ParentRef,
): ListenerSpec[] {
  const usual = USUAL_LISTENERS[kind];
  const suits = (other: ListenerSpec): boolean =>
    sectionName
      ? other.name === sectionName
      : other.protocol === usual?.protocol && other.port === (port ?? other.port);
  if (!usual || others.some(suits)) return [];
  let free = usual.port;
  while (others.some((other) => other.port === free)) free++;
  const number = port ?? free;
  const name = sectionName ?? `(${usual.protocol}-${number})`;
  return [{ ...usual, name, port: number, allowedRoutes: FROM_ALL }];
}

/** Gives both sides the Gateways that their routes name and that neither has. Returns their keys. */
export function assumeGateways(sides: readonly Objects[]): string[] {
  const assumed = new Map<string, ListenerSpec[]>();
  for (const { object, spec } of sides.flatMap(routesIn)) {
    for (const reference of spec.parentRefs ?? []) {
      const key = keyOfReferent(object, reference);
      const namesGateway = reference.group === GATEWAY_GROUP && reference.kind === 'Gateway';
      if (!namesGateway || sides.some(({ gateways }) => gateways.get(key))) continue;
      const listeners = assumed.get(key) ?? [];
      assumed.set(key, [...listeners, ...listenerToAdd(listeners, object.kind, reference)]);
    }
  }
  for (const [key, listeners] of assumed) {
    const [namespace, name] = splitKey(key);
    const spec = { gatewayClassName: ASSUMED_CLASS, listeners };
    for (const { gateways } of sides) gateways.set(key, { namespace, name, created: '', generation: 1, spec });
  }
  return [...assumed.keys()];
}
