import { Graph } from '../../incremental/graph.ts';
import type { Objects } from '../../objects/objects.ts';
import { copyObjects, createObjects } from '../../objects/objects.ts';
import type { FetchObject } from '../../translation/snapshot.ts';
import { classNameOf, defaultClassesIn, isFromServiceList } from './claims.ts';
import type { Inventory } from './survey.ts';
import type { Workload } from './workloads.ts';

/** Objects that are read once, and then translated for each controller. */
export interface Reading extends Inventory {
  graph: Graph;
  workloads: Workload[];
  notes: string[];
  /** For the Secrets and ConfigMaps that are still in the cluster. */
  fetch?: FetchObject;
}

export function emptyReading(): Reading {
  const graph = new Graph();
  const nothing = { refused: new Set<string>(), defaulted: new Set<string>(), faults: [], workloads: [], notes: [] };
  return { ...nothing, duplicateKeys: [], graph, objects: createObjects(graph), locate: () => undefined };
}

/** Does what the API server does when an Ingress is created. */
export function giveDefaultClass(objects: Objects, keys: Iterable<string>): Set<string> {
  const [fallback] = defaultClassesIn(objects);
  const defaulted = new Set<string>();
  for (const key of keys) {
    const ingress = objects.ingresses.get(key);
    if (!fallback || !ingress || classNameOf(ingress) !== undefined || isFromServiceList(ingress)) continue;
    objects.ingresses.set(key, { ...ingress, className: fallback.name });
    defaulted.add(key);
  }
  return defaulted;
}

/** Later than any object of a cluster. */
const NOT_YET_CREATED = '9999-12-31T23:59:59Z';

/** The cluster as it would be after `kubectl apply` of the files. */
export function applied(cluster: Reading, files: Reading): Reading {
  const { graph, objects } = emptyReading();
  copyObjects(cluster.objects, objects);
  copyObjects(files.objects, objects);
  const created: string[] = [];
  for (const [key, ingress] of files.objects.ingresses.entries()) {
    const live = cluster.objects.ingresses.get(key);
    if (!live) created.push(key);
    // An apply leaves alone the class that the API server once filled in.
    const className = classNameOf(ingress) === undefined ? live?.className : ingress.className;
    objects.ingresses.set(key, { ...ingress, className, created: live?.created ?? NOT_YET_CREATED });
    objects.statuses.ingresses.set(key, cluster.objects.statuses.ingresses.get(key));
  }
  for (const [key, service] of files.objects.services.entries()) {
    objects.services.set(key, { clusterIP: cluster.objects.services.get(key)?.clusterIP, ...service });
  }
  graph.settle();
  const defaulted = giveDefaultClass(objects, created);
  graph.settle();
  const kept = cluster.workloads.filter(({ name }) => !files.workloads.some((other) => other.name === name));
  const workloads = [...kept, ...files.workloads];
  const { faults, duplicateKeys, locate } = files;
  return { ...cluster, graph, objects, defaulted, workloads, faults, duplicateKeys, locate };
}
