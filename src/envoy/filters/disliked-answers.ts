import { COMPOSITE, mutatingRequest } from '../api/filters.ts';
import type { HttpFilter } from '../api/generated.ts';
import { settingHeader } from '../api/headers.ts';
import { executeAll, hasHeader, when } from '../api/matchers.ts';
import { extension } from '../api/pack.ts';
import { INTERNAL } from '../internal-headers.ts';
import { TIMEOUT_RETRY_HEADER } from './attempts.ts';
import { luaFilter } from './lua.ts';

// Envoy takes an answer that it cannot parse for a broken connection, and would repeat a request that the pod has
// carried out. No retry policy tells the two apart, but the bytes received so far do.

const RECEIVED = '%UPSTREAM_PROTOCOL% %UPSTREAM_WIRE_BYTES_RECEIVED% %UPSTREAM_HEADER_BYTES_RECEIVED%';

/** It is the first of the router's filters. */
export function dislikedAnswers(): HttpFilter {
  const count = mutatingRequest([settingHeader(INTERNAL.received, RECEIVED)]);
  const judge = executeAll('retry', { count, judge: luaFilter('disliked-answer') });
  return extension('disliked-answers', COMPOSITE, {
    matcher: when(hasHeader(TIMEOUT_RETRY_HEADER), judge),
  });
}
