// What is assumed where hosts pass between Ingresses and routes, so that the two can be compared on one address.

import { keyOfReferent } from '../../gateway/grants.ts';
import { DEFAULT_GATEWAY_CONTROLLER } from '../../gateway/options.ts';
import { fitsSharedGateway } from '../../gateway/shared/listeners.ts';
import type { ListenerSpec } from '../../objects/gateway-api/types.ts';
import { ALL_KINDS } from '../../objects/kinds.ts';
import { inputOf, type Objects } from '../../objects/objects.ts';
import { gatewayBehind, routesIn } from '../gateways/objects.ts';
import type { Inventory } from '../survey/inventory.ts';
import { someOf } from '../terminal.ts';

/** What stands for every host, in an Ingress's rule as well as here. */
const ANY_HOST = '';

/** What `portico convert` does not print, since it stays as it is. */
const SURROUNDINGS = ALL_KINDS.filter(({ collection }) =>
  ['services', 'endpointSlices', 'secrets', 'configMaps', 'ingressClasses'].includes(collection),
);

function hostsOfIngresses({ ingresses }: Objects): Set<string> {
  const hosts = [...ingresses.values()].flatMap(({ rules }) =>
    rules.length > 0 ? rules.map(({ host }) => host) : ANY_HOST,
  );
  return new Set(hosts);
}

function isAnothers({ gateways, gatewayClasses }: Objects, gateway: string, controllerName: string): boolean {
  const named = gatewayClasses.get(gateways.get(gateway)?.spec.gatewayClassName ?? '')?.spec.controllerName;
  return named !== undefined && named !== controllerName;
}

/** The keys of the Gateways that have routes for any of the hosts. */
function gatewaysFor(objects: Objects, hosts: ReadonlySet<string>): string[] {
  const routes = routesIn(objects).filter(({ object }) => ['HTTPRoute', 'GRPCRoute'].includes(object.kind));
  return routes.flatMap(({ object, spec }) =>
    (spec.parentRefs ?? []).flatMap((reference) => {
      const key = keyOfReferent(object, reference);
      const set = reference.kind === 'ListenerSet' ? objects.listenerSets.get(key) : undefined;
      if (!set && reference.kind !== 'Gateway') return [];
      const listeners: ListenerSpec[] = (set ?? objects.gateways.get(key))?.spec.listeners ?? [];
      const names = spec.hostnames?.length ? spec.hostnames : listeners.map(({ hostname }) => hostname ?? ANY_HOST);
      if (!names.some((name) => hosts.has(name))) return [];
      return gatewayBehind(objects, object, reference);
    }),
  );
}

/** Those to which hosts go that the Ingresses of `from` have, and those of `to` have not. */
function gatewaysTakingOver(from: Inventory, to: Inventory): string[] {
  const kept = hostsOfIngresses(to.objects);
  return gatewaysFor(to.objects, new Set([...hostsOfIngresses(from.objects)].filter((host) => !kept.has(host))));
}

/** Gives the side with the routes each kind of the surroundings of which it has none. Returns what was assumed. */
export function lendSurroundings(from: Inventory, to: Inventory): string[] {
  if (gatewaysTakingOver(from, to).length === 0) return [];
  const lacking = SURROUNDINGS.filter((kind) => {
    const [lent, own] = [from, to].map(({ objects }) => !inputOf(objects, kind).values().next().done);
    return lent && !own;
  });
  for (const kind of lacking) {
    for (const [key, object] of inputOf(from.objects, kind).entries()) inputOf(to.objects, kind).set(key, object);
  }
  to.graph.settle();
  const kinds = lacking.map(({ kind }) => kind);
  if (to.workloads.length === 0 && from.workloads.length > 0) {
    to.workloads.push(...from.workloads);
    kinds.push('controller');
  }
  return kinds.length > 0
    ? [`The side with the routes has no ${kinds.join(' or ')}, so those of the other are used.`]
    : [];
}

export interface AssumedSharing {
  gateway?: string;
  notes: string[];
}

/** For when no controller has a shared Gateway. */
export function assumeSharing(
  old: Inventory,
  next: Inventory,
  controllerName = DEFAULT_GATEWAY_CONTROLLER,
): AssumedSharing {
  const sides = [old.objects, next.objects];
  const ours = (gateways: string[]): string[] =>
    [...new Set(gateways)].filter((key) => !sides.some((objects) => isAnothers(objects, key, controllerName))).sort();
  const takers = ours([...gatewaysTakingOver(old, next), ...gatewaysTakingOver(next, old)]);
  const [gateway, ...others] = takers;
  // Its other listeners would not be served, which would hide the changes to them.
  const fits = (key: string): boolean =>
    sides.every(({ gateways }) => (gateways.get(key)?.spec.listeners ?? []).every(fitsSharedGateway));
  if (gateway !== undefined && others.length === 0 && fits(gateway)) {
    const note = `Hosts pass between Ingresses and the Gateway ${gateway}, so it is taken to be the --shared-gateway.`;
    return { gateway, notes: [note] };
  }
  const before = new Set(gatewaysFor(old.objects, hostsOfIngresses(old.objects)));
  const rivals = gatewaysFor(next.objects, hostsOfIngresses(next.objects)).filter((key) => !before.has(key));
  const candidates = ours([...takers, ...rivals]);
  if (candidates.length === 0) return { notes: [] };
  const cause = `Routes of the Gateway ${someOf(candidates)} have hosts that Ingresses have too, on another address`;
  return { notes: [`${cause}. To compare those hosts, give --shared-gateway.`] };
}
