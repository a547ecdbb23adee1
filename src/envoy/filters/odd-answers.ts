import { POD_UNREACHED } from '../../support/spool.ts';
import type { HttpFilter } from '../generated/api.ts';
import { luaFilter } from '../lua.ts';
import { ANYTHING, execute, matches, responseHeaderInput, when } from '../matchers.ts';
import { extension } from '../pack.ts';

/** Envoy joins these with a comma if they are sent twice. */
const JOINED = ['location', 'content-type'];
const FOR_NGINX = ['redirect', 'buffering', 'charset', 'expires', 'limit-rate'].map((name) => `x-accel-${name}`);

/** Among the router's filters. It runs envoy/odd-answer.lua, but only for an answer that needs it. */
export function oddAnswers(): HttpFilter {
  const predicate = [
    ...JOINED.map((name) => matches(responseHeaderInput(name), `${ANYTHING},${ANYTHING}`)),
    ...[...FOR_NGINX, POD_UNREACHED.name].map((name) => matches(responseHeaderInput(name), ANYTHING)),
  ];
  const matcher = when(
    { or_matcher: { predicate } },
    execute('odd-answer', luaFilter('odd-answer', { hidden: FOR_NGINX, unreached: POD_UNREACHED })),
  );
  return extension('odd-answers', 'envoy.extensions.filters.http.composite.v3.Composite', { matcher });
}
