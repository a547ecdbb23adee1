import type { Collection } from '../../incremental/collection.ts';
import { feed } from '../../incremental/feed.ts';
import type { Graph } from '../../incremental/graph.ts';
import type { Reader } from '../../incremental/reader.ts';
import type { Host } from '../../model/host.ts';
import { hostKey } from '../../model/host.ts';
import type { Route } from '../../model/route.ts';
import { weightOfRoute } from '../../model/weight.ts';
import { constant } from '../../protobuf/encode.ts';
import type { Draft } from '../../xds/resource.ts';
import type { Route as EnvoyRoute } from '../api/generated.ts';
import type { RouteSettings } from './route-rendering.ts';
import { envoyRoutesOf, partOf, scopeOf } from './scope.ts';
import { WEIGHT_PER_STEP } from './shard-plan.ts';
import { isSharded } from './shards.ts';

// The graph pauses only between keys, and rendering a host with thousands of routes would hold the event loop for too
// long. So if such a host cannot have shards, its routes are rendered and encoded in batches, each under its own key.

/** Each batch is the host with some of its routes. A host that would be a single batch has none. */
function batchesOf(host: Host): [key: string, batch: Host][] {
  if (isSharded(host)) return [];
  const batches: Route[][] = [];
  let room = 0;
  for (const route of host.routes) {
    if (room <= 0) {
      batches.push([]);
      room = WEIGHT_PER_STEP;
    }
    batches.at(-1)?.push(route);
    room -= weightOfRoute(route);
  }
  return batches.length > 1 ? batches.map((routes, index) => [`${hostKey(host)} ${index}`, { ...host, routes }]) : [];
}

/** Returns a function that gives a large host's routes, already encoded, and nothing for any other host. */
export function renderInBatches(
  graph: Graph,
  hosts: Collection<Host>,
  settingsByFleet: Collection<RouteSettings>,
  encode: (scope: Draft) => unknown,
): (host: Host, read: Reader) => EnvoyRoute[] | undefined {
  const render = ([batch]: readonly Host[], read: Reader): EnvoyRoute[] | undefined => {
    const settings = batch && read.get(settingsByFleet, batch.fleet);
    if (!batch || !settings) return undefined;
    const routes = envoyRoutesOf(batch, settings).map(constant);
    // The encoder keeps the bytes of constants, and reuses them for the whole host.
    encode(scopeOf(batch, [partOf({ host: batch, routes })]));
    return routes;
  };
  const batches = graph.group('routeBatches', feed(hosts, batchesOf));
  const rendered = graph.derive('renderedRouteBatches', batches, render, { whenFailing: () => [] });

  return (host, read) => {
    const parts = batchesOf(host).map(([key]) => read.require(rendered, key));
    // A batch that failed is empty. Rendering the host whole meets the fault again, and so closes it.
    return parts.length > 0 && parts.every((part) => part.length > 0) ? parts.flat() : undefined;
  };
}
