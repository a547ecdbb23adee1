// The status of BackendTLSPolicies. A policy has an entry for each Gateway with a route to one of its Services.

import type { Collection } from '../../incremental/collection.ts';
import { feed } from '../../incremental/feed.ts';
import type { Graph } from '../../incremental/graph.ts';
import type { Reader } from '../../incremental/reader.ts';
import type { Problem } from '../../model/problem.ts';
import type { PolicyAncestorStatus } from '../../objects/gateway-api/statuses.ts';
import { GATEWAY_GROUP } from '../../objects/gateway-api/types.ts';
import { splitKey } from '../../objects/keys.ts';
import { BACKEND_TLS_POLICY, type PolicyTarget, policyOnSection, targetsOfPolicy } from '../backend-tls.ts';
import { type GatewayFault, holdingUnless, observedAt, problemsFrom } from '../faults.ts';
import type { RouteLookups } from '../routes/context.ts';
import type { TranslatedRoute } from '../routes/routes.ts';

export interface PolicyVerdict {
  ancestors: PolicyAncestorStatus[];
  problems: Problem[];
}

function faultOfTarget(
  read: Reader,
  { backendTls, references }: RouteLookups,
  policy: string,
  { service, section, field }: PolicyTarget,
): GatewayFault | undefined {
  if (section && !read.get(references.services, service)?.ports.some(({ name }) => name === section)) {
    const message = `The Service ${service} has no port named ${section}.`;
    return { reason: 'TargetNotFound', field: `${field}.sectionName`, message, fix: 'Correct the name.' };
  }
  const winner = policyOnSection(read.get(backendTls.byService, service) ?? [], section);
  if (winner === policy) return undefined;
  const message = `The older policy ${winner} has the same target, and applies instead.`;
  return { reason: 'Conflicted', field, message, fix: 'Remove the target from one of them.' };
}

/** Such a policy has no Gateway to give it a status. With a misspelt name, the real Service is spoken to without TLS. */
function missingTargets(
  read: Reader,
  { references }: RouteLookups,
  key: string,
  targets: PolicyTarget[],
): PolicyVerdict | undefined {
  const faults = targets
    .filter(({ service }) => !read.get(references.services, service))
    .map(
      ({ service, field }): GatewayFault => ({
        reason: 'BackendNotFound',
        field,
        message: `The Service ${service} does not exist.`,
        fix: 'Create it, or correct the name.',
      }),
    );
  return faults.length > 0
    ? { ancestors: [], problems: problemsFrom({ kind: BACKEND_TLS_POLICY, key }, faults) }
    : undefined;
}

/** By the policy's key. */
export function judgePolicies(
  graph: Graph,
  lookups: RouteLookups,
  routes: readonly Collection<TranslatedRoute>[],
): Collection<PolicyVerdict> {
  const uses = graph.count(
    'policyUses',
    ...routes.map((ofKind) =>
      feed(ofKind, ({ policyUses }) =>
        policyUses.map(({ service, gateway }) => [`${service} ${gateway}`, true] as const),
      ),
    ),
  );
  const gatewaysByService = graph.group(
    'gatewaysByService',
    feed(uses, (_, key) => [key.split(' ') as [service: string, gateway: string]]),
  );
  return graph.derive('policyVerdicts', lookups.objects.backendTlsPolicies, (policy, read, key) => {
    const targets = targetsOfPolicy(policy);
    const gateways = new Set(targets.flatMap(({ service }) => read.get(gatewaysByService, service) ?? []));
    if (gateways.size === 0) return missingTargets(read, lookups, key, targets);
    const { refusal, unresolved } = read.require(lookups.backendTls.checked, key);
    const ofTargets = targets.map((target) => faultOfTarget(read, lookups, key, target));
    const conditions = observedAt(policy.generation, [
      holdingUnless('Accepted', refusal, ...ofTargets),
      holdingUnless('ResolvedRefs', ...unresolved),
    ]);
    const ancestors = [...gateways].sort().map((gateway) => {
      const [namespace, name] = splitKey(gateway);
      const ancestorRef = { group: GATEWAY_GROUP, kind: 'Gateway', namespace, name };
      return { ancestorRef, controllerName: lookups.options.controllerName, conditions };
    });
    const faults = [refusal, ...ofTargets, ...unresolved];
    return { ancestors, problems: problemsFrom({ kind: BACKEND_TLS_POLICY, key }, faults) };
  });
}
