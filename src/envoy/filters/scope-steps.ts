import { CATCH_ALL, nameInTable } from '../../model/host.ts';
import type { WebPort } from '../../model/port.ts';
import { constant } from '../../protobuf/encode.ts';
import { shardName } from '../../xds/shards.ts';
import { composite, mutatingRequest } from '../api/filters.ts';
import type { Packed, XdsPredicate } from '../api/generated.ts';
import { settingHeader } from '../api/headers.ts';
import { ANYTHING, executeAll, hasHeader, headerInput, matches, when } from '../api/matchers.ts';
import { pack } from '../api/pack.ts';
import { celFormat, HOST_WITHOUT_PORT } from '../formats/cel.ts';
import { escapeFormat } from '../formats/formats.ts';
import { INTERNAL } from '../internal-headers.ts';
import { needsScopeStep } from '../routes/match.ts';
import type { Arrival, Filter, RenderedHost, SharedSwitch } from './filter.ts';
import { idleLuaFilter, luaFilter, luaScript } from './lua.ts';
import { OFF } from './switches.ts';

// Envoy finds a scope only by its exact key. Each step offers it another key, and a host that is found at once turns
// them off. One script cannot loop over the keys, since it keeps seeing the route that it started with.

/** The script is told what the names of its port's scopes begin with. */
function script(name: string, { table }: WebPort, hasWildcards?: true): Packed {
  return luaFilter(name, { table: nameInTable(table, ''), hasWildcards });
}

function step(name: string, { http, port }: Arrival): Packed | undefined {
  return http.hasOneLabelWildcards ? script(name, port, true) : undefined;
}

/** The first lookup may have missed a host that exists: by its spelling, for an upgrade, or for a path without a slash. */
const MAY_HAVE_HOST: XdsPredicate = {
  or_matcher: {
    predicate: [
      { not_matcher: matches(headerInput(':authority'), '[a-z0-9._-]*[a-z0-9](:\\d*)?') },
      hasHeader(INTERNAL.isUpgrade),
      { not_matcher: matches(headerInput(INTERNAL.uri), `/${ANYTHING}`) },
    ],
  },
};

const LOOK_UP_AGAIN = pack('envoy.extensions.filters.http.set_filter_state.v3.Config', { clear_route_cache: true });

/** Without wildcards of one label, a name that has no scope is the catch-all's, and most requests need no Lua for that. */
function straightToCatchAll(port: WebPort): Packed {
  const byLua = { exact: script('find-exact-host', port), other: script('find-catch-all', port) };
  const key = mutatingRequest([
    settingHeader(INTERNAL.scope, nameInTable(port.table, CATCH_ALL)),
    settingHeader(INTERNAL.host, celFormat(HOST_WITHOUT_PORT)),
  ]);
  const on_no_match = executeAll('catch-all', { key, again: LOOK_UP_AGAIN });
  return composite({ ...when(MAY_HAVE_HOST, executeAll('look-again', byLua)), on_no_match });
}

const needsNoStep = ({ host, literalHost }: RenderedHost): boolean =>
  literalHost !== undefined && !host.routes.some((route) => route.when.some(needsScopeStep));

const LUA_PER_ROUTE = 'envoy.extensions.filters.http.lua.v3.LuaPerRoute';

/** Unlike a switch, Lua reads this from the scope that has been found by then. */
const ALREADY_FOUND = constant(pack(LUA_PER_ROUTE, { disabled: true }));

const LATER_STEP = {
  sharedSwitch: 'second-lookup',
  idleUnlessTold: true,
  forHost: (host) => (needsNoStep(host) ? undefined : ALREADY_FOUND),
} as const satisfies Partial<Filter>;

const [LAST_STEP, SHARD_STEP] = ['catch-all', 'shard'];

export const scopeSteps: readonly Filter[] = [
  {
    name: 'exact',
    sharedSwitch: 'second-lookup',
    config: (arrival) => step('find-exact-host', arrival) ?? straightToCatchAll(arrival.port),
    isIdleOn: needsNoStep,
  },
  { ...LATER_STEP, name: 'wildcard', config: (arrival) => step('find-wildcard-host', arrival) },
  {
    ...LATER_STEP,
    name: LAST_STEP,
    config: (arrival) => step('find-catch-all', arrival) ?? idleLuaFilter(LAST_STEP, {}),
  },
];

const FILTER_CHAIN = 'envoy.extensions.filters.http.filter_chain.v3.FilterChainConfig';

/** It is empty, and runs only what an index gives it. */
export const shardStep: Filter = { name: SHARD_STEP, isOff: true, config: () => pack(FILTER_CHAIN, {}) };

const SHARD_KEY = 'shard-key';

const TO_SHARD = [
  { name: SHARD_KEY, typed_config: mutatingRequest([]) },
  { name: 'shard-lookup', typed_config: LOOK_UP_AGAIN },
];

/** A host's setting, since the filter then first looks up the route. Its own would name that of the path as sent. */
function namingShard(index: string): Packed {
  const request_mutations = [settingHeader(INTERNAL.scope, shardName(escapeFormat(index), '%ROUTE_NAME%'))];
  return pack('envoy.extensions.filters.http.header_mutation.v3.HeaderMutationPerRoute', {
    mutations: { request_mutations },
  });
}

/**
 * For the index of a host with many paths; see routes/shards.ts. A request that passes the scope steps, as all do on a
 * connection of Portico 0.1.0, is sent to its shard by the last of them. Any other needs no Lua.
 */
export function configsForIndex(index: string, idleFilters: readonly string[]): Record<string, Packed | undefined> {
  const skipsSteps = idleFilters.includes('second-lookup' satisfies SharedSwitch);
  return {
    ...Object.fromEntries(idleFilters.map((name) => [name, OFF])),
    [LAST_STEP]: pack(LUA_PER_ROUTE, {
      source_code: luaScript('find-shard'),
      shared_vm_id: 'find-shard',
      filter_context: { index },
    }),
    [SHARD_KEY]: namingShard(index),
    [SHARD_STEP]: skipsSteps ? pack(`${FILTER_CHAIN}PerRoute`, { filter_chain: { filters: TO_SHARD } }) : undefined,
  };
}
