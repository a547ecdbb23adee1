import { needsScopeStep } from '../routes/match.ts';
import type { Filter } from './filter.ts';
import { luaFilter } from './lua.ts';

// Envoy finds a scope only by its exact key. Each step offers it another key, and a host that is found at once turns
// them off. One script cannot loop over the keys, since it keeps seeing the route that it started with.

export const scopeSteps: readonly Filter[] = [
  {
    name: 'exact',
    config: () => luaFilter('find-exact-host'),
    isIdleOn: ({ host, literalHost }) =>
      literalHost !== undefined && !host.routes.some((route) => route.when.some(needsScopeStep)),
  },
  { name: 'wildcard', config: () => luaFilter('find-wildcard-host'), idleUnlessTold: true },
  { name: 'catch-all', config: () => luaFilter('find-catch-all'), idleUnlessTold: true },
];
