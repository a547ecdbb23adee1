import { DEFAULT_MAX_BODY_BYTES, type Route } from '../../model/route.ts';
import { constant } from '../../protobuf/encode.ts';
import type { XdsPredicate } from '../generated/api.ts';
import { execute, hasHeader, headerInput, matches, when } from '../matchers.ts';
import { asSent } from '../names.ts';
import { pack } from '../pack.ts';
import type { Filter } from './filter.ts';
import { HIDDEN_UPGRADE } from './upgrades.ts';

// Many backends read a body without a Content-Length as empty. So, as in nginx, such a body is first read to its end.
// That is done in memory, and only on routes with a small limit; docs/architecture.md says why not on disk.

const COMPOSITE = 'envoy.extensions.filters.http.composite.v3';

const BUFFER = pack('envoy.extensions.filters.http.buffer.v3.Buffer', { max_request_bytes: DEFAULT_MAX_BODY_BYTES });

/** HTTP/2 announces no body, so there the method must do. */
const MAY_HAVE_BODY: XdsPredicate = {
  or_matcher: {
    predicate: [hasHeader(asSent('transfer-encoding')), { not_matcher: matches(headerInput(':method'), 'GET|HEAD') }],
  },
};

/** Envoy never learns where the body of an upgrade request ends. */
const LACKS_LENGTH: XdsPredicate = {
  and_matcher: {
    predicate: [MAY_HAVE_BODY, ...['content-length', HIDDEN_UPGRADE].map((name) => ({ not_matcher: hasHeader(name) }))],
  },
};

const NEVER = constant(pack(`${COMPOSITE}.CompositePerRoute`, { matcher: {} }));

/** A gRPC stream never ends before its answers. */
function streams({ streamsBody, action }: Route): boolean {
  const isGrpc =
    action.kind === 'forward' && action.shares.some(({ backend }) => backend.settings.protocol === 'http2');
  return streamsBody === true || isGrpc;
}

export const addLength: Filter = {
  name: 'add-length',
  config: () => pack(`${COMPOSITE}.Composite`, { matcher: when(LACKS_LENGTH, execute('buffer', BUFFER)) }),
  forRoute: ({ route }) => (streams(route) ? NEVER : undefined),
};
