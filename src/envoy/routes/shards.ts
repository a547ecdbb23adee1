// Envoy takes in a scope whole, and tries its routes in turn. So a host with many paths has them in shards: scopes of
// their own. The host's scope is then an index, whose routes only name the shard in which to look again.
//
// A shard is named after its contents, so the index alone decides when a change is served. See xds/shards.ts.
import type { Collection } from '../../incremental/collection.ts';
import { feed } from '../../incremental/feed.ts';
import type { Graph } from '../../incremental/graph.ts';
import type { Reader } from '../../incremental/reader.ts';
import { ANY_DEPTH, CATCH_ALL, type Host, hostKey } from '../../model/host.ts';
import { equal } from '../../support/equal.ts';
import { shortHash } from '../../support/hash.ts';
import { oncePerObject } from '../../support/once-per-object.ts';
import type { Draft } from '../../xds/resource.ts';
import { shardName } from '../../xds/shards.ts';
import type { Tracing, VirtualHost, XdsOnMatch } from '../api/generated.ts';
import { headerInput } from '../api/matchers.ts';
import { extension } from '../api/pack.ts';
import { configsForIndex } from '../filters/scope-steps.ts';
import { OFF } from '../filters/switches.ts';
import { testedValues } from '../filters/tested-values.ts';
import { metadataOf, partOf, type ScopedHost, type ScopePart, scopeMessage, scopeNameOf, scopeOf } from './scope.ts';
import { planShards } from './shard-plan.ts';

/** Below this, a host's change takes a few milliseconds anyway. */
const LEAST_ROUTES = 100;

interface PlannedShard {
  key: string;
  prefixes: string[];
  /** With the shard's routes alone. */
  host: Host;
  /** Of the whole host. */
  metadata: VirtualHost['metadata'];
}

function mustStayWhole(host: Host): boolean {
  // The step that finds a shard is the one that finds these.
  if (host.name === CATCH_ALL || host.name.startsWith(ANY_DEPTH)) return true;
  // Envoy begins a span by the route that it finds first, which is the index's.
  if (host.routes.some(({ tracing }) => !equal(tracing, host.routes[0]?.tracing))) return true;
  // What these tell Lua before a route is chosen depends on all of the host's routes.
  const testsValues = testedValues.forHost?.({ host, routes: [] }) !== undefined;
  return testsValues || host.routes.some(({ clientSource }) => clientSource);
}

const planOf = oncePerObject((host: Host): PlannedShard[] => {
  if (mustStayWhole(host)) return [];
  const metadata = metadataOf(host);
  return (planShards(host.routes) ?? []).map(({ prefixes, routes }) => ({
    key: `${hostKey(host)} ${prefixes.join(' ')}`,
    prefixes,
    host: { ...host, routes },
    metadata,
  }));
});

const shardsOf = (host: Host): PlannedShard[] => (host.routes.length < LEAST_ROUTES ? [] : planOf(host));

export const isSharded = (host: Host): boolean => shardsOf(host).length > 0;

type Place<T> = (host: Host, name: string, scope: Draft) => T;

interface RenderedShard<T> extends Omit<ScopePart, 'virtualHost'> {
  name: string;
  hash: string;
  resource: T;
  /** The filters that none of its routes needs. */
  idleFilters: string[];
  /** Of its routes as rendered, so with the fleet's default. */
  tracing: Tracing | undefined;
}

function renderShard<T>(planned: PlannedShard, scoped: ScopedHost, place: Place<T>): RenderedShard<T> {
  const { virtualHost: whole, ...needs } = partOf(scoped);
  const configs = Object.entries(whole.typed_per_filter_config ?? {});
  // Envoy obeys switches only in the scope that it finds first.
  const typed_per_filter_config = Object.fromEntries(configs.filter(([, config]) => config !== OFF));
  const virtualHost = { ...whole, typed_per_filter_config, metadata: planned.metadata };
  const hash = shortHash(JSON.stringify(virtualHost));
  const name = shardName(scopeNameOf(planned.host), hash);
  const idleFilters = configs.filter(([, config]) => config === OFF).map(([filter]) => filter);
  return {
    ...needs,
    name,
    hash,
    idleFilters,
    tracing: scoped.routes[0]?.tracing,
    resource: place(planned.host, name, { message: scopeMessage(name, [virtualHost]) }),
  };
}

/** Its name is what the step that looks again goes by. Only a request that is refused before that stays on it. */
function leadingTo(hash: string, tracing: Tracing | undefined): XdsOnMatch {
  const route = { name: hash, match: { prefix: '/' }, direct_response: { status: 503 }, tracing };
  return { action: extension('route', 'envoy.config.route.v3.Route', route) };
}

function indexOf(host: Host, shards: readonly (RenderedShard<unknown> & Pick<PlannedShard, 'prefixes'>)[]): Draft {
  const entries = shards.flatMap(({ hash, prefixes, tracing }) =>
    prefixes.map((prefix) => [prefix, leadingTo(hash, tracing)]),
  );
  const isIdle = (filter: string): boolean => shards.every(({ idleFilters }) => idleFilters.includes(filter));
  const virtualHost: VirtualHost = {
    name: host.name,
    domains: ['*'],
    matcher: { matcher_tree: { input: headerInput(':path'), prefix_match_map: { map: Object.fromEntries(entries) } } },
    typed_per_filter_config: configsForIndex(scopeNameOf(host), shards[0]?.idleFilters.filter(isIdle) ?? []),
  };
  const clusters = shards.flatMap((shard) => shard.clusters);
  const holdsSeconds = shards.reduce((most, shard) => Math.max(most, shard.holdsSeconds ?? 0), 0);
  return { ...scopeOf(host, [{ virtualHost, clusters, holdsSeconds }]), shards: shards.map(({ name }) => name) };
}

export interface ShardedScopes<T> {
  index: Draft;
  shards: T[];
}

/** Returns a function that gives a sharded host's scopes, and nothing for any other host. */
export function renderInShards<T>(
  graph: Graph,
  hosts: Collection<Host>,
  scoped: (host: Host, read: Reader) => ScopedHost | undefined,
  place: Place<T>,
): (host: Host, read: Reader) => ShardedScopes<T> | undefined {
  const planned = graph.merge(
    'shards',
    feed(hosts, (host) => shardsOf(host).map((shard) => [shard.key, shard] as const)),
  );
  const render = (shard: PlannedShard, read: Reader): RenderedShard<T> | undefined => {
    const routes = scoped(shard.host, read);
    return routes && renderShard(shard, routes, place);
  };
  const rendered = graph.derive('renderedShards', planned, render, { whenFailing: () => undefined });

  return (host, read) => {
    const plan = shardsOf(host);
    const shards = plan.flatMap(({ key, prefixes }) => {
      const shard = read.get(rendered, key);
      return shard ? [{ ...shard, prefixes }] : [];
    });
    // A shard that failed is absent. Rendering the host whole meets the fault again, and so closes it.
    if (plan.length === 0 || shards.length < plan.length) return undefined;
    // Shards with the same routes are one scope.
    const byName = new Map(shards.map(({ name, resource }) => [name, resource]));
    return { index: indexOf(host, shards), shards: [...byName.values()] };
  };
}
