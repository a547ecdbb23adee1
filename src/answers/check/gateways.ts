// What Gateway API's objects would be told once they are applied.

import { wantedStatuses } from '../../gateway/status/wanted.ts';
import type { Collection } from '../../incremental/collection.ts';
import { type ObjectRef, ownerKey } from '../../model/owner.ts';
import type { Problem } from '../../model/problem.ts';
import { GATEWAY_KINDS } from '../../objects/gateway-api/kinds.ts';
import type { GatewayStatus, PolicyStatus, RouteStatus, StatusCondition } from '../../objects/gateway-api/statuses.ts';
import type { ParentRef } from '../../objects/gateway-api/types.ts';
import type { Objects } from '../../objects/objects.ts';
import { dateProblemOf } from '../explain/certificate-problems.ts';
import { routingOf } from '../explain/routing.ts';
import { assumeCertificates } from '../gateways/assumed-certificates.ts';
import { assumePolicySecrets } from '../gateways/assumed-policy-secrets.ts';
import { listenerSecretsOf } from '../gateways/certificates.ts';
import { GATEWAY_COLLECTIONS, type GatewayCollection, isOfGatewayApi } from '../gateways/objects.ts';
import type { Inventory } from '../survey/inventory.ts';
import { byKey, type ControllerTranslation, type GatewayController } from '../survey/survey.ts';
import { translateGatewaysOf } from '../survey/take-survey.ts';
import { ancestorsIn, type PolicyAncestors } from './policies.ts';
import type { Finding } from './report.ts';

export type PredictedStatus = GatewayStatus & RouteStatus & PolicyStatus;

export interface GatewayObject extends ObjectRef {
  /** Absent for an object that this controller would not serve. */
  status?: PredictedStatus;
}

export interface GatewayPrediction {
  /** In the order of the kinds' table. ReferenceGrants have no status, and are left out. */
  all: GatewayObject[];
  ancestors: PolicyAncestors;
  problems: Problem[];
  /** What is amiss with the dates of the listeners' certificates. */
  dates: { object: ObjectRef; finding: Finding }[];
  objects: Objects;
}

type WithStatus = Exclude<GatewayCollection, 'referenceGrants'>;

const WITH_STATUS = GATEWAY_COLLECTIONS.filter((name) => name !== 'referenceGrants');
const MISSING_SOURCE = /^The (Secret|ConfigMap) \S+ does not exist\.$/;

function gatewayProblemsOf({ translation }: ControllerTranslation): Problem[] {
  return [...translation.model.problems.values()].flat().filter(({ object }) => isOfGatewayApi(object));
}

/** Gateway API has one reason for a certificate that is missing and one that is damaged. */
function asMissing(problem: Problem): Problem[] {
  if (problem.reason === 'MissingSecret') return [problem];
  const [, kind] = MISSING_SOURCE.exec(problem.message) ?? [];
  return kind ? [{ ...problem, reason: kind === 'Secret' ? 'MissingSecret' : 'MissingConfigMap' }] : [];
}

function datesOf(translated: ControllerTranslation): GatewayPrediction['dates'] {
  return listenerSecretsOf(routingOf(translated)).flatMap(({ object, field, use: { secret, certificate } }) => {
    const problem = certificate && dateProblemOf(secret, certificate, Date.now());
    return problem ? { object, finding: { ...problem, field } } : [];
  });
}

export async function predictGateways(inventory: Inventory, controller: GatewayController): Promise<GatewayPrediction> {
  let wanted: Record<WithStatus, Collection<PredictedStatus>> | undefined;
  const translated = await translateGatewaysOf(inventory, controller, ({ graph, translation: { gatewayApi } }) => {
    wanted = gatewayApi && wantedStatuses(graph, gatewayApi);
  });
  const { graph, objects } = translated;
  const missing = gatewayProblemsOf(translated).flatMap(asMissing);
  assumeCertificates(objects, (source) => inventory.refused.has(ownerKey(source)));
  assumePolicySecrets(objects, (source) => inventory.refused.has(ownerKey(source)));
  graph.settle();
  const all = WITH_STATUS.flatMap((name) =>
    [...inventory.objects[name].entries()]
      .sort(byKey)
      .map(([key]) => ({ kind: GATEWAY_KINDS[name].kind, key, status: wanted?.[name].get(key) })),
  );
  const ancestors = ancestorsIn(translated.translation, controller.name);
  // What follows from a Secret that is only missing from the files is no fault of its own.
  assumeCertificates(objects, () => inventory.cluster === undefined);
  assumePolicySecrets(objects, () => inventory.cluster === undefined);
  graph.settle();
  const others = gatewayProblemsOf(translated).filter((problem) => asMissing(problem).length === 0);
  return { all, ancestors, problems: [...missing, ...others], dates: datesOf(translated), objects };
}

/** Two controllers each write their own part of a route's or a policy's status. */
export function joinStatuses(first?: PredictedStatus, second?: PredictedStatus): PredictedStatus | undefined {
  if (first?.parents && second?.parents) return { parents: [...first.parents, ...second.parents] };
  if (first?.ancestors && second?.ancestors) return { ancestors: [...first.ancestors, ...second.ancestors] };
  return first ?? second;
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
