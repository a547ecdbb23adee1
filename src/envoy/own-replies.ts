import { STATUS_CODES } from 'node:http';
import type { Edge } from '../model/edge.ts';
import { flagged, IS_FAILURE, onlyIf } from './access-log.ts';
import type { AccessLogFilter, LocalReplyConfig, ResponseMapper } from './generated/api.ts';

/** The body of an answer that has none of its own. */
export function statusText(status: number): string {
  const reason = STATUS_CODES[status];
  return status < 300 || reason === undefined ? '' : `${status} ${reason}\n`;
}

/** The filter sets its flag only after it has answered. */
const IS_RATE_LIMITED = onlyIf("response.code_details=='local_rate_limited'");

/** It has the same flag as a refused connection. */
const CONNECT_TIMEOUT = onlyIf("response.code_details.contains('connection_timeout')");

/** Envoy's own body speaks of RBAC, which a Kubernetes user would take for the cluster's. */
const DENIED_ADDRESS: ResponseMapper = {
  filter: onlyIf("response.code_details.startsWith('rbac_access_denied')"),
  body: { inline_string: statusText(403) },
};

/** An error page that replaces a failure still has the failure's flags, so the status is tested too. */
function mapped(status: number, ...causes: AccessLogFilter[]): ResponseMapper {
  return {
    filter: { and_filter: { filters: [IS_FAILURE, ...causes] } },
    status_code: status,
    body: { inline_string: statusText(status) },
  };
}

/** What the rate limit filter answers. It accepts only the statuses that Envoy has a name for, but a mapper takes any. */
export const OVER_THE_RATE = 429;

/** Envoy answers 503 for a pod that refuses or breaks the connection, and describes the failure to the client. */
export function ownReplies({ rateLimitStatus }: Edge): LocalReplyConfig {
  const mappers = [
    mapped(504, flagged('UT')),
    mapped(504, flagged('UF'), CONNECT_TIMEOUT),
    mapped(503, flagged('UH', 'NC')),
    mapped(502, flagged('UF', 'UC', 'UR', 'UPE')),
    DENIED_ADDRESS,
    { filter: IS_RATE_LIMITED, status_code: rateLimitStatus },
  ];
  return { mappers };
}
