// The RoutePolicies in the result of `portico list`.

import { ROUTE_POLICY } from '../../objects/route-policy/schema.ts';
import type { Translation } from '../../translation/build-model.ts';
import { idlenessOf } from '../gateways/idle-policies.ts';
import { type PolicyAttachment, policyAttachmentsIn } from '../gateways/policy-attachments.ts';
import { byKey, type Survey } from '../survey/survey.ts';
import { remarkOf, SWITCHED_OFF } from './gateways.ts';

export interface PolicyRow {
  name: string;
  /** Those of its spec, apart from `targetRefs`. */
  fields: string[];
  attachedTo: PolicyAttachment[];
  /** `partial` has a target that is missing, and `unused` has nothing else. */
  state: 'accepted' | 'partial' | 'broken' | 'unused';
  /** Why it is not simply accepted, and what to do. */
  remark?: string;
  file?: string;
  line?: number;
}

function judgePolicy(
  key: string,
  attachedTo: readonly PolicyAttachment[],
  { inventory, gatewayControllers }: Survey,
  translations: readonly Translation[],
): Pick<PolicyRow, 'state' | 'remark'> {
  if (gatewayControllers.every(({ isSwitchedOff }) => isSwitchedOff)) {
    return { state: 'unused', remark: SWITCHED_OFF.remark };
  }
  const fault = translations.map(({ routePolicies }) => routePolicies.checked.get(key)?.fault).find(Boolean);
  if (fault) return { state: 'broken', remark: `${fault.field}: ${remarkOf(fault)}` };
  const missingListeners = translations.flatMap(({ policyVerdicts }) => policyVerdicts.get(key)?.problems ?? []);
  const idle = [...idlenessOf(key, attachedTo, inventory), ...missingListeners];
  if (idle.length === 0) return { state: 'accepted' };
  return { state: idle.length < attachedTo.length ? 'partial' : 'unused', remark: idle.map(remarkOf).join(' ') };
}

export function policyRows(survey: Survey, translations: readonly Translation[]): PolicyRow[] {
  const { objects, locate } = survey.inventory;
  const attachments = policyAttachmentsIn(objects);
  return [...objects.routePolicies.entries()].sort(byKey).map(([key, { spec }]) => {
    const attachedTo = attachments.get(key) ?? [];
    return {
      name: key,
      fields: Object.keys(spec).filter((field) => field !== 'targetRefs'),
      attachedTo,
      ...judgePolicy(key, attachedTo, survey, translations),
      ...locate(ROUTE_POLICY, key),
    };
  });
}
