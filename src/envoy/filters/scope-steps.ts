import { CATCH_ALL, nameInTable } from '../../model/host.ts';
import type { WebPort } from '../../model/port.ts';
import { composite, mutatingRequest } from '../api/filters.ts';
import type { Packed, XdsPredicate } from '../api/generated.ts';
import { settingHeader } from '../api/headers.ts';
import { ANYTHING, executeAll, hasHeader, headerInput, matches, when } from '../api/matchers.ts';
import { pack } from '../api/pack.ts';
import { celFormat, HOST_WITHOUT_PORT } from '../formats/cel.ts';
import { INTERNAL } from '../internal-headers.ts';
import { needsScopeStep } from '../routes/match.ts';
import type { Filter } from './filter.ts';
import { luaFilter } from './lua.ts';

// Envoy finds a scope only by its exact key. Each step offers it another key, and a host that is found at once turns
// them off. One script cannot loop over the keys, since it keeps seeing the route that it started with.

/** The script is told what the names of its port's scopes begin with. */
function script(name: string, { table }: WebPort): Packed {
  return luaFilter(name, { table: nameInTable(table, '') });
}

function step(name: string): Filter['config'] {
  return ({ http, port }) => (http.hasOneLabelWildcards ? script(name, port) : undefined);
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

export const scopeSteps: readonly Filter[] = [
  {
    name: 'exact',
    sharedSwitch: 'second-lookup',
    config: (arrival) => step('find-exact-host')(arrival) ?? straightToCatchAll(arrival.port),
    isIdleOn: ({ host, literalHost }) =>
      literalHost !== undefined && !host.routes.some((route) => route.when.some(needsScopeStep)),
  },
  { name: 'wildcard', config: step('find-wildcard-host'), idleUnlessTold: true, sharedSwitch: 'second-lookup' },
  { name: 'catch-all', config: step('find-catch-all'), idleUnlessTold: true, sharedSwitch: 'second-lookup' },
];
