// The routes of all five kinds in the result of `portico list`.

import { keyOfReferent } from '../../gateway/grants.ts';
import { intersection } from '../../gateway/hostnames.ts';
import type { ServedAttachment } from '../../gateway/routes/routes.ts';
import { heldBy } from '../../gateway/shared/held-routes.ts';
import { sharedNamesOf } from '../../gateway/shared/names.ts';
import { spellHostName } from '../../model/host.ts';
import { ownerKey } from '../../model/owner.ts';
import { GATEWAY_GROUP, type ParentRef } from '../../objects/gateway-api/types.ts';
import { equal } from '../../support/equal.ts';
import { routesIn, type WrittenRoute } from '../gateways/objects.ts';
import { orphaningsOf } from '../gateways/orphans.ts';
import { streamRouteFor } from '../gateways/ports.ts';
import type { Inventory } from '../survey/inventory.ts';
import { type GatewayRow, type Judged, remarkOf, type ServedGateways, SWITCHED_OFF, stateOfParts } from './gateways.ts';

export interface ParentRow extends Judged {
  /** Such as `Gateway infra/edge`. */
  object: string;
  sectionName?: string;
  port?: number;
  /** The names of the listeners that it attaches to. */
  listeners: string[];
}

export interface ListedRoute extends Judged {
  kind: string;
  name: string;
  /** `*` for any. */
  hostnames: string[];
  parents: ParentRow[];
  /** `namespace/name:port`. */
  backends: string[];
  file?: string;
  line?: number;
}

interface Listing {
  inventory: Inventory;
  all: readonly ServedGateways[];
  gateways: ReadonlyMap<string, GatewayRow>;
}

type JudgedParent = Judged & Pick<ParentRow, 'listeners'>;

/** Why an accepted route gets no traffic on a listener, if it does not. */
function obstacleOn({ gatewayApi }: ServedGateways, parent: string, attachment: ServedAttachment): string | undefined {
  const { listener, hostNames, claim } = attachment;
  const checked = gatewayApi.owners.get(parent)?.listeners.find(({ attachable }) => attachable.key === listener.key);
  if (!checked?.isServed) return `The listener ${listener.name} is not served.`;
  if (listener.protocol.startsWith('HTTP')) return undefined;
  const winners = hostNames.map((name) =>
    streamRouteFor(gatewayApi, listener.socket, intersection(name, listener.hostName) ?? name),
  );
  const [rival] = winners;
  if (!rival || winners.some((winner) => equal(winner, claim.object))) return undefined;
  return `The ${ownerKey(rival)} comes first on the listener ${listener.name}, and gets all of its traffic.`;
}

/** For each of its names on the shared Gateway: which Ingress has it, if one does. */
function holdingsOn({ gatewayApi: { shared } }: ServedGateways, attachment: ServedAttachment): (string | undefined)[] {
  return sharedNamesOf(attachment).map((name) => {
    const ingress = shared?.holders.get(spellHostName(name));
    return ingress && remarkOf(heldBy(ingress, name));
  });
}

/** Nothing if the parent is not this controller's. */
function judgeOwnParent(
  served: ServedGateways,
  route: WrittenRoute,
  reference: ParentRef,
  parent: string,
): JudgedParent | undefined {
  const translated = served.gatewayApi.routes[route.collection].get(route.object.key);
  const status = translated?.parents.find(({ parentRef }) => equal(parentRef, reference));
  if (!translated || !status) return undefined;
  if (served.controller.isSwitchedOff) return { ...SWITCHED_OFF, listeners: [] };
  const refusal = status.conditions.find(({ type, status: holds }) => type === 'Accepted' && holds === 'False');
  if (refusal) return { state: 'unserved', remark: refusal.message.replaceAll('\n', ' '), listeners: [] };
  const { sectionName, port } = reference;
  const attachments = translated.attachments.filter(
    ({ listener }) =>
      listener.key === `${parent} ${sectionName ?? listener.name}` && listener.port === (port ?? listener.port),
  );
  if (attachments.length === 0) return { state: 'unserved', remark: 'None of its listeners is served.', listeners: [] };
  const obstacles = attachments.map((attachment) => obstacleOn(served, parent, attachment));
  const listeners = attachments.map(({ listener }) => listener.name);
  const holdings = attachments.flatMap((attachment) => holdingsOn(served, attachment));
  const state = stateOfParts(obstacles.map((one) => one === undefined));
  if (state === 'unserved' || !holdings.some(Boolean)) return { state, remark: obstacles.find(Boolean), listeners };
  return { state: holdings.every(Boolean) ? 'unserved' : 'partial', remark: holdings.find(Boolean), listeners };
}

