import { DEFAULT_MAX_BODY_BYTES } from '../../model/route.ts';
import type { XdsMatcher, XdsOnMatch } from '../generated/api.ts';
import { execute, headerInput, matches, when } from '../matchers.ts';
import { extension, pack } from '../pack.ts';
import type { Filter } from './filter.ts';

const MAX_BUFFER_BYTES = 2 ** 32 - 1;

/** The limit would count a WebSocket's bytes too. Envoy has by now removed an Upgrade header that asks for none. */
const IS_NO_UPGRADE = { not_matcher: matches(headerInput('upgrade'), '.+') };

function limiting(maxBytes: number, buffers: boolean): XdsOnMatch {
  const limit = pack('envoy.extensions.filters.http.body_size_limit.v3.BodySizeLimit', { max_request_bytes: maxBytes });
  if (!buffers) return execute('limit', limit);
  const buffer = extension('buffer', 'envoy.extensions.filters.http.buffer.v3.Buffer', {
    max_request_bytes: Math.min(maxBytes, MAX_BUFFER_BYTES),
  });
  // By itself the buffer would wait for a body whose Content-Length is already too large.
  const filter_chain = { typed_config: [{ name: 'limit', typed_config: limit }, buffer] };
  return {
    action: extension('buffer', 'envoy.extensions.filters.http.composite.v3.ExecuteFilterAction', { filter_chain }),
  };
}

function matcherOf(maxBytes: number, buffers = false): XdsMatcher {
  return maxBytes === 0 ? {} : when(IS_NO_UPGRADE, limiting(maxBytes, buffers));
}

export const body: Filter = {
  name: 'body',
  config: () =>
    pack('envoy.extensions.filters.http.composite.v3.Composite', { matcher: matcherOf(DEFAULT_MAX_BODY_BYTES) }),
  forRoute({ route: { maxBodyBytes = DEFAULT_MAX_BODY_BYTES, bufferBody } }) {
    if (maxBodyBytes === DEFAULT_MAX_BODY_BYTES && !bufferBody) return undefined;
    return pack('envoy.extensions.filters.http.composite.v3.CompositePerRoute', {
      matcher: matcherOf(maxBodyBytes, bufferBody),
    });
  },
};
