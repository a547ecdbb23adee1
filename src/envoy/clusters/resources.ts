import type { Resources } from '../../xds/resource.ts';
import { fittableCluster } from '../bootstrap/pod.ts';
import { SIDECAR_CLUSTER } from '../names.ts';
import type { Rendering } from '../rendering.ts';
import { clusterOf, sidecarBackend } from './cluster.ts';
import { assignmentsByZone } from './zones.ts';

/** A cluster for each backend, its endpoints under the same name, and each fleet's cluster for its sidecar. */
export function renderClusters<T>({ graph, model, proxyFleets, options, place }: Rendering<T>): Resources<T> {
  return [
    graph.derive('clusters', model.backends, (backend) => [
      place(backend.fleets, 'clusters', backend.id, fittableCluster(backend)),
    ]),
    graph.derive('loadAssignments', model.endpoints, (endpoints, read, id) => [
      place(read.require(model.backends, id).fleets, 'endpoints', id, assignmentsByZone(id, endpoints)),
    ]),
    graph.derive('sidecarClusters', proxyFleets, ({ id }) => [
      place([id], 'clusters', SIDECAR_CLUSTER, clusterOf(sidecarBackend(options.sidecarPort))),
    ]),
  ];
}
