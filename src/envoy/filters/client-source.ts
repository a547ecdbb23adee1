import { sharedClientSourceOf } from '../../model/client-source.ts';
import type { ClientSource } from '../../model/route.ts';
import type { Packed } from '../api/generated.ts';
import { headerOf } from '../formats/variables.ts';
import { prefixOf } from '../http/client-address.ts';
import type { Filter } from './filter.ts';
import { idleLuaFilter, luaScript, runLua } from './lua.ts';

// A route may take the client from a header of its own, such as a CDN's.

const SCRIPT = 'find-client';

const idleScript = (): Packed => idleLuaFilter(SCRIPT, { [SCRIPT]: luaScript(SCRIPT) });

function finding({ proxies, header, recursive }: ClientSource, reroutes?: true): Packed {
  const filter_context = {
    header: headerOf({ fact: 'header', name: header }),
    proxies: proxies.map(prefixOf),
    maxHops: recursive ? undefined : 1,
    reroutes,
  };
  return runLua(SCRIPT, filter_context);
}

export const routeClientSource: Filter = {
  name: 'route-client-source',
  sharedSwitch: 'seldom-used',
  idleUnlessTold: true,
  config: idleScript,
  forRoute: ({ route: { clientSource } }) => clientSource && finding(clientSource),
};

/** Where the client's address chooses the route, it must be found first. */
export const hostClientSource: Filter = {
  name: 'host-client-source',
  sharedSwitch: 'seldom-used',
  idleUnlessTold: true,
  config: idleScript,
  forHost({ host: { routes } }) {
    const source = sharedClientSourceOf(routes);
    return source && finding(source, true);
  },
};
