import type { ApiClient } from '../../kubernetes/client.ts';
import { type ApiObject, resource } from '../../objects/api-resource.ts';
import type { CollectionName, ListedKind } from '../../objects/kinds.ts';
import { ALL_KINDS } from '../../objects/kinds.ts';
import { UserError } from '../../support/errors.ts';
import { GATEWAY_API_KINDS } from '../gateways/objects.ts';
import { ClusterReader } from './cluster-reader.ts';
import type { Inventory } from './inventory.ts';
import { emptyInventory } from './inventory.ts';
import { readGatewayApi } from './read-gateway-api.ts';
import { workloadsIn } from './workloads.ts';

const WORKLOAD_KINDS = [
  resource('apps/v1', 'Deployment', 'deployments'),
  resource('apps/v1', 'DaemonSet', 'daemonsets'),
];

export interface ClusterScope {
  /** All of them if absent. */
  namespace?: string;
  /** Whether Services and their endpoints are needed. */
  backends: boolean;
  /** Files that will be laid over the cluster. Their routes may lead out of `namespace`. */
  files?: Inventory;
}

/** Returns false if Deployments or DaemonSets may not be listed. */
async function readWorkloads(reader: ClusterReader, { workloads, notes }: Inventory): Promise<boolean> {
  const hidden: string[] = [];
  for (const resource of WORKLOAD_KINDS) {
    const take = (object: ApiObject): unknown => workloads.push(...workloadsIn({ ...object, kind: resource.kind }));
    if (!(await reader.list(resource, undefined, take))) hidden.push(`${resource.kind}s`);
  }
  if (hidden.length === 0) return true;
  notes.push(
    `You may not list ${hidden.join(' or ')}, so the flags of a controller that runs as one are unknown. ` +
      'Give them here, above all --configmap.',
  );
  return false;
}

/** A command fails if it may not list these kinds. */
const ESSENTIAL: readonly CollectionName[] = ['ingresses', 'services'];
const BACKENDS: readonly CollectionName[] = ['services', 'endpointSlices'];

const WITHOUT: Partial<Record<CollectionName, string>> = {
  ingressClasses: 'You may not list IngressClasses, so classes are told apart by their names alone.',
  endpointSlices: 'You may not list EndpointSlices, so every Service is taken to have no pods.',
};

async function readKind(
  reader: ClusterReader,
  kind: ListedKind,
  { objects, notes }: Inventory,
  namespace?: string,
): Promise<void> {
  if (await reader.store(objects, kind, namespace)) return;
  if (ESSENTIAL.includes(kind.collection)) {
    const fix = namespace ? 'Ask for that permission.' : 'Ask for that permission, or name one with --watch-namespace.';
    throw new UserError(`You may not list ${kind.plural} in ${namespace ?? 'all namespaces'}. ${fix}`);
  }
  objects.unlisted.set(kind.collection, 'forbidden');
  const note = WITHOUT[kind.collection];
  if (note) notes.push(note);
}

export async function readCluster(client: ApiClient, scope: ClusterScope): Promise<Inventory> {
  const { namespace, backends } = scope;
  const reader = new ClusterReader(client);
  const inventory = emptyInventory();
  for (const kind of ALL_KINDS) {
    if (GATEWAY_API_KINDS.includes(kind)) continue;
    const isNeeded = kind.loading !== 'referred to' && (backends || !BACKENDS.includes(kind.collection));
    if (isNeeded) await readKind(reader, kind, inventory, namespace);
  }
  await readGatewayApi(reader, inventory, scope);
  const seesWorkloads = await readWorkloads(reader, inventory);
  inventory.graph.settle();
  return {
    ...inventory,
    cluster: client.server,
    isPartial: inventory.objects.unlisted.get('ingressClasses') !== undefined || !seesWorkloads,
    refused: reader.refused,
    fetch: (kind, key) => reader.fetch(kind, key),
  };
}
