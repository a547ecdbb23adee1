import { composite } from '../api/filters.ts';
import type { XdsPredicate } from '../api/generated.ts';
import { ANYTHING, executeAll, hasHeader, headerInput, matches, when } from '../api/matchers.ts';
import { asSent } from '../internal-headers.ts';
import type { Filter } from './filter.ts';
import { luaFilter } from './lua.ts';

const CHARACTER = "[\\w!$&'()*+,:;=@\\[\\]~-]";
const SEGMENT = `(?:\\.{0,2}${CHARACTER}|\\.{3})(?:${CHARACTER}|\\.)*`;

/** The paths that normalising would leave as they are, with any query. */
export const NORMAL_PATH = `(?:/${SEGMENT})*/?(?:\\?${ANYTHING})?`;

const IS_ODD: XdsPredicate[] = [
  { not_matcher: matches(headerInput(':path'), NORMAL_PATH) },
  { not_matcher: matches(headerInput(':method'), 'GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS') },
  { and_matcher: { predicate: [hasHeader(asSent('referer')), { not_matcher: hasHeader('referer') }] } },
];

/** Envoy's own normalising would reach the backend. This runs Lua, but only for an odd path, method or Referer. */
export const oddRequests: Filter = {
  name: 'path',
  config({ http: { routesTrace, resolvesDots } }) {
    const scripts = {
      head: luaFilter('odd-head', routesTrace && { routesTrace }),
      path: luaFilter('normalise-path', resolvesDots && { resolvesDots }),
    };
    const matcher = when({ or_matcher: { predicate: IS_ODD } }, executeAll('odd-request', scripts));
    return composite(matcher);
  },
};
