// Listeners are compared by what they offer, since the routes that they would take may not be in view.

import type { CheckedListener } from '../../gateway/listeners/listeners.ts';
import type { GatewayTranslation } from '../../gateway/translate.ts';
import type { AllowedNamespaces } from '../../objects/gateway-api/types.ts';
import { spellAnyHost } from '../gateways/ports.ts';
import { type Change, paired, typeOf } from './change.ts';
import { detailsOf } from './details.ts';

/** By the listener's name and, for a ListenerSet's, that object's. */
export type NamedListeners = Map<string, CheckedListener>;

/** By the Gateway's key. */
export function listenersByGateway({ owners }: GatewayTranslation): Map<string, NamedListeners> {
  const byGateway = new Map<string, NamedListeners>();
  for (const { object, gateway, listeners } of owners.values()) {
    const named = byGateway.get(gateway) ?? new Map();
    const suffix = object.kind === 'ListenerSet' ? ` (of ${object.key})` : '';
    for (const listener of listeners) named.set(listener.attachable.name + suffix, listener);
    byGateway.set(gateway, named);
  }
  return byGateway;
}

export function describeNamespaces({ from, selector }: AllowedNamespaces): string {
  return from === 'Selector' ? JSON.stringify(selector) : from;
}

function listenerView({ attachable, isServed }: CheckedListener): object {
  const { protocol, port, hostName, routeKinds, namespaces } = attachable;
  return {
    protocol,
    port,
    hostname: spellAnyHost(hostName),
    allowedKinds: routeKinds.toSorted(),
    allowedNamespaces: describeNamespaces(namespaces),
    served: isServed,
  };
}

function summaryOfListener({ attachable: { protocol, port, hostName }, isServed }: CheckedListener): string {
  return `${protocol} on port ${port} for ${spellAnyHost(hostName)}${isServed ? '' : ', not served'}`;
}

export function listenerChanges(old: NamedListeners = new Map(), next: NamedListeners = new Map()): Change[] {
  return paired(old, next).flatMap(([name, before, after]): Change[] => {
    const change: Change = { type: typeOf(before, after), subject: 'listener', name, details: [] };
    const only = before && after ? undefined : (before ?? after);
    if (only) return [{ ...change, summary: summaryOfListener(only) }];
    const details = detailsOf(before && listenerView(before), after && listenerView(after));
    return details.length > 0 ? [{ ...change, details }] : [];
  });
}
