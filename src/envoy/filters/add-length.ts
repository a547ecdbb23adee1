import { constant } from '../../protobuf/encode.ts';
import { composite, compositeForRoute } from '../api/filters.ts';
import type { XdsPredicate } from '../api/generated.ts';
import { execute, hasHeader, headerInput, matches, when } from '../api/matchers.ts';
import { pack } from '../api/pack.ts';
import { asSent, INTERNAL } from '../internal-headers.ts';
import type { Filter } from './filter.ts';

// Many backends read a body without a Content-Length as empty. So such a body is first read to its end.
// That is done in memory on routes with a small limit, and by spool.ts on others.

/** HTTP/2 announces no body, so there the method must do. Envoy never learns where an upgrade request's body ends. */
export function lacksLength(methodHasBody: XdsPredicate): XdsPredicate {
  const signs = [hasHeader(asSent('transfer-encoding')), methodHasBody];
  const absent = ['content-length', INTERNAL.upgrade].map((name) => ({ not_matcher: hasHeader(name) }));
  return { and_matcher: { predicate: [{ or_matcher: { predicate: signs } }, ...absent] } };
}

const MAY_HAVE_BODY = { not_matcher: matches(headerInput(':method'), 'GET|HEAD') };

/** Tells a composite filter to do nothing on a route. */
export const NEVER = constant(compositeForRoute({}));

export const addLength: Filter = {
  name: 'add-length',
  config({ http: { addsLengthUpToBytes: max_request_bytes } }) {
    if (max_request_bytes === undefined) return undefined;
    const buffer = pack('envoy.extensions.filters.http.buffer.v3.Buffer', { max_request_bytes });
    return composite(when(lacksLength(MAY_HAVE_BODY), execute('buffer', buffer)));
  },
  forRoute: ({ route }) => (route.streamsBody ? NEVER : undefined),
};
