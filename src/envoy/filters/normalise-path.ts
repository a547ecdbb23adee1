import { luaFilter } from '../lua.ts';
import { ANYTHING, execute, headerInput, matches, when } from '../matchers.ts';
import { pack } from '../pack.ts';
import type { Filter } from './filter.ts';

const CHARACTER = "[\\w!$&'()*+,:;=@\\[\\]~-]";
const SEGMENT = `(?:\\.{0,2}${CHARACTER}|\\.{3})(?:${CHARACTER}|\\.)*`;

/** The paths that normalising would leave as they are, with any query. */
export const NORMAL_PATH = `(?:/${SEGMENT})*/?(?:\\?${ANYTHING})?`;

/** Envoy's own normalising would reach the backend. This runs Lua, but only for an odd path. */
export const normalisePath: Filter = {
  name: 'path',
  config() {
    const isOdd = { not_matcher: matches(headerInput(':path'), NORMAL_PATH) };
    const matcher = when(isOdd, execute('normalise-path', luaFilter('normalise-path')));
    return pack('envoy.extensions.filters.http.composite.v3.Composite', { matcher });
  },
};
