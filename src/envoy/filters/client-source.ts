import { equal } from '../../incremental/equal.ts';
import type { ClientSource, Route } from '../../model/route.ts';
import { prefixOf, testsClientAddress } from '../client-address.ts';
import type { Packed } from '../generated/api.ts';
import { luaScript, luaSettings } from '../lua.ts';
import { pack } from '../pack.ts';
import { headerOf } from '../variables.ts';
import type { Filter } from './filter.ts';

// A route may take the client from a header of its own, such as a CDN's.

const SCRIPT = 'find-client';

const idleScript = (): Packed =>
  pack('envoy.extensions.filters.http.lua.v3.Lua', {
    source_codes: { [SCRIPT]: luaScript(SCRIPT) },
    ...luaSettings(SCRIPT),
  });

function finding({ proxies, header, recursive }: ClientSource, reroutes?: true): Packed {
  const filter_context = {
    header: headerOf({ fact: 'header', name: header }),
    proxies: proxies.map(prefixOf),
    maxHops: recursive ? undefined : 1,
    reroutes,
  };
  return pack('envoy.extensions.filters.http.lua.v3.LuaPerRoute', { name: SCRIPT, filter_context });
}

export const routeClientSource: Filter = {
  name: 'route-client-source',
  idleUnlessTold: true,
  config: idleScript,
  forRoute: ({ route: { clientSource } }) => clientSource && finding(clientSource),
};

const caresForClient = (route: Route): boolean =>
  route.action.kind === 'forward' || route.access !== undefined || testsClientAddress(route);

/**
 * Where the client's address chooses the route, it must be found first. That is done only if the routes agree on how,
 * so that no Ingress chooses the client for another's guard.
 */
export const hostClientSource: Filter = {
  name: 'host-client-source',
  idleUnlessTold: true,
  config: idleScript,
  forHost({ host: { routes } }) {
    const source = routes.find(testsClientAddress)?.clientSource;
    const isShared = source && routes.filter(caresForClient).every((route) => equal(route.clientSource, source));
    return isShared ? finding(source, true) : undefined;
  },
};
