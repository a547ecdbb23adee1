import type { Endpoint } from '../../model/backend.ts';
import { isPreferredIn, zonesWithPreference } from '../../model/zones.ts';
import { constant } from '../../protobuf/encode.ts';
import type { Draft } from '../../xds/resource.ts';
import type { ClusterLoadAssignment } from '../api/generated.ts';
import { assignmentOf, lbEndpointOf } from './cluster.ts';

/** In percent. Envoy turns to the next priority only once less than a hundredth of the first is healthy. */
const WHILE_ANY_IS_HEALTHY = constant({ overprovisioning_factor: 10_000 });

function assignmentIn(zone: string, name: string, pods: readonly Endpoint[]): ClusterLoadAssignment {
  const near = pods.filter((pod) => isPreferredIn(zone, pod));
  const far = pods.filter((pod) => !isPreferredIn(zone, pod));
  return {
    cluster_name: name,
    endpoints: [{ lb_endpoints: near.map(lbEndpointOf) }, { lb_endpoints: far.map(lbEndpointOf), priority: 1 }],
    policy: WHILE_ANY_IS_HEALTHY,
  };
}

/** The pods decide which zones there are, so a proxy costs nothing by naming another. */
export function assignmentsByZone(name: string, pods: readonly Endpoint[]): Draft {
  const message = assignmentOf(name, pods);
  const zones = zonesWithPreference(pods);
  if (zones.length === 0) return { message };
  return { message, byZone: zones.map((zone) => ({ zone, message: assignmentIn(zone, name, pods) })) };
}
