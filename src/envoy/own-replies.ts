import { STATUS_CODES } from 'node:http';
import type { AccessLogFilter, LocalReplyConfig, ResponseMapper } from './generated/api.ts';

/** The body of an answer that has none of its own. */
export function statusText(status: number): string {
  return status < 300 ? '' : `${status} ${STATUS_CODES[status] ?? ''}\n`;
}

/** An error page that replaces a failure still has the failure's flags. */
const IS_FAILURE: AccessLogFilter = { status_code_filter: { comparison: { op: 'GE', value: { default_value: 500 } } } };

function mapped(status: number, ...flags: string[]): ResponseMapper {
  return {
    filter: { and_filter: { filters: [IS_FAILURE, { response_flag_filter: { flags } }] } },
    status_code: status,
    body: { inline_string: statusText(status) },
  };
}

/** Envoy answers 503 for a pod that refuses or breaks the connection, and describes the failure to the client. */
export const OWN_REPLIES: LocalReplyConfig = {
  mappers: [mapped(504, 'UT'), mapped(503, 'UH', 'NC'), mapped(502, 'UF', 'UC', 'UR', 'UPE')],
};
