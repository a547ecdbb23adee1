import { constant } from '../../protobuf/encode.ts';
import type { Http1ProtocolOptions } from '../api/generated.ts';
import { extension } from '../api/pack.ts';

const FORMATTER = 'envoy.extensions.http.header_formatters.preserve_case.v3.PreserveCaseFormatterConfig';

/** On clients' connections it keeps the names in requests as they are spelt, and on backends' those in responses. */
export const KEEP_HEADER_CASE: Http1ProtocolOptions = constant({
  header_key_format: {
    stateful_formatter: extension('case', FORMATTER, {
      forward_reason_phrase: true,
      formatter_type_on_envoy_headers: 'PROPER_CASE',
    }),
  },
});
