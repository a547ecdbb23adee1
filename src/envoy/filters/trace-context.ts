import { mutatingRequest } from '../api/filters.ts';
import type { HttpFilter } from '../api/generated.ts';
import { settingHeader } from '../api/headers.ts';
import { extension, pack } from '../api/pack.ts';
import { asSent } from '../internal-headers.ts';
import type { Arrival, Filter } from './filter.ts';

// Envoy marks the trace as unsampled on a route that is not traced, which would silence the backend's own spans. It
// does so after the route's edits, so only a filter on the backend's side can put the client's headers back.

const HEADERS = ['traceparent', 'tracestate'];
const MUTATION = 'envoy.extensions.filters.http.header_mutation.v3';
const keyOf = (header: string): string => `portico.sent-${header}`;

export const keepTraceContext: Filter = {
  name: 'keep-trace-context',
  config({ telemetry }) {
    if (!telemetry.tracing) return undefined;
    const on_request_headers = HEADERS.map((header) => ({
      object_key: keyOf(header),
      factory_key: 'envoy.string',
      format_string: { text_format_source: { inline_string: `%REQ(${header})%` }, omit_empty_values: true },
    }));
    return pack('envoy.extensions.filters.http.set_filter_state.v3.Config', { on_request_headers });
  },
};

/** Envoy traces a request only if its id begins with hex digits, so it decides by an id of its own making. */
export const restoreRequestId: Filter = {
  name: 'restore-request-id',
  config({ http, telemetry }) {
    if (!telemetry.tracing) return undefined;
    const forget = http.generateRequestId ? [] : [{ remove: 'x-request-id' }];
    const request_mutations = [...forget, settingHeader('x-request-id', `%REQ(${asSent('x-request-id')})%`)];
    return mutatingRequest(request_mutations);
  },
};

const RESTORE = pack(`${MUTATION}.HeaderMutationPerRoute`, {
  mutations: {
    request_mutations: HEADERS.flatMap((name) => [
      { remove: name },
      settingHeader(name, `%FILTER_STATE(${keyOf(name)}:PLAIN)%`),
    ]),
  },
});

/** It runs among the router's filters. */
export const restoreTraceContext: Filter = {
  name: 'restore-trace-context',
  config: () => undefined,
  forRoute: ({ route, tracing }) =>
    route.action.kind === 'forward' && tracing?.enabled === false ? RESTORE : undefined,
};

export function traceContextFilters({ telemetry }: Arrival): HttpFilter[] {
  return telemetry.tracing ? [extension(restoreTraceContext.name, `${MUTATION}.HeaderMutation`, {})] : [];
}
