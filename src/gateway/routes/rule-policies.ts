// The RoutePolicies of one rule, or of one of its backendRefs.

import type { Condition } from '../../model/route.ts';
import { type CombinedPolicies, combinePolicies, type PolicyRefusal } from '../../policy/combine.ts';
import { clientCaOf } from '../../policy/guards.ts';
import type { PolicyScope } from '../../policy/scope.ts';
import type { GatewayFault } from '../faults.ts';
import type { FilterEffects } from '../filters/filters.ts';
import { GATEWAY_HTTP_SETTINGS } from '../fleet.ts';
import type { RuleContext } from './context.ts';

export type RulePolicies = CombinedPolicies & { scope: PolicyScope };

/** What a Gateway's own Envoys can test. For more, Lua must look the host up, as it does in the main fleet. */
const TESTED_WITHOUT_LUA = [
  'header',
  'cookie',
  'queryParameter',
  'method',
  'scheme',
  'authority',
  'rawUri',
  'uri',
  'path',
  'clientSubject',
];

function needsLua(condition: Condition): boolean {
  if (!('subject' in condition)) return false;
  const { subject } = condition;
  return !TESTED_WITHOUT_LUA.includes(subject.fact) || 'anyCase' in subject || 'orUnderscores' in subject;
}

function untestable({ layers }: CombinedPolicies): PolicyRefusal | undefined {
  const holding = layers.findLast(({ parts }) => parts.conditions);
  if (!holding?.parts.conditions?.some(needsLua)) return undefined;
  return {
    clause: `a condition of the RoutePolicy ${holding.key} can be tested only on the shared Gateway`,
    fix: 'Test a header, a cookie, a parameter, the method or the URI.',
  };
}

function refuse({ findings }: RuleContext, { policies }: FilterEffects, refusal: PolicyRefusal): GatewayFault {
  const { clause, fix, isMissing } = refusal;
  const fault: GatewayFault = {
    reason: isMissing ? 'PolicyNotFound' : 'InvalidPolicy',
    field: policies.find(({ key }) => clause.includes(` ${key} `))?.field ?? 'spec.parentRefs',
    message: `The rule is closed, since ${clause}.`,
    fix,
  };
  findings.unresolved.push(fault);
  return fault;
}

/** Nothing if there are none. A fault is also added to the context's findings. */
export function policiesOfRule(context: RuleContext, effects: FilterEffects): RulePolicies | GatewayFault | undefined {
  const { read, lookups, gateway, targeting, findings } = context;
  if (targeting.length + effects.policies.length === 0) return undefined;
  const named = effects.policies.map(({ key }) => key);
  const traits = gateway === lookups.options.sharedGateway ? read.require(lookups.mainTraits) : GATEWAY_HTTP_SETTINGS;
  const combined = combinePolicies(read, lookups.routePolicies, targeting, named, traits);
  if ('clause' in combined) return refuse(context, effects, combined);
  const refusal = !traits.hasOneLabelWildcards && untestable(combined);
  if (refusal) return refuse(context, effects, refusal);
  const clientCa = clientCaOf(combined);
  if (clientCa) findings.clientCas.push(clientCa);
  return { ...combined, scope: { read, references: lookups.references, traits } };
}