function judgeOtherParent(
  { inventory, gateways }: Listing,
  route: WrittenRoute,
  reference: ParentRef,
  at: number,
): Judged {
  const fault = orphaningsOf(route.object, inventory).find(({ field }) => field === `spec.parentRefs[${at}]`);
  if (fault) return { state: 'unserved', remark: remarkOf(fault) };
  if (reference.group !== GATEWAY_GROUP) return { state: 'foreign' };
  const key = keyOfReferent(route.object, reference);
  const set = reference.kind === 'ListenerSet' ? inventory.objects.listenerSets.get(key) : undefined;
  const gateway = gateways.get(set ? keyOfReferent({ kind: reference.kind, key }, set.spec.parentRef) : key);
  if (!gateway) {
    const why = inventory.cluster ? 'could not be seen' : 'is not in these files';
    return { state: 'unknown', remark: `The ${set ? 'Gateway of the ' : ''}${reference.kind} ${key} ${why}.` };
  }
  if (gateway.state === 'foreign' || gateway.state === 'unknown') return { state: gateway.state };
  const why =
    gateway.state === 'unserved' ? 'is not served' : "has a controller that does not watch the route's namespace";
  return { state: 'unserved', remark: `The Gateway ${gateway.name} ${why}.` };
}

function parentRow(listing: Listing, route: WrittenRoute, reference: ParentRef, at: number): ParentRow {
  const { kind, sectionName, port } = reference;
  const object = ownerKey({ kind, key: keyOfReferent(route.object, reference) });
  const own = listing.all.map((served) => judgeOwnParent(served, route, reference, object)).find(Boolean);
  return { object, sectionName, port, listeners: [], ...(own ?? judgeOtherParent(listing, route, reference, at)) };
}

function judgeRoute(parents: readonly ParentRow[]): Judged {
  const [first] = parents;
  if (!first) return { state: 'unserved', remark: 'It names no parent. Add a Gateway to spec.parentRefs.' };
  const remark = [...new Set(parents.flatMap((parent) => parent.remark ?? []))].join(' ') || undefined;
  const known = parents.filter(({ state }) => state !== 'foreign' && state !== 'unknown');
  if (known.length === 0) return { state: first.state, remark };
  if (known.every(({ state }) => state === 'served')) return { state: 'served', remark };
  return { state: parents.every(({ state }) => state === 'unserved') ? 'unserved' : 'partial', remark };
}

function backendsNamedBy({ object, spec }: WrittenRoute): string[] {
  const references = (spec.rules ?? []).flatMap(({ backendRefs = [] }) => backendRefs);
  return [...new Set(references.map((one) => [keyOfReferent(object, one), one.port].filter(Boolean).join(':')))];
}

export function listedRoutes(
  inventory: Inventory,
  all: readonly ServedGateways[],
  gateways: readonly GatewayRow[],
): ListedRoute[] {
  const listing = { inventory, all, gateways: new Map(gateways.map((row) => [row.name, row])) };
  return routesIn(inventory.objects).map((route) => {
    const { kind, key } = route.object;
    const { hostnames = [], parentRefs = [] } = route.spec;
    const parents = parentRefs.map((reference, at) => parentRow(listing, route, reference, at));
    return {
      kind,
      name: key,
      hostnames: hostnames.length > 0 ? hostnames : ['*'],
      parents,
      backends: backendsNamedBy(route),
      ...judgeRoute(parents),
      ...inventory.locate(kind, key),
    };
  });
}
