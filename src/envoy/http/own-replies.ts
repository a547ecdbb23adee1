import { STATUS_CODES } from 'node:http';
import type { FailureStatuses, HttpSettings, StatusPage } from '../../model/http-settings.ts';
import type { AccessLogFilter, LocalReplyConfig, ResponseMapper, SubstitutionFormatString } from '../api/generated.ts';
import { celMetadata } from '../formats/cel.ts';
import { escapeFormat } from '../formats/formats.ts';
import { REPLY_METADATA } from '../names.ts';
import { flagged, IS_FAILURE, IS_GRPC, onlyIf, statusIs } from '../telemetry/access-log.ts';
import { HAS_NO_KEYS, HAS_NO_TOKENS } from '../telemetry/error-log.ts';

// The status and the body of each answer that the proxy gives itself. The first mapper that fits applies.

const BODY = '%LOCAL_REPLY_BODY%';
const NO_PAGE: ResponseMapper = { body_format_override: { text_format_source: { inline_string: BODY } } };

const allOf = (...filters: AccessLogFilter[]): AccessLogFilter => ({ and_filter: { filters } });

const ANY_STATUS: AccessLogFilter = { status_code_filter: { comparison: { op: 'GE', value: {} } } };

/** An error page that replaces a failure still has the failure's flags, so the status is tested too. */
const failed = (...flags: string[]): AccessLogFilter => allOf(IS_FAILURE, flagged(...flags));

/** The filter sets its flag only after it has answered. */
const IS_RATE_LIMITED = onlyIf("response.code_details=='local_rate_limited'");

/** It has the same flag as a refused connection. */
const CONNECT_TIMEOUT = onlyIf("response.code_details.contains('connection_timeout')");

/** Envoy blames the client when an issuer does not give its keys, or a provider its tokens. */
const ISSUER_HAS_FAILED = allOf(statusIs(401), onlyIf(`${HAS_NO_KEYS}||${HAS_NO_TOKENS}`));

const HAS_OWN_BODY = onlyIf(
  `response.code_details=='direct_response'&&${celMetadata('xds.route_metadata', REPLY_METADATA, 'hasBody').isSet}`,
);

/** What the rate limit filter answers. It accepts only the statuses that Envoy has a name for, but a mapper takes any. */
export const OVER_THE_RATE = 429;

/** Envoy's response flags for each failure, in the order in which they are tested. */
const FLAGS: Record<keyof FailureStatuses, string[]> = {
  timeout: ['UT'],
  noEndpoint: ['UH'],
  noBackend: ['NC'],
  connection: ['UF', 'UC', 'UR', 'UPE'],
};

type Failure = [status: number, cause: AccessLogFilter];

/** Failures with the same status share a mapper. */
function failuresOf(statuses: FailureStatuses): Failure[] {
  const flagsByStatus = new Map<number, string[]>();
  for (const failure of Object.keys(FLAGS) as (keyof FailureStatuses)[]) {
    const status = statuses[failure];
    flagsByStatus.set(status, [...(flagsByStatus.get(status) ?? []), ...FLAGS[failure]]);
  }
  return [...flagsByStatus].map(([status, flags]) => [status, failed(...flags)]);
}

/** Envoy builds each format anew for each filter chain, so the mappers share this one and only give it a title. */
function pageFormat({ htmlParts }: StatusPage): SubstitutionFormatString {
  return { text_format_source: { inline_string: htmlParts.map(escapeFormat).join(BODY) }, content_type: 'text/html' };
}

/** Left alone, Envoy answers 503 for a pod that refuses or breaks the connection, and describes the failure to the client. */
export function ownReplies({ failureStatuses, rateLimitStatus, statusPage }: HttpSettings): LocalReplyConfig {
  const titles = statusPage?.titles ?? STATUS_CODES;
  const mapped = (status: number, filter: AccessLogFilter): ResponseMapper => ({
    filter,
    status_code: status,
    body: { inline_string: `${status} ${titles[status] ?? ''}`.trim() },
  });
  // A gRPC client gets the body as its message, so it is given one line.
  const forGrpc = (status: number, cause: AccessLogFilter): ResponseMapper => ({
    ...mapped(status, allOf(IS_GRPC, cause)),
    ...NO_PAGE,
  });
  const failures: Failure[] = [...failuresOf(failureStatuses), [503, ISSUER_HAS_FAILED]];
  // Envoy's own message for a 403 speaks of RBAC, which a Kubernetes user would take for the cluster's.
  const titled = statusPage ? Object.keys(titles).map(Number) : [403];
  const mappers = [
    { filter: HAS_OWN_BODY, ...NO_PAGE },
    ...failures.map(([status, cause]) => forGrpc(status, cause)),
    forGrpc(403, statusIs(403)),
    { filter: IS_GRPC, ...NO_PAGE },
    mapped(failureStatuses.timeout, allOf(failed('UF'), CONNECT_TIMEOUT)),
    ...failures.map(([status, cause]) => mapped(status, cause)),
    mapped(rateLimitStatus, IS_RATE_LIMITED),
    ...titled.map((status) => mapped(status, statusIs(status))),
    { filter: ANY_STATUS, ...NO_PAGE },
  ];
  return { mappers, body_format: statusPage && pageFormat(statusPage) };
}
