// The RoutePolicies that an Ingress names. Their guards hold beside those of its annotations.

import type { ObjectRef } from '../../model/owner.ts';
import type { Problem } from '../../model/problem.ts';
import type { Route } from '../../model/route.ts';
import { weightOf } from '../../model/weight.ts';
import { objectKey } from '../../objects/keys.ts';
import { objectNameText } from '../../objects/route-policy/fields.ts';
import { POLICY_ANNOTATION } from '../../objects/route-policy/schema.ts';
import type { Ingress } from '../../objects/types.ts';
import { admitsByAnyGuard, type CombinedPolicies, combinePolicies, type PolicyRefusal } from '../../policy/combine.ts';
import { hasPolicyGuards, withPolicyGuards } from '../../policy/guards.ts';
import { clashWithBasicAuth } from '../../policy/identity.ts';
import { type PolicyFieldName, RULE_FIELDS } from '../../policy/policies.ts';
import type { FleetTraits, PolicyScope } from '../../policy/scope.ts';
import { withPinnedSides, withPolicySettings } from '../../policy/settings.ts';
import { oncePerObject } from '../../support/once-per-object.ts';
import { type Values, valueIn } from '../options/values.ts';
import type { IngressInfo } from '../parse/host-rule.ts';
import { Closed, type Environment } from '../routes/context.ts';
import type { RouteContext } from '../routes/route-context.ts';
import type { Guards } from './access.ts';
import { DEFAULT_MAX_BODY_BYTES } from './body.ts';
import { rateLimitOptions } from './rate-limit.ts';

const MAX_POLICIES = 16;

/** For these an Ingress has annotations, or nothing that they could apply to. */
const NOT_FOR_INGRESSES: readonly PolicyFieldName[] = [
  ...RULE_FIELDS,
  'clientCertificate',
  'cors',
  'fallback',
  'redirectsDropFinalSlash',
];

export function ingressTraitsOf(settings: Values): FleetTraits {
  return {
    hasOneLabelWildcards: true,
    addsLengthUpToBytes: DEFAULT_MAX_BODY_BYTES,
    rateLimitStatus: valueIn(settings, rateLimitOptions.status),
  };
}

function closing(object: ObjectRef, { clause, fix }: PolicyRefusal): Problem {
  return {
    object,
    field: `metadata.annotations[${POLICY_ANNOTATION}]`,
    reason: 'RoutesClosed',
    message: `Its routes answer 503, since ${clause}.`,
    fix,
    closes: true,
  };
}

function faultOfList(names: readonly string[], isCanary: boolean): PolicyRefusal | undefined {
  if (isCanary) return { clause: 'a canary cannot have a RoutePolicy', fix: 'Name it on the main Ingress.' };
  if (names.length <= MAX_POLICIES && names.every((name) => objectNameText().safeParse(name).success)) return undefined;
  return {
    clause: `${POLICY_ANNOTATION} is not a list of RoutePolicies`,
    fix: `Give up to ${MAX_POLICIES} names from the Ingress's namespace, with commas between them.`,
  };
}

/** A fault is added to `problems`. */
export function policiesNamedBy(
  { namespace, annotations }: Ingress,
  { values, isCanary }: Pick<IngressInfo, 'values' | 'isCanary'>,
  problems: Problem[],
): Pick<IngressInfo, 'policies' | 'closedBecause'> {
  const written = annotations[POLICY_ANNOTATION];
  if (written === undefined) return {};
  const names = written.split(',', MAX_POLICIES + 1).map((name) => name.trim());
  const fault = faultOfList(names, isCanary);
  if (!fault) return { policies: names.map((name) => objectKey(namespace, name)) };
  problems.push({ ...closing(values.owner, fault), reason: 'InvalidValue' });
  return { closedBecause: fault.clause };
}

function close({ env, ingress }: RouteContext, refusal: PolicyRefusal): never {
  if (ingress) env.problems.push(closing(ingress.values.owner, refusal));
  throw new Closed(refusal.clause);
}

/** An Ingress's policies are combined once for all its paths on a host. */
const combinerOf = oncePerObject(({ read, lookups, settings }: Environment) =>
  oncePerObject((keys: readonly string[]) =>
    combinePolicies(read, lookups.routePolicies, [], keys, ingressTraitsOf(settings)),
  ),
);

/** Throws `Closed` if one is missing or broken. */
export function policiesOfIngress(context: RouteContext): CombinedPolicies | undefined {
  const { env, ingress } = context;
  if (!ingress?.policies) return undefined;
  const combined = combinerOf(env)(ingress.policies);
  if ('clause' in combined) return close(context, combined);
  for (const { key, parts } of combined.layers) {
    const field = NOT_FOR_INGRESSES.find((name) => name in parts);
    if (!field) continue;
    const clause = `the RoutePolicy ${key} has ${field}, which is only for Gateway API's routes`;
    close(context, { clause, fix: "Use ingress-nginx's annotation for it, in place of the field." });
  }
  return combined;
}

function scopeOf({ env }: RouteContext): PolicyScope {
  return { read: env.read, references: env.lookups, traits: ingressTraitsOf(env.settings) };
}

/** `guards` are those of the annotations. */
export function withGuardsOfPolicies(context: RouteContext, guards: Guards): Guards {
  const policies = policiesOfIngress(context);
  if (!policies || !hasPolicyGuards(policies)) return guards;
  const guarded = (route: Route): Route => {
    if (route.access && policies.layers.some(({ parts }) => admitsByAnyGuard(parts))) {
      const clause = "a policy's admit: AnyGuard cannot be combined with the guards of annotations";
      close(context, { clause, fix: 'Keep all the guards in the policy, or all in annotations.' });
    }
    const clash = route.access?.basic && clashWithBasicAuth(policies.layers);
    if (clash) close(context, clash);
    return withPolicyGuards(scopeOf(context), policies, route);
  };
  return { ...guards, isGuarded: true, protect: (routes) => guards.protect(routes).map(guarded) };
}

/** Where both say something, the policy wins over the annotation. */
export function withSettingsOfPolicies(context: RouteContext, routes: Route[]): Route[] {
  const policies = policiesOfIngress(context);
  if (!policies) return routes;
  context.env.allowance.spend(weightOf(policies.applied));
  const settled = routes.map((route) => withPolicySettings(scopeOf(context), policies, route));
  return policies.settings.sessionAffinity ? settled.flatMap(withPinnedSides) : settled;
}
