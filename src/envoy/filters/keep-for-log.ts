import { pack } from '../api/pack.ts';
import { headersKeptFor } from '../telemetry/access-log.ts';
import { keptUnder } from '../telemetry/logged-headers.ts';
import type { Filter } from './filter.ts';

export const keepForLog: Filter = {
  name: 'keep-for-log',
  config({ telemetry }) {
    const headers = telemetry.accessLog ? headersKeptFor(telemetry.accessLog) : [];
    if (headers.length === 0) return undefined;
    const on_request_headers = headers.map((header) => ({
      object_key: keptUnder(header),
      factory_key: 'envoy.string',
      format_string: { text_format_source: { inline_string: `%REQ(${header})%` } },
    }));
    return pack('envoy.extensions.filters.http.set_filter_state.v3.Config', { on_request_headers });
  },
};
