import type { Route } from '../../model/route.ts';
import { SPOOL_TARGET_HEADER } from '../../support/spool.ts';
import { composite } from '../api/filters.ts';
import type { FilterStateValue, HeaderMutation, XdsOnMatch } from '../api/generated.ts';
import { replacingHeader, settingHeader } from '../api/headers.ts';
import { headerInput, matches, when } from '../api/matchers.ts';
import { extension } from '../api/pack.ts';
import { celFormat } from '../formats/cel.ts';
import { lacksLength, NEVER } from './add-length.ts';
import type { Filter } from './filter.ts';

// A body that may be too large for memory gets its length from the sidecar, which keeps it on disk meanwhile. Only the
// connection is diverted, as if to a forward proxy. So Envoy still chooses the pod, retries, and logs as for any request.

/** A bootstrap turns spooling on by this runtime key. Other Envoys may have no sidecar that can do it. */
export const SPOOL_SWITCH = 'portico.spool';

/** Among the router's filters, which know the pod. */
export const NAME_SPOOL_TARGET: HeaderMutation = replacingHeader(SPOOL_TARGET_HEADER, '%UPSTREAM_HOST%');

const format = (inline_string: string): FilterStateValue['format_string'] => ({
  text_format_source: { inline_string },
});

const THROUGH_SIDECAR: readonly FilterStateValue[] = [
  {
    // Envoy reads this as `TARGET,PROXY`, and uses the target only for TLS.
    object_key: 'envoy.network.transport_socket.http_11_proxy.info',
    format_string: format(`unused:80,127.0.0.1:${celFormat('xds.node.metadata.sidecarPort')}`),
  },
  {
    // The value is part of the connection pool's key, so no other request is ever sent on this connection.
    object_key: 'portico.spool',
    factory_key: 'envoy.hashable_string',
    format_string: format('%UNIQUE_ID%'),
    shared_with_upstream: 'ONCE',
  },
];

const STEPS = [
  extension('divert', 'envoy.extensions.filters.http.set_filter_state.v3.Config', {
    on_request_headers: THROUGH_SIDECAR,
  }),
  extension('mark', 'envoy.extensions.filters.http.header_mutation.v3.HeaderMutation', {
    mutations: { request_mutations: [settingHeader(SPOOL_TARGET_HEADER, 'unknown')] },
  }),
];

const SPOOL: XdsOnMatch = {
  action: extension('spool', 'envoy.extensions.filters.http.composite.v3.ExecuteFilterAction', {
    filter_chain: { typed_config: STEPS },
    sample_percent: { default_value: {}, runtime_key: SPOOL_SWITCH },
  }),
};

/** Over HTTP/2, other methods seldom have a body, and each would cost a connection. */
const USUALLY_WITH_BODY = matches(headerInput(':method'), 'POST|PUT|PATCH');

const spoolsBody = ({ action }: Route): boolean => action.kind === 'forward' && action.spoolsBody === true;

/** Its body is one that `add-length` gives a length before this filter looks. */
const isHeldInMemory = ({ streamsBody }: Route): boolean => !streamsBody;

export const spool: Filter = {
  name: 'spool',
  config({ http }) {
    if (http.addsLengthUpToBytes === undefined) return undefined;
    return composite(when(lacksLength(USUALLY_WITH_BODY), SPOOL));
  },
  forRoute: ({ route }) => (spoolsBody(route) || isHeldInMemory(route) ? undefined : NEVER),
  isIdleOn: ({ host }) => !host.routes.some(spoolsBody),
};
