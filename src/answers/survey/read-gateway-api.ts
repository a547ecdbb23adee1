// Gateway API's part of a cluster, whose CRDs may be missing or old, and whose kinds the user may not all list.

import { ROUTE_COLLECTIONS } from '../../objects/gateway-api/kinds.ts';
import type { ListenerSpec } from '../../objects/gateway-api/types.ts';
import { splitKey } from '../../objects/keys.ts';
import { ALL_KINDS, type CollectionName, type ListedKind } from '../../objects/kinds.ts';
import { GATEWAY_API_KINDS, routesIn, servicesOfRoute } from '../gateways/objects.ts';
import { plural } from '../terminal.ts';
import type { ClusterReader } from './cluster-reader.ts';
import type { Inventory } from './inventory.ts';
import type { ClusterScope } from './read-cluster.ts';

const ROUTES: readonly CollectionName[] = ROUTE_COLLECTIONS;
const BACKEND_KINDS = ALL_KINDS.filter(({ collection }) => ['services', 'endpointSlices'].includes(collection));

const namesOf = (kinds: readonly ListedKind[]): string => kinds.map(({ kind }) => plural(kind)).join(', ');

const selectsNamespaces = ({ allowedRoutes }: ListenerSpec): boolean => allowedRoutes?.namespaces?.from === 'Selector';

/** One namespace's routes may have their Gateways and grants anywhere, so only routes are limited to it. */
async function readKinds(reader: ClusterReader, cluster: Inventory, namespace?: string): Promise<void> {
  const { objects, notes } = cluster;
  const installed = await reader.installed(GATEWAY_API_KINDS);
  for (const { collection } of GATEWAY_API_KINDS) {
    if (!installed.some((kind) => kind.collection === collection)) objects.unlisted.set(collection, 'not installed');
  }
  const forbidden: ListedKind[] = [];
  const narrowed: ListedKind[] = [];
  for (const kind of installed) {
    const isRoute = ROUTES.includes(kind.collection);
    if (await reader.store(objects, kind, isRoute ? namespace : undefined)) continue;
    const mayBeNarrowed = namespace !== undefined && !isRoute && !kind.clusterWide;
    if (mayBeNarrowed && (await reader.store(objects, kind, namespace))) narrowed.push(kind);
    else forbidden.push(kind);
  }
  for (const { collection } of forbidden) objects.unlisted.set(collection, 'forbidden');
  const missing = forbidden.filter(({ collection }) => collection !== 'gatewayClasses');
  if (missing.length > 0) notes.push(`You may not list ${namesOf(missing)}, so they count as missing.`);
  if (narrowed.some(({ kind }) => kind === 'Gateway' || kind === 'ListenerSet')) cluster.seesGatewaysOnlyIn = namespace;
  if (narrowed.length > 0) {
    notes.push(`You may list ${namesOf(narrowed)} only in ${namespace}, so those elsewhere count as missing.`);
  }
}

async function readForeignBackends(reader: ClusterReader, cluster: Inventory, scope: ClusterScope): Promise<void> {
  const routes = [cluster, scope.files].flatMap((inventory) => (inventory ? routesIn(inventory.objects) : []));
  const namespaces = new Set(routes.flatMap(servicesOfRoute).map(({ key }) => splitKey(key)[0]));
  for (const namespace of [...namespaces].filter((other) => other !== scope.namespace)) {
    for (const kind of BACKEND_KINDS) {
      if (await reader.store(cluster.objects, kind, namespace)) continue;
      cluster.notes.push(`You may not list ${plural(kind.kind)} in ${namespace}, so they count as missing.`);
    }
  }
}

export async function readGatewayApi(reader: ClusterReader, cluster: Inventory, scope: ClusterScope): Promise<void> {
  const { objects, graph, notes } = cluster;
  await readKinds(reader, cluster, scope.namespace);
  graph.settle();
  if (scope.backends && scope.namespace !== undefined) await readForeignBackends(reader, cluster, scope);
  const gateways = [...objects.gateways.values(), ...(scope.files?.objects.gateways.values() ?? [])];
  if (objects.unlisted.get('gatewayClasses') === 'forbidden' && gateways.length > 0) {
    notes.push("You may not list GatewayClasses, so those with portico in their name are taken to be Portico's.");
  }
  if (objects.unlisted.get('namespaces') && gateways.some(({ spec }) => spec.listeners.some(selectsNamespaces))) {
    notes.push('You may not list Namespaces, so a listener that selects them by their labels seems to allow none.');
  }
}
