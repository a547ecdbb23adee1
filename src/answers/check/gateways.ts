// What Gateway API's objects would be told once they are applied.

import { wantedStatuses } from '../../gateway/status/wanted.ts';
import type { Collection } from '../../incremental/collection.ts';
import type { ControllerOptions } from '../../ingress/controller-options.ts';
import type { ObjectRef } from '../../model/owner.ts';
import type { Problem } from '../../model/problem.ts';
import { GATEWAY_KINDS } from '../../objects/gateway-api/kinds.ts';
import type { GatewayStatus, PolicyStatus, RouteStatus, StatusCondition } from '../../objects/gateway-api/statuses.ts';
import type { ParentRef } from '../../objects/gateway-api/types.ts';
import type { Objects } from '../../objects/objects.ts';
import { Snapshot } from '../../translation/snapshot.ts';
import type { Inventory } from '../survey/inventory.ts';
import { byKey } from '../survey/survey.ts';

export type PredictedStatus = GatewayStatus & RouteStatus & PolicyStatus;

export interface GatewayObject extends ObjectRef {
  /** Absent for an object that this controller would not serve. */
  status?: PredictedStatus;
}

export interface GatewayPrediction {
  /** In the order of the kinds' table. ReferenceGrants have no status, and are left out. */
  all: GatewayObject[];
  problems: Problem[];
  objects: Objects;
}

type WithStatus = Exclude<keyof typeof GATEWAY_KINDS, 'referenceGrants'>;

const WITH_STATUS = Object.keys(GATEWAY_KINDS).filter((name) => name !== 'referenceGrants') as WithStatus[];

/** Nothing if the inventory has no such objects. */
export async function predictGateways(
  inventory: Inventory,
  options: ControllerOptions,
): Promise<GatewayPrediction | undefined> {
  if (WITH_STATUS.every((name) => inventory.objects[name].entries().next().done)) return undefined;
  const snapshot = new Snapshot({ ...options, configMap: undefined, proxyPerGateway: true });
  const { gatewayApi, model } = snapshot.translation;
  if (!gatewayApi) return undefined;
  const wanted: Record<WithStatus, Collection<PredictedStatus>> = wantedStatuses(snapshot.graph, gatewayApi);
  await snapshot.readObjects(inventory.objects, inventory.fetch);
  const all = WITH_STATUS.flatMap((name) =>
    [...inventory.objects[name].entries()]
      .sort(byKey)
      .map(([key]) => ({ kind: GATEWAY_KINDS[name].kind, key, status: wanted[name].get(key) })),
  );
  const kinds = new Set(all.map(({ kind }) => kind));
  const problems = [...model.problems.values()].flat().filter(({ object }) => kinds.has(object.kind));
  return { all, problems, objects: snapshot.objects };
}

function spellConditions(conditions: readonly StatusCondition[]): string {
  const told = conditions.filter(({ reason }) => reason !== 'NoConflicts');
  return told.map(({ type, status, reason }) => `${type}=${status}${reason === type ? '' : ` (${reason})`}`).join(', ');
}

function spellParent({ kind, namespace, name, sectionName, port }: ParentRef): string {
  const section = [sectionName, port].filter(Boolean).join(':');
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}${section && `, listener ${section}`}`;
}

export function statusLines({ conditions, listeners = [], parents = [], ancestors = [] }: PredictedStatus): string[] {
  return [
    ...(conditions ? [spellConditions(conditions)] : []),
    ...listeners.map(
      (one) => `listener ${one.name}: ${spellConditions(one.conditions)}; attachedRoutes=${one.attachedRoutes}`,
    ),
    ...parents.map((one) => `on ${spellParent(one.parentRef)}: ${spellConditions(one.conditions)}`),
    ...ancestors.map((one) => `for ${spellParent(one.ancestorRef)}: ${spellConditions(one.conditions)}`),
  ];
}
