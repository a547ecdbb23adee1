// What is to be done for each Gateway.

import type { WantedInfrastructure } from '../gateway/infrastructure.ts';
import type { Collection } from '../incremental/collection.ts';
import { feed } from '../incremental/feed.ts';
import type { Graph } from '../incremental/graph.ts';
import type { Objects } from '../objects/objects.ts';
import type { Provisioned } from './kinds.ts';
import { gatewayManifests } from './manifests.ts';
import type { GatewayTemplate } from './template.ts';

export interface ProvisioningPlan {
  wanted: Provisioned;
  existing: Provisioned;
  /** Whether what exists and is not wanted is deleted. */
  prunes: boolean;
}

export interface PlanSources {
  template: GatewayTemplate;
  objects: Objects;
  /** Has the key of each Gateway that this controller serves. */
  served: Collection<unknown>;
  infrastructure: Collection<WantedInfrastructure>;
  provisioned: Collection<Provisioned>;
}

/** By the Gateway's key. Where it is in doubt whether a Gateway is ours, there is no plan. */
export function provisioningPlans(graph: Graph, sources: PlanSources): Collection<ProvisioningPlan> {
  const { template, objects, served, infrastructure, provisioned } = sources;
  const gateways = graph.count(
    'gatewaysToProvision',
    feed(infrastructure, (_, key) => [[key, true] as const]),
    feed(provisioned, (_, key) => [[key, true] as const]),
  );
  return graph.derive('provisioningPlans', gateways, (_, read, key) => {
    if (read.getAll(objects.unlisted, ['gateways', 'gatewayClasses']).some(Boolean)) return undefined;
    const existing = read.get(provisioned, key) ?? {};
    if (read.get(served, key) === undefined) {
      // A class that is deleted by mistake must not take the load balancers' addresses with it.
      const className = read.get(objects.gateways, key)?.spec.gatewayClassName;
      const lacksClass = className !== undefined && !read.get(objects.gatewayClasses, className);
      return lacksClass ? undefined : { wanted: {}, existing, prunes: true };
    }

    const asked = read.get(infrastructure, key);
    const uid = read.get(objects.statuses.gateways, key)?.uid;
    if (!asked || !uid) return undefined;
    const wanted = gatewayManifests(template, asked, uid);
    if (!asked.isFrozen) return { wanted, existing, prunes: true };
    // Its pods go on serving, so their certificate must not run out.
    return existing.deployment && { wanted: { secret: wanted.secret }, existing, prunes: false };
  });
}
