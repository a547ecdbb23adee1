import { DEFAULT_MAX_BODY_BYTES } from '../../model/route.ts';
import type { Packed, XdsMatcher } from '../generated/api.ts';
import { execute, headerInput, matches, when } from '../matchers.ts';
import { pack } from '../pack.ts';
import type { Filter } from './filter.ts';

const MAX_BUFFER_BYTES = 2 ** 32 - 1;

/** The limit would count a WebSocket's bytes too. Envoy has by now removed an Upgrade header that asks for none. */
const IS_NO_UPGRADE = { not_matcher: matches(headerInput('upgrade'), '.+') };

function limiter(maxBytes: number, buffers: boolean): Packed {
  if (!buffers)
    return pack('envoy.extensions.filters.http.body_size_limit.v3.BodySizeLimit', { max_request_bytes: maxBytes });
  return pack('envoy.extensions.filters.http.buffer.v3.Buffer', {
    max_request_bytes: Math.min(maxBytes, MAX_BUFFER_BYTES),
  });
}

function matcherOf(maxBytes: number, buffers = false): XdsMatcher {
  return maxBytes === 0 ? {} : when(IS_NO_UPGRADE, execute('limit', limiter(maxBytes, buffers)));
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
