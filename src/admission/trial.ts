import type { Collection } from '../incremental/collection.ts';
import { Graph } from '../incremental/graph.ts';
import type { ControllerOptions } from '../ingress/controller-options.ts';
import type { Users } from '../ingress/translate.ts';
import { ownerKey } from '../model/owner.ts';
import type { Problem } from '../model/problem.ts';
import { objectKey } from '../objects/keys.ts';
import type { Objects, ReadonlyObjects } from '../objects/objects.ts';
import { createObjects } from '../objects/objects.ts';
import { ROUTE_POLICY } from '../objects/route-policy/schema.ts';
import type { Ingress } from '../objects/types.ts';
import { inSlices } from '../support/slices.ts';
import { buildModel } from '../translation/build-model.ts';

/** With the grants that they may need. */
function copyPolicies(live: Objects, trial: Objects, keys: readonly string[]): void {
  if (keys.length === 0) return;
  for (const key of keys) trial.routePolicies.set(key, live.routePolicies.get(key));
  for (const [key, grant] of live.referenceGrants.entries()) {
    if (grant.spec.from.some(({ kind }) => kind === ROUTE_POLICY)) trial.referenceGrants.set(key, grant);
  }
}

/** Translates these few Ingresses as if no others had their hosts, and returns the candidate's problems. */
export async function problemsInTrial(
  live: Objects,
  liveUsers: Users,
  controller: ControllerOptions,
  candidate: Ingress,
  neighbours: readonly Ingress[],
): Promise<Problem[]> {
  const graph = new Graph();
  const inputs = createObjects(graph);
  // The trial sees what the running controller holds, without making that controller load or remember anything.
  const borrow = <T>(collection: Collection<T>): Collection<T> =>
    graph.memo(collection.name, (key) => collection.get(key));
  const objects: ReadonlyObjects = {
    ...inputs,
    services: borrow(live.services),
    secrets: borrow(live.secrets),
    configMaps: borrow(live.configMaps),
    namespaces: borrow(live.namespaces),
    unlisted: borrow(live.unlisted),
  };
  const forTrial: ControllerOptions = {
    ...controller,
    assumesPods: true,
    tcpServicesConfigMap: undefined,
    udpServicesConfigMap: undefined,
    gatewayController: undefined,
  };
  const { model, served } = buildModel(graph, objects, forTrial, borrow(liveUsers));
  for (const [name, ingressClass] of live.ingressClasses.entries()) inputs.ingressClasses.set(name, ingressClass);
  for (const ingress of [...neighbours, candidate]) inputs.ingresses.set(keyOfIngress(ingress), ingress);
  await inSlices(graph.batch());
  // Only now is it known which policies they name.
  copyPolicies(
    live,
    inputs,
    [...served.values()].flatMap(({ info }) => info.policies ?? []),
  );
  while (graph.hasWrites) await inSlices(graph.batch());
  return model.problems.get(ownerKey({ kind: 'Ingress', key: keyOfIngress(candidate) })) ?? [];
}

export function keyOfIngress({ namespace, name }: Ingress): string {
  return objectKey(namespace, name);
}
