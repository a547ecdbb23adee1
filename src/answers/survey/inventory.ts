import { Graph } from '../../incremental/graph.ts';
import { classNameOf } from '../../ingress/parse/classes.ts';
import type { Objects } from '../../objects/objects.ts';
import { copyObjects, createObjects, statusesOf, storeObject } from '../../objects/objects.ts';
import { ROUTE_POLICY } from '../../objects/route-policy/schema.ts';
import type { FileFault, Place } from '../../sources/files/faults.ts';
import { equal } from '../../support/equal.ts';
import type { FetchObject } from '../../translation/snapshot.ts';
import { GATEWAY_API_KINDS, type GatewayCollection, gatewayKindsIn } from '../gateways/objects.ts';
import { defaultClassesIn, isFromServiceList } from './claims.ts';
import type { Workload } from './workloads.ts';

/**
 * The objects that a command was pointed at, in files or a cluster. They are read once, and translated for each
 * controller.
 */
export interface Inventory {
  objects: Objects;
  /** The API server's address. Without one there are only files, and what they lack may well exist. */
  cluster?: string;
  /** The user may not list the cluster's classes or workloads, so there may be controllers that are not seen. */
  isPartial?: boolean;
  /** The one namespace whose Gateways or ListenerSets the user may list, if not all. */
  seesGatewaysOnlyIn?: string;
  /** The objects that the user may not read, such as `Secret shop/tls`. It grows as they are asked for. */
  refused: ReadonlySet<string>;
  /** The Ingresses of files that were given the default class, as the API server would give it. */
  defaulted: ReadonlySet<string>;
  faults: FileFault[];
  duplicateKeys: FileFault[];
  /** Where the object is written, if it comes from a file. */
  locate(kind: string, key: string, field?: string): Place | undefined;
  /** The graph of `objects`. Each controller's translation has a graph of its own. */
  graph: Graph;
  workloads: Workload[];
  /** What could not be seen, as sentences. */
  notes: string[];
  /** Fetches the Secrets and ConfigMaps of a cluster, which are not listed beforehand. */
  fetch?: FetchObject;
}

export function emptyInventory(): Inventory {
  const graph = new Graph();
  const nothing = { refused: new Set<string>(), defaulted: new Set<string>(), faults: [], workloads: [], notes: [] };
  return { ...nothing, duplicateKeys: [], graph, objects: createObjects(graph), locate: () => undefined };
}

/** A copy to change. `fetched` holds the Secrets and ConfigMaps that a translation has asked the cluster for. */
export function copyOfInventory(inventory: Inventory, fetched: Objects = inventory.objects): Inventory {
  const { graph, objects } = emptyInventory();
  copyObjects(fetched, objects);
  graph.settle();
  return { ...inventory, graph, objects };
}

/** Gives the default class to Ingresses without one, as the API server does on creation. Returns their keys. */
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

/** An object keeps its age, which decides conflicts. A new one has none, and so comes last. */
function applyGatewayApi(cluster: Objects, files: Objects, result: Objects): void {
  for (const kind of GATEWAY_API_KINDS) {
    const collection = kind.collection as GatewayCollection | 'routePolicies';
    for (const [key, object] of files[collection].entries()) {
      const live = cluster[collection].get(key);
      const generation = (live?.generation ?? 0) + (equal(live?.spec, object.spec) ? 0 : 1);
      const value = { ...object, created: live?.created ?? '', generation };
      storeObject(result, kind, key, { value, status: statusesOf(cluster, kind)?.get(key) });
    }
  }
}

function missingCrdsNote(cluster: Objects, files: Objects): string[] {
  const missing = gatewayKindsIn(files).filter(
    ({ collection }) => cluster.unlisted.get(collection) === 'not installed',
  );
  const note = (kinds: string[], fix: string): string[] =>
    kinds.length > 0
      ? [`The cluster has no CRD for ${kinds.join(', ')}, so it would refuse those objects. ${fix}`]
      : [];
  const kinds = missing.map(({ kind }) => kind);
  const [own, standard] = [
    kinds.filter((kind) => kind === ROUTE_POLICY),
    kinds.filter((kind) => kind !== ROUTE_POLICY),
  ];
  return [
    ...note(standard, "Install Gateway API's CRDs first."),
    ...note(own, 'The chart installs it with gatewayAPI.enabled=true.'),
  ];
}

/** The cluster as it would be after `kubectl apply` of the files. */
export function afterApply(cluster: Inventory, files: Inventory): Inventory {
  const { graph, objects } = emptyInventory();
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
  applyGatewayApi(cluster.objects, files.objects, objects);
  graph.settle();
  const defaulted = giveDefaultClass(objects, created);
  graph.settle();
  const kept = cluster.workloads.filter(({ name }) => !files.workloads.some((other) => other.name === name));
  const workloads = [...kept, ...files.workloads];
  const { faults, duplicateKeys, locate } = files;
  const notes = [...cluster.notes, ...missingCrdsNote(cluster.objects, files.objects)];
  return { ...cluster, graph, objects, defaulted, workloads, notes, faults, duplicateKeys, locate };
}
