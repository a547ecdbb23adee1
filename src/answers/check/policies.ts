// What `check` says of RoutePolicies. One may be attached to the objects of several translations.

import type { Problem } from '../../model/problem.ts';
import type { PolicyAncestorStatus, PolicyStatus } from '../../objects/gateway-api/statuses.ts';
import { ancestorsWithin, MAX_ANCESTORS } from '../../objects/route-policy/ancestors.ts';
import { equal } from '../../support/equal.ts';
import type { Translation } from '../../translation/build-model.ts';
import { idlenessOf } from '../gateways/idle-policies.ts';
import type { PolicyAttachment } from '../gateways/policy-attachments.ts';
import type { Inventory } from '../survey/inventory.ts';
import type { Survey } from '../survey/survey.ts';
import type { Finding } from './report.ts';

/** By the policy's key. */
export type PolicyAncestors = Map<string, PolicyAncestorStatus[]>;

export function ancestorsIn({ policyVerdicts }: Translation, controllerName: string): PolicyAncestors {
  const own = (ancestors: PolicyAncestorStatus[]) => ancestors.map((ancestor) => ({ ...ancestor, controllerName }));
  return new Map([...policyVerdicts.entries()].map(([key, { ancestors }]) => [key, own(ancestors)]));
}

/** Whether it says that an Ingress is closed by a policy whose Secret may well exist. The policy's finding tells that. */
export function followsFromUnseenSecret(
  { object, message }: Problem,
  translation: Translation,
  inventory: Inventory,
): boolean {
  const named = object.kind === 'Ingress' ? translation.served.get(object.key)?.info.policies : undefined;
  return (named ?? []).some((key) => {
    const fault = translation.routePolicies.checked.get(key)?.fault;
    if (fault?.reason !== 'MissingSecret' || !message.includes(`${key} cannot be used`)) return false;
    return !inventory.cluster || [...inventory.refused].some((secret) => fault.message.includes(`${secret},`));
  });
}

export function predictedPolicyStatus(key: string, all: readonly PolicyAncestors[]): PolicyStatus | undefined {
  const entries = all.flatMap((ancestors) => ancestors.get(key) ?? []);
  const distinct = entries.filter(
    ({ ancestorRef }, at) => entries.findIndex((other) => equal(other.ancestorRef, ancestorRef)) === at,
  );
  return distinct.length > 0 ? { ancestors: ancestorsWithin(MAX_ANCESTORS, distinct) } : undefined;
}

const NOT_READ: Finding = {
  severity: 'error',
  reason: 'NeedsSetting',
  field: '',
  message: 'Portico runs without --gateway-api, so it reads no RoutePolicy.',
  fix: 'In the chart, set gatewayAPI.enabled=true.',
};

export function idlePolicyFindings(
  key: string,
  attachments: readonly PolicyAttachment[],
  { inventory, gatewayControllers }: Survey,
): Finding[] {
  const findings = idlenessOf(key, attachments, inventory).map((idleness): Finding => {
    const isCertain = idleness.reason === 'MissingTarget' && inventory.cluster !== undefined;
    return { severity: isCertain ? 'error' : 'warning', ...idleness };
  });
  return gatewayControllers.every(({ isSwitchedOff }) => isSwitchedOff) ? [NOT_READ, ...findings] : findings;
}
