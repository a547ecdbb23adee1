// The status of RoutePolicies, which names what each is attached to. That may be of either API.

import { type GatewayFault, holdingUnless, observedAt, problemsFrom } from '../gateway/faults.ts';
import { DEFAULT_GATEWAY_CONTROLLER } from '../gateway/options.ts';
import type { GatewayTranslation } from '../gateway/translate.ts';
import type { Collection } from '../incremental/collection.ts';
import { feed } from '../incremental/feed.ts';
import type { Graph } from '../incremental/graph.ts';
import type { Reader } from '../incremental/reader.ts';
import type { IngressTranslation } from '../ingress/translate.ts';
import { ownerKey } from '../model/owner.ts';
import type { Problem } from '../model/problem.ts';
import type { PolicyAncestorStatus } from '../objects/gateway-api/statuses.ts';
import { GATEWAY_GROUP, type ParentRef, type Specified } from '../objects/gateway-api/types.ts';
import { objectKey, splitKey } from '../objects/keys.ts';
import type { ReadonlyObjects } from '../objects/objects.ts';
import { MAX_ANCESTORS } from '../objects/route-policy/ancestors.ts';
import type { ProviderEndpoints } from '../objects/route-policy/discovery.ts';
import { ROUTE_POLICY, type RoutePolicySpec } from '../objects/route-policy/schema.ts';
import type { CheckedRoutePolicy } from '../policy/policies.ts';
import { likelySpelling } from '../support/spelling.ts';

export interface RoutePolicyVerdict {
  /** At most one more than a status holds, which tells that some are left out. */
  ancestors: PolicyAncestorStatus[];
  provider?: ProviderEndpoints;
  problems: Problem[];
}

interface Attachable extends Pick<IngressTranslation, 'served' | 'routePolicies'> {
  gatewayApi?: GatewayTranslation;
}

interface Ancestor {
  ancestorRef: ParentRef;
  fault?: GatewayFault;
}

/** For each kind that can name a policy: by the policy's key, the objects that do. */
function indexUsers(graph: Graph, { served, gatewayApi }: Attachable): Collection<readonly ParentRef[]>[] {
  const index = <T>(group: string, kind: string, users: Collection<T>, policiesOf: (user: T) => readonly string[]) =>
    graph.group(
      `policy users of kind ${kind}`,
      feed(users, (user, key) => {
        const [namespace, name] = splitKey(key);
        return policiesOf(user).map((policy) => [policy, { group, kind, namespace, name }] as const);
      }),
    );
  const ofIngresses = index('networking.k8s.io', 'Ingress', served, ({ info }) => info.policies ?? []);
  if (!gatewayApi) return [ofIngresses];
  const { httpRoutes, grpcRoutes } = gatewayApi.routes;
  return [
    index(GATEWAY_GROUP, 'HTTPRoute', httpRoutes, ({ routePolicies }) => routePolicies),
    index(GATEWAY_GROUP, 'GRPCRoute', grpcRoutes, ({ routePolicies }) => routePolicies),
    ofIngresses,
  ];
}

function missingListener(owner: string, name: string, known: string[], field: string): GatewayFault {
  const meant = likelySpelling(name, known);
  return {
    reason: 'TargetNotFound',
    field,
    message: `The ${owner} has no listener named ${name}, so the policy does not hold there.`,
    fix: meant ? `Did you mean ${meant}?` : 'Correct the name.',
  };
}

const UNBUILT: GatewayFault = {
  reason: 'Invalid',
  field: 'spec',
  message: 'Portico has failed to build it. The routes that use this policy are closed.',
  fix: "See the controller's log.",
};

function faultOf({ built, fault }: CheckedRoutePolicy): GatewayFault | undefined {
  if (!fault) return built ? undefined : UNBUILT;
  return { ...fault, reason: fault.reason === 'RefNotPermitted' ? 'RefNotPermitted' : 'Invalid' };
}

/** Those that are this controller's, each once. */
function ownTargets(
  read: Reader,
  { owners }: GatewayTranslation,
  { namespace, spec }: Specified<RoutePolicySpec>,
): Ancestor[] {
  const found = new Map<string, Ancestor>();
  for (const [at, target] of (spec.targetRefs ?? []).entries()) {
    const { kind, name, sectionName } = target;
    const id = ownerKey({ kind, key: objectKey(namespace, name) });
    const owner = read.get(owners, id);
    if (!owner) continue;
    const names = owner.listeners.map(({ attachable }) => attachable.name);
    // A ListenerSet that is refused shows no listeners, and its own status says why.
    const isMissing = sectionName !== undefined && !owner.refusal && !names.includes(sectionName);
    const fault = isMissing ? missingListener(id, sectionName, names, `spec.targetRefs[${at}].sectionName`) : undefined;
    found.set(`${id} ${sectionName ?? ''}`, { ancestorRef: { ...target, namespace }, fault });
  }
  return [...found.keys()].sort().flatMap((id) => found.get(id) ?? []);
}

/** By the policy's key. One that is attached to nothing of this controller's is absent. */
export function judgeRoutePolicies(
  graph: Graph,
  objects: ReadonlyObjects,
  attachable: Attachable,
  controllerName = DEFAULT_GATEWAY_CONTROLLER,
): Collection<RoutePolicyVerdict> {
  const users = indexUsers(graph, attachable);
  return graph.derive('routePolicyVerdicts', objects.routePolicies, (policy, read, key) => {
    const targets = attachable.gatewayApi ? ownTargets(read, attachable.gatewayApi, policy) : [];
    const naming = users.flatMap((ofKind) => read.get(ofKind, key)?.slice(0, MAX_ANCESTORS + 1) ?? []);
    const all: Ancestor[] = [...targets, ...naming.map((ancestorRef) => ({ ancestorRef }))];
    // A new policy has no verdict until its Secrets have loaded.
    const checked = read.get(attachable.routePolicies.checked, key);
    if (all.length === 0 || !checked) return undefined;
    const ownFault = faultOf(checked);
    const ancestors = all.slice(0, MAX_ANCESTORS + 1).map(({ ancestorRef, fault }) => ({
      ancestorRef,
      controllerName,
      conditions: observedAt(policy.generation, [holdingUnless('Accepted', fault, ownFault)]),
    }));
    const faults = targets.map(({ fault }) => fault);
    const provider = checked.built?.parts.oidc?.discovered;
    return { ancestors, ...(provider && { provider }), problems: problemsFrom({ kind: ROUTE_POLICY, key }, faults) };
  });
}
