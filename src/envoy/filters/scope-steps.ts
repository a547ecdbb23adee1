import { nameInTable } from '../../model/host.ts';
import { needsScopeStep } from '../routes/match.ts';
import type { Filter } from './filter.ts';
import { luaFilter } from './lua.ts';

// Envoy finds a scope only by its exact key. Each step offers it another key, and a host that is found at once turns
// them off. One script cannot loop over the keys, since it keeps seeing the route that it started with.

/** The script is told what the names of its port's scopes begin with. */
function step(script: string): Filter['config'] {
  return ({ port }) => luaFilter(script, { table: nameInTable(port.table, '') });
}

export const scopeSteps: readonly Filter[] = [
  {
    name: 'exact',
    config: step('find-exact-host'),
    isIdleOn: ({ host, literalHost }) =>
      literalHost !== undefined && !host.routes.some((route) => route.when.some(needsScopeStep)),
  },
  { name: 'wildcard', config: step('find-wildcard-host'), idleUnlessTold: true },
  { name: 'catch-all', config: step('find-catch-all'), idleUnlessTold: true },
];
