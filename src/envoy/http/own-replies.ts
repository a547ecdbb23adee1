import type { Edge } from '../../model/edge.ts';
import type {
  AccessLogFilter,
  DataSource,
  LocalReplyConfig,
  ResponseMapper,
  SubstitutionFormatString,
} from '../api/generated.ts';
import { celMetadata } from '../formats/cel.ts';
import { REPLY_METADATA } from '../names.ts';
import { flagged, IS_FAILURE, IS_GRPC, onlyIf } from '../telemetry/access-log.ts';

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

const titleOf = (status: number): DataSource => ({ inline_string: `${status} ${REASONS[status] ?? ''}`.trim() });

const BODY = '%LOCAL_REPLY_BODY%';
const PAGE_LINES = ['<html>', `<head><title>${BODY}</title></head>`, '<body>', `<center><h1>${BODY}</h1></center>`];

/** Envoy builds each format anew for each filter chain, so the mappers share this one and only give it a title. */
const PAGE: SubstitutionFormatString = {
  text_format_source: { inline_string: [...PAGE_LINES, '</body>', '</html>', ''].join('\r\n') },
  content_type: 'text/html',
};

const NO_PAGE: ResponseMapper = { body_format_override: { text_format_source: { inline_string: BODY } } };

const allOf = (...filters: AccessLogFilter[]): AccessLogFilter => ({ and_filter: { filters } });

const hasStatus = (default_value: number): AccessLogFilter => ({
  status_code_filter: { comparison: { value: { default_value } } },
});

const ANY_STATUS: AccessLogFilter = { status_code_filter: { comparison: { op: 'GE', value: {} } } };

const mapped = (status: number, filter: AccessLogFilter): ResponseMapper => ({
  filter,
  status_code: status,
  body: titleOf(status),
});

/** A gRPC client gets the body as its message, so it is given one line. */
const forGrpc = (status: number, cause: AccessLogFilter): ResponseMapper => ({
  ...mapped(status, allOf(IS_GRPC, cause)),
  ...NO_PAGE,
});

/** An error page that replaces a failure still has the failure's flags, so the status is tested too. */
const failed = (...flags: string[]): AccessLogFilter => allOf(IS_FAILURE, flagged(...flags));

/** The filter sets its flag only after it has answered. */
const IS_RATE_LIMITED = onlyIf("response.code_details=='local_rate_limited'");

/** It has the same flag as a refused connection. */
const CONNECT_TIMEOUT = onlyIf("response.code_details.contains('connection_timeout')");

const HAS_OWN_BODY = onlyIf(
  `response.code_details=='direct_response'&&${celMetadata('xds.route_metadata', REPLY_METADATA, 'hasBody').isSet}`,
);

/** What the rate limit filter answers. It accepts only the statuses that Envoy has a name for, but a mapper takes any. */
export const OVER_THE_RATE = 429;

/** Envoy answers 503 for a pod that refuses or breaks the connection, and describes the failure to the client. */
export function ownReplies({ rateLimitStatus }: Edge): LocalReplyConfig {
  const failures: [number, AccessLogFilter][] = [
    [504, failed('UT')],
    [503, failed('UH', 'NC')],
    [502, failed('UF', 'UC', 'UR', 'UPE')],
  ];
  const mappers = [
    { filter: HAS_OWN_BODY, ...NO_PAGE },
    ...failures.map(([status, cause]) => forGrpc(status, cause)),
    // Envoy's own message speaks of RBAC, which a Kubernetes user would take for the cluster's.
    forGrpc(403, hasStatus(403)),
    { filter: IS_GRPC, ...NO_PAGE },
    mapped(504, allOf(failed('UF'), CONNECT_TIMEOUT)),
    ...failures.map(([status, cause]) => mapped(status, cause)),
    mapped(rateLimitStatus, IS_RATE_LIMITED),
    ...Object.keys(REASONS).map((status) => mapped(Number(status), hasStatus(Number(status)))),
    { filter: ANY_STATUS, ...NO_PAGE },
  ];
  return { mappers, body_format: PAGE };
}
