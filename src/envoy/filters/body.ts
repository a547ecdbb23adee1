import { composite, compositeForRoute } from '../api/filters.ts';
import type { XdsMatcher } from '../api/generated.ts';
import { execute, executeAll, headerInput, matches, when } from '../api/matchers.ts';
import { pack } from '../api/pack.ts';
import { INTERNAL } from '../internal-headers.ts';
import type { Filter } from './filter.ts';
import { IS_UPGRADE } from './upgrades.ts';

const MAX_BUFFER_BYTES = 2 ** 32 - 1;

/** The limit would count a WebSocket's bytes too. An upgrade request with a body has its header hidden by now. */
const IS_NO_UPGRADE = { not_matcher: IS_UPGRADE };

/** Envoy never learns where the body of an upgrade request ends, and would buffer for ever. */
const HAS_HIDDEN_UPGRADE = matches(headerInput(INTERNAL.upgrade), '.+');

function matcherOf(maxBytes: number, buffers = false): XdsMatcher {
  if (maxBytes === 0) return {};
  const limit = pack('envoy.extensions.filters.http.body_size_limit.v3.BodySizeLimit', { max_request_bytes: maxBytes });
  if (!buffers) return when(IS_NO_UPGRADE, execute('limit', limit));
  const buffer = pack('envoy.extensions.filters.http.buffer.v3.Buffer', {
    max_request_bytes: Math.min(maxBytes, MAX_BUFFER_BYTES),
  });
  // By itself the buffer would wait for a body whose Content-Length is already too large.
  const on_no_match = executeAll('buffer', { limit, buffer });
  const matcher = { ...when(HAS_HIDDEN_UPGRADE, execute('limit', limit)), on_no_match };
  return when(IS_NO_UPGRADE, { matcher });
}

export const body: Filter = {
  name: 'body',
  config: ({ http }) => composite(matcherOf(http.defaultMaxBodyBytes)),
  forRoute({ route: { bufferBody }, maxBodyBytes, options }) {
    if (maxBodyBytes === options.defaultMaxBodyBytes && !bufferBody) return undefined;
    return compositeForRoute(matcherOf(maxBodyBytes, bufferBody));
  },
};
