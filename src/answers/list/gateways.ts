// The Gateways and listeners in the result of `portico list`.

import type { CheckedListener, CheckedOwner } from '../../gateway/listeners/listeners.ts';
import type { GatewayTranslation } from '../../gateway/translate.ts';
import { ownerKey } from '../../model/owner.ts';
import type { GatewaySpec } from '../../objects/gateway-api/types.ts';
import { orphaningsOf } from '../gateways/orphans.ts';
import { spellAnyHost } from '../gateways/ports.ts';
import type { Inventory } from '../survey/inventory.ts';
import { byKey, type GatewayController } from '../survey/survey.ts';
import type { Claimant } from './list.ts';

/** `foreign` is another controller's, which alone knows whether it is served. */
export type GatewayState = 'served' | 'partial' | 'unserved' | 'foreign' | 'unknown';

export interface Judged {
  state: GatewayState;
  /** Why it is not simply served, and what to do. */
  remark?: string;
}

export interface ListenerRow extends Judged {
  name: string;
  /** `namespace/name`, unless the Gateway itself declares it. */
  listenerSet?: string;
  protocol: string;
  port: number;
  /** `*` for any. */
  hostname: string;
  attachedRoutes: number;
}

export interface GatewayRow extends Judged {
  name: string;
  class: string;
  controller?: Claimant;
  addresses: string[];
  /** Empty unless the Gateway is Portico's. */
  listeners: ListenerRow[];
  file?: string;
  line?: number;
}

/** What one controller makes of the Gateways. */
export interface ServedGateways {
  controller: GatewayController;
  gatewayApi: GatewayTranslation;
}

export const SWITCHED_OFF: Judged = { state: 'unserved', remark: 'Portico runs without --gateway-api.' };

export function remarkOf({ message, fix }: { message: string; fix: string }): string {
  return `${message} ${fix}`;
}

export function stateOfParts(areServed: readonly boolean[]): GatewayState {
  if (!areServed.includes(true)) return 'unserved';
  return areServed.includes(false) ? 'partial' : 'served';
}

/** By the listener's key. */
function countRoutes(all: readonly ServedGateways[]): Map<string, number> {
  const counts = new Map<string, number>();
  const collections = all.flatMap(({ gatewayApi }) => Object.values(gatewayApi.routes));
  for (const { countedBy } of collections.flatMap((routes) => [...routes.values()])) {
    for (const listener of new Set(countedBy)) counts.set(listener, (counts.get(listener) ?? 0) + 1);
  }
  return counts;
}

function listenerRow({ object }: CheckedOwner, listener: CheckedListener, counts: Map<string, number>): ListenerRow {
  const { attachable, isServed, refusal, unresolved } = listener;
  const { key, name, protocol, port, hostName } = attachable;
  const fault = isServed ? undefined : (refusal ?? unresolved[0]);
  return {
    name,
    listenerSet: object.kind === 'ListenerSet' ? object.key : undefined,
    protocol,
    port,
    hostname: spellAnyHost(hostName),
    attachedRoutes: counts.get(key) ?? 0,
    state: isServed ? 'served' : 'unserved',
    remark: fault && remarkOf(fault),
  };
}

/** By the Gateway's key: itself, and then its ListenerSets. */
function ownersByGateway(all: readonly ServedGateways[]): Map<string, CheckedOwner[]> {
  const owners = new Map(all.flatMap(({ gatewayApi }) => [...gatewayApi.owners.entries()]));
  const byGateway = new Map<string, CheckedOwner[]>();
  for (const [, owner] of [...owners].sort(byKey)) {
    byGateway.set(owner.gateway, [...(byGateway.get(owner.gateway) ?? []), owner]);
  }
  return byGateway;
}

function judgeOwn(
  { controller, gatewayApi }: ServedGateways,
  key: string,
  listeners: ListenerRow[],
  owners: CheckedOwner[],
): Judged {
  if (controller.isSwitchedOff) return SWITCHED_OFF;
  const refusal = gatewayApi.checkedGateways.get(key)?.refusal;
  if (refusal) return { state: 'unserved', remark: remarkOf(refusal) };
  const refusedSets = owners.flatMap((owner) =>
    owner.refusal ? `${ownerKey(owner.object)}: ${remarkOf(owner.refusal)}` : [],
  );
  return { state: stateOfParts(listeners.map(({ state }) => state === 'served')), remark: refusedSets[0] };
}

function judgeOther(
  key: string,
  spec: GatewaySpec,
  inventory: Inventory,
  all: readonly ServedGateways[],
): Judged & Pick<GatewayRow, 'controller'> {
  const [fault] = orphaningsOf({ kind: 'Gateway', key }, inventory);
  if (fault) return { state: 'unserved', remark: remarkOf(fault) };
  const id = inventory.objects.gatewayClasses.get(spec.gatewayClassName)?.spec.controllerName;
  if (id === undefined) return { state: 'unknown' };
  if (!all.some(({ controller }) => controller.name === id)) return { state: 'foreign', controller: { id } };
  const remark = 'The controller of its class does not watch its namespace. Move it, or change --watch-namespace.';
  return { state: 'unserved', remark };
}

export function gatewayRows(inventory: Inventory, all: readonly ServedGateways[]): GatewayRow[] {
  const { objects, locate } = inventory;
  const [counts, byGateway] = [countRoutes(all), ownersByGateway(all)];
  return [...objects.gateways.entries()].sort(byKey).map(([key, { spec }]): GatewayRow => {
    const addresses = (objects.statuses.gateways.get(key)?.status.addresses ?? []).map(({ value }) => value);
    const row = { name: key, class: spec.gatewayClassName, addresses, ...locate('Gateway', key) };
    const served = all.find(({ gatewayApi }) => gatewayApi.gateways.get(key));
    if (!served) return { ...row, listeners: [], ...judgeOther(key, spec, inventory, all) };
    const { name: id, workload, isSwitchedOff } = served.controller;
    const owners = byGateway.get(key) ?? [];
    const listeners = owners.flatMap((owner) => owner.listeners.map((one) => listenerRow(owner, one, counts)));
    const judged = judgeOwn(served, key, listeners, owners);
    return { ...row, controller: { id, workload }, listeners: isSwitchedOff ? [] : listeners, ...judged };
  });
}
