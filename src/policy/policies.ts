// Each RoutePolicy, checked and built once for all the routes that use it.

import type { Collection } from '../incremental/collection.ts';
import type { Graph } from '../incremental/graph.ts';
import type { OidcSecrets } from '../model/identity.ts';
import type { Problem } from '../model/problem.ts';
import { formatField } from '../objects/field-path.ts';
import {
  type PolicyField,
  ROUTE_POLICY,
  type RoutePolicySpec,
  routePolicySpecSchema,
} from '../objects/route-policy/schema.ts';
import { type FieldFault, validate } from '../objects/schemas/validate.ts';
import { ValueError } from '../references/value-error.ts';
import { BACKEND_BUILDERS } from './backend-fields.ts';
import { firewallOfField } from './firewalls.ts';
import { GUARD_BUILDERS } from './guard-fields.ts';
import { readsOf } from './identity.ts';
import { jwtAuthOf } from './jwt-field.ts';
import { MESSAGE_BUILDERS } from './message-fields.ts';
import { signInOf } from './oidc-field.ts';
import { BrokenField, inField, type PolicyLookups, type PolicyReading } from './reading.ts';

export type PolicyFieldName = Exclude<keyof RoutePolicySpec, 'targetRefs'>;

/** A new field of the schema does not compile without its builder. */
const BUILDERS = {
  ...GUARD_BUILDERS,
  firewall: firewallOfField,
  jwt: jwtAuthOf,
  oidc: signInOf,
  ...MESSAGE_BUILDERS,
  ...BACKEND_BUILDERS,
} satisfies {
  [Name in PolicyFieldName]: (value: PolicyField<Name>, reading: PolicyReading) => unknown;
};

export type PolicyParts = { [Name in PolicyFieldName]?: ReturnType<(typeof BUILDERS)[Name]> };

/** They are about one rule's own matches and filters, so only an ExtensionRef can attach a policy that has them. */
export const RULE_FIELDS: readonly PolicyFieldName[] = ['conditions', 'wildcardDepth', 'rewrite', 'respond'];

export interface BuiltPolicy {
  key: string;
  parts: PolicyParts;
  /** See `readsOf`. */
  reads: string[];
}

export interface CheckedRoutePolicy {
  /** Absent if it is broken. */
  built?: BuiltPolicy;
  /** Why it is. */
  fault?: Problem;
  problems: Problem[];
}

export interface RoutePolicies {
  /** By the policy's key. */
  checked: Collection<CheckedRoutePolicy>;
  oidcSecrets: Collection<OidcSecrets>;
}

/** The cluster's CRD may be newer than this controller, and a field that it does not know may be a guard. */
function checkShape(spec: unknown): void {
  const faults: FieldFault[] = [];
  validate(routePolicySpecSchema(), spec, [], faults);
  const [first] = faults;
  if (!first) return;
  const error = new ValueError(`is not valid: ${first.message.replace(/\.$/, '')}`, 'Correct it.');
  throw new BrokenField(first.path.length > 0 ? `.${formatField(first.path)}` : '', error);
}

/** The routes under a Gateway's auth service are other people's, and its answer may hold tokens. */
function withPrivateAnswer(spec: RoutePolicySpec, parts: PolicyParts): PolicyParts {
  const { externalAuth } = parts;
  if (!externalAuth) return parts;
  const inTemplates = [...JSON.stringify(spec).matchAll(/%\{authHeader\.([^}]+)\}/g)].map(([, name = '']) =>
    name.toLowerCase(),
  );
  const exposes = [...externalAuth.copies.map(({ name }) => name), ...inTemplates];
  return { ...parts, externalAuth: { ...externalAuth, external: { ...externalAuth.external, exposes } } };
}

function checkAdmit({ admit, jwt, oidc }: RoutePolicySpec): void {
  if (admit !== 'AnyGuard' || !(jwt ?? oidc)) return;
  throw new ValueError(
    'is AnyGuard, but jwt and oidc must always be passed',
    'Remove it, or move those to a policy of their own.',
  );
}

function partsOf(spec: RoutePolicySpec, reading: PolicyReading): PolicyParts {
  checkShape(spec);
  inField('.admit', () => checkAdmit(spec));
  const parts: Record<string, unknown> = {};
  for (const name of Object.keys(BUILDERS) as PolicyFieldName[]) {
    if (spec[name] === undefined) continue;
    parts[name] = inField(`.${name}`, () => {
      if (spec.targetRefs && RULE_FIELDS.includes(name)) {
        throw new ValueError('is about one rule, and cannot go with targetRefs', 'Move it to a policy of its own.');
      }
      return BUILDERS[name](spec[name] as never, reading);
    });
  }
  return spec.targetRefs ? withPrivateAnswer(spec, parts) : parts;
}

export function checkRoutePolicies(graph: Graph, lookups: PolicyLookups): RoutePolicies {
  const checked = graph.derive(
    'checkedRoutePolicies',
    lookups.objects.routePolicies,
    (policy, read, key): CheckedRoutePolicy => {
      const { namespace, name, spec = {} } = policy;
      const object = { kind: ROUTE_POLICY, key };
      const problems: Problem[] = [];
      const tell: PolicyReading['tell'] = (problem) => void problems.push({ object, ...problem });
      try {
        if ('isRefused' in policy)
          throw new BrokenField(
            '',
            new ValueError('is in a file that has faults', 'Correct them. The log lists them.'),
          );
        const reading = { ...lookups, read, namespace, name, tell, hasTargets: spec.targetRefs !== undefined };
        return { built: { key, parts: partsOf(spec, reading), reads: readsOf(spec) }, problems };
      } catch (error) {
        if (!(error instanceof BrokenField)) throw error;
        const { reason, message, fix } = error.error;
        const fault: Problem = {
          object,
          field: `spec${error.field}`,
          reason,
          message: `It ${message}. The routes that use this policy are closed.`,
          fix,
          closes: true,
        };
        return { fault, problems: [fault] };
      }
    },
    // A policy that a bug has kept from being built counts as broken, and not as it was before.
    { whenFailing: (): CheckedRoutePolicy => ({ problems: [] }) },
  );
  return {
    checked,
    oidcSecrets: graph.derive('policyOidcSecrets', checked, ({ built }) => built?.parts.oidc?.secrets),
  };
}
