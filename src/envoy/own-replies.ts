import type { Edge } from '../model/edge.ts';
import { flagged, IS_FAILURE, IS_GRPC, onlyIf } from './access-log.ts';
import { celMetadata } from './cel.ts';
import type { AccessLogFilter, LocalReplyConfig, ResponseMapper } from './generated/api.ts';
import { REPLY_METADATA } from './names.ts';

// The status and the body of each answer that the proxy gives itself. The first mapper that fits applies.

/** The statuses for which nginx has a page, in its words. */
const REASONS: Record<number, string> = {
  301: 'Moved Permanently',
  302: 'Found',
  303: 'See Other',
  307: 'Temporary Redirect',
  308: 'Permanent Redirect',
  400: 'Bad Request',
  401: 'Authorization Required',
  402: 'Payment Required',
  403: 'Forbidden',
  404: 'Not Found',
  405: 'Not Allowed',
  406: 'Not Acceptable',
  408: 'Request Time-out',
  409: 'Conflict',
  410: 'Gone',
  411: 'Length Required',
  412: 'Precondition Failed',
  413: 'Request Entity Too Large',
  414: 'Request-URI Too Large',
  415: 'Unsupported Media Type',
  416: 'Requested Range Not Satisfiable',
  421: 'Misdirected Request',
  429: 'Too Many Requests',
  500: 'Internal Server Error',
  501: 'Not Implemented',
  502: 'Bad Gateway',
  503: 'Service Temporarily Unavailable',
  504: 'Gateway Time-out',
  505: 'HTTP Version Not Supported',
  507: 'Insufficient Storage',
};

const titleOf = (status: number): string => `${status} ${REASONS[status] ?? ''}`.trim();

function pageOf(status: number): ResponseMapper {
  const title = titleOf(status);
  const lines = ['<html>', `<head><title>${title}</title></head>`, '<body>', `<center><h1>${title}</h1></center>`];
  const inline_string = [...lines, '</body>', '</html>', ''].join('\r\n');
  return { body_format_override: { text_format_source: { inline_string }, content_type: 'text/html' } };
}

const allOf = (...filters: AccessLogFilter[]): AccessLogFilter => ({ and_filter: { filters } });

const hasStatus = (default_value: number): AccessLogFilter => ({
  status_code_filter: { comparison: { value: { default_value } } },
});

/** A gRPC client gets the body as its message, so it is given one line. */
function mapped(status: number, cause: AccessLogFilter): ResponseMapper[] {
  return [
    { filter: allOf(cause, IS_GRPC), status_code: status, body: { inline_string: titleOf(status) } },
    { filter: cause, status_code: status, ...pageOf(status) },
  ];
}

/** An error page that replaces a failure still has the failure's flags, so the status is tested too. */
const failed = (...flags: string[]): AccessLogFilter => allOf(IS_FAILURE, flagged(...flags));

/** The filter sets its flag only after it has answered. */
const IS_RATE_LIMITED = onlyIf("response.code_details=='local_rate_limited'");

/** It has the same flag as a refused connection. */
const CONNECT_TIMEOUT = onlyIf("response.code_details.contains('connection_timeout')");

/** Envoy's own message speaks of RBAC, which a Kubernetes user would take for the cluster's. */
const DENIED_ADDRESS = onlyIf("response.code_details.startsWith('rbac_access_denied')");

const HAS_OWN_BODY = onlyIf(
  `response.code_details=='direct_response'&&${celMetadata('xds.route_metadata', REPLY_METADATA, 'hasBody').isSet}`,
);

/** What the rate limit filter answers. It accepts only the statuses that Envoy has a name for, but a mapper takes any. */
export const OVER_THE_RATE = 429;

/** Envoy answers 503 for a pod that refuses or breaks the connection, and describes the failure to the client. */
export function ownReplies({ rateLimitStatus }: Edge): LocalReplyConfig {
  const pages = Object.keys(REASONS)
    .map(Number)
    .map((status) => ({ filter: hasStatus(status), ...pageOf(status) }));
  const mappers = [
    { filter: HAS_OWN_BODY },
    ...mapped(504, failed('UT')),
    ...mapped(504, allOf(failed('UF'), CONNECT_TIMEOUT)),
    ...mapped(503, failed('UH', 'NC')),
    ...mapped(502, failed('UF', 'UC', 'UR', 'UPE')),
    ...mapped(403, DENIED_ADDRESS),
    ...mapped(rateLimitStatus, IS_RATE_LIMITED),
    { filter: IS_GRPC },
    ...pages,
  ];
  return { mappers };
}
