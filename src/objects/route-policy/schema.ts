// The one declaration of a RoutePolicy. The CRD, the reference page and the check of files all come from it.

import type * as z from 'zod';
import { GATEWAY_GROUP } from '../gateway-api/types.ts';
import { closedObject } from '../schemas/validate.ts';
import { backendFields } from './backends.ts';
import { choiceOf, itemsUpTo, objectNameText, optional } from './fields.ts';
import { firewallField } from './firewall.ts';
import { guardFields } from './guards.ts';
import { identityFields } from './identity.ts';
import { messageFields } from './messages.ts';

export const POLICY_GROUP = 'portico.dev';
export const POLICY_VERSION = `${POLICY_GROUP}/v1alpha1`;
export const ROUTE_POLICY = 'RoutePolicy';

/** An Ingress names its policies in this annotation, with commas between them. */
export const POLICY_ANNOTATION = `${POLICY_GROUP}/policy`;

function target() {
  return closedObject({
    group: choiceOf(GATEWAY_GROUP).describe("Gateway API's group."),
    kind: choiceOf('Gateway', 'ListenerSet').describe('The kind of the target.'),
    name: objectNameText().describe("Its name, in the policy's namespace."),
    sectionName: optional(objectNameText(), 'One of its listeners.'),
  });
}

function specSchema() {
  return closedObject({
    targetRefs: optional(itemsUpTo(16, target()), 'The policy holds for every HTTPRoute and GRPCRoute there.'),
    ...guardFields(),
    ...firewallField(),
    ...identityFields(),
    ...messageFields(),
    ...backendFields(),
  });
}

let built: ReturnType<typeof specSchema> | undefined;

/** It is built when it is first needed, which most starts never do. */
export function routePolicySpecSchema(): ReturnType<typeof specSchema> {
  built ??= specSchema();
  return built;
}

export type RoutePolicySpec = z.infer<ReturnType<typeof routePolicySpecSchema>>;

/** The type of one of its fields, where that is given. */
export type PolicyField<Name extends keyof RoutePolicySpec> = NonNullable<RoutePolicySpec[Name]>;
