// Hosts that pass between Ingresses and the routes of the shared Gateway.

import { sharedNamesOf } from '../../gateway/shared/names.ts';
import { CATCH_ALL, type Host, spellHostName } from '../../model/host.ts';
import { ownerKey } from '../../model/owner.ts';
import type { Translation } from '../../translation/build-model.ts';
import { compareHostsOf } from '../equivalence/hosts.ts';
import { hostsOfMainFleet } from '../explain/matching.ts';
import { routingOf } from '../explain/routing.ts';
import { spellAnyHost } from '../gateways/ports.ts';
import { ingressesOfHost } from '../ingresses/rules.ts';
import { copyOfInventory, type Inventory } from '../survey/inventory.ts';
import type { ControllerTranslation } from '../survey/survey.ts';
import type { HostMove } from './change.ts';

interface HeldHost {
  host: Host;
  isOfRoutes: boolean;
}

/** By `spellAnyHost`. The catch-all is nobody's until some object adds to it. */
function heldHostsOf({ model, gatewayApi }: Translation): Map<string, HeldHost> {
  const ofRoutes = new Set([...(gatewayApi?.shared?.served.values() ?? [])].map(({ host }) => host?.name));
  const held = hostsOfMainFleet(model).filter((host) => host.name !== CATCH_ALL || ownersOf(host).length > 0);
  return new Map(held.map((host) => [spellAnyHost(host.name), { host, isOfRoutes: ofRoutes.has(host.name) }]));
}

function ownersOf({ routes }: Host): string[] {
  return [...new Set(routes.flatMap(({ origin }) => (origin ? ownerKey(origin.object) : [])))].sort();
}

export function movesBetween(old: Translation, next: Translation): HostMove[] {
  if (!old.gatewayApi?.shared && !next.gatewayApi?.shared) return [];
  const [before, after] = [heldHostsOf(old), heldHostsOf(next)];
  const hasMoved = (name: string): boolean => {
    const [was, is] = [before, after].map((hosts) => hosts.get(spellAnyHost(name)));
    return was !== undefined && is !== undefined && was.isOfRoutes !== is.isOfRoutes;
  };
  return compareHostsOf(old.model, next.model, hasMoved).map(({ name, differences }) => {
    const host = spellAnyHost(name);
    const [from = [], to = []] = [before, after]
      .flatMap((hosts) => hosts.get(host) ?? [])
      .map((held) => ownersOf(held.host));
    return { host, from, to, identical: differences.length === 0, differences };
  });
}

/** By `spellAnyHost`, for the hosts whose routes wait: the keys of the Ingresses that they wait for. */
export function waitingHosts(side: ControllerTranslation, isAsked: (route: string) => boolean): Map<string, string[]> {
  const { gatewayApi } = side.translation;
  const waiting = new Map<string, string[]>();
  if (!gatewayApi?.shared) return waiting;
  const routes = Object.values(gatewayApi.routes).flatMap((ofKind) => [...ofKind.values()]);
  const attachments = routes
    .flatMap((route) => route.attachments)
    .filter(({ claim }) => isAsked(ownerKey(claim.object)));
  for (const name of attachments.flatMap(sharedNamesOf)) {
    const holder = gatewayApi.shared.holders.get(spellHostName(name));
    if (holder) waiting.set(spellAnyHost(name), [holder, ...ingressesOfHost(routingOf(side), spellHostName(name))]);
  }
  return waiting;
}

export function withoutIngresses(inventory: Inventory, keys: Iterable<string>): Inventory {
  const copy = copyOfInventory(inventory);
  for (const key of keys) copy.objects.ingresses.set(key, undefined);
  copy.graph.settle();
  return copy;
}

/** The hosts that only `old` has. */
export function lostHosts(old: Translation, next: Translation): string[] {
  const kept = heldHostsOf(next);
  return [...heldHostsOf(old).keys()].filter((host) => !kept.has(host)).sort();
}
