import { constant } from '../../protobuf/encode.ts';
import type { XdsOnMatch, XdsPredicate } from '../generated/api.ts';
import { hasHeader, headerInput, matches, when } from '../matchers.ts';
import { asSent } from '../names.ts';
import { extension, pack } from '../pack.ts';
import type { Filter } from './filter.ts';
import { HIDDEN_UPGRADE } from './upgrades.ts';

// Many backends read a body without a Content-Length as empty. So, as in nginx, such a body is first read to its end,
// into an unlinked file in `$TMPDIR`.

/** A bootstrap turns spooling on by this runtime key. Envoys that started from an older one have no folder for it. */
export const SPOOL_SWITCH = 'portico.spool';

const MAX_IN_MEMORY_BYTES = 128 * 1024;
/** The route's own limit has been applied before. */
const MAX_ON_DISK_BYTES = 2 ** 40;

const COMPOSITE = 'envoy.extensions.filters.http.composite.v3';

const BUFFER = extension('spool', 'envoy.extensions.filters.http.file_system_buffer.v3.FileSystemBufferFilterConfig', {
  manager_config: { id: 'spool', thread_pool: { thread_count: 2 } },
  request: {
    behavior: { inject_content_length_if_necessary: {} },
    memory_buffer_bytes_limit: MAX_IN_MEMORY_BYTES,
    storage_buffer_bytes_limit: MAX_ON_DISK_BYTES,
  },
  response: { behavior: { bypass: {} } },
});

const SPOOL: XdsOnMatch = {
  action: extension('spool', `${COMPOSITE}.ExecuteFilterAction`, {
    typed_config: BUFFER,
    sample_percent: { default_value: {}, runtime_key: SPOOL_SWITCH },
  }),
};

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

export const spool: Filter = {
  name: 'spool',
  config: () => pack(`${COMPOSITE}.Composite`, { matcher: when(LACKS_LENGTH, SPOOL) }),
  forRoute: ({ route }) => (route.streamsBody ? NEVER : undefined),
};
