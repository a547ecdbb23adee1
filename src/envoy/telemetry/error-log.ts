import type { Telemetry } from '../../model/telemetry.ts';
import type { Draft } from '../../xds/resource.ts';
import type { AccessLog, AccessLogFilter, TokenBucket } from '../api/generated.ts';
import { extension, seconds } from '../api/pack.ts';
import { celMetadata, celString, onOneLine } from '../formats/cel.ts';
import { ADS, BACKEND_METADATA, FAILURE_METADATA } from '../names.ts';
import { CEL_WITH_STRINGS, escapedFormat, flagged, IS_FAILURE, IS_GRPC, onlyIf, statusIs } from './access-log.ts';

// Lines on standard error that say why a request failed. Users' alerts match their words, so those must stay.

/** Each has a rate of its own, so that the 503s of one closed host do not crowd out a dead pod. */
export const ERROR_LOG_BUCKETS = ['failed attempts', 'own errors'] as const;
type Bucket = (typeof ERROR_LOG_BUCKETS)[number];

/** For one Envoy, whatever its number of threads. */
const RATE: TokenBucket = { max_tokens: 50, tokens_per_fill: 10, fill_interval: seconds(1) };

export function errorLogBucket(): Draft {
  return { message: RATE };
}

const quoted = (text: string): string => `"${escapedFormat(text, 'hex')}"`;

const DETAILS = [
  'client: %REQ(x-real-ip)%',
  // The query is left out, since it may hold a token.
  `request: ${quoted("(request.method+' '+request.url_path)")}`,
  'upstream: "%UPSTREAM_HOST%"',
  'backend: "%UPSTREAM_CLUSTER_RAW%"',
  `host: ${quoted("request.headers['x-forwarded-host']")}`,
  `request_id: ${quoted('request.id')}`,
].join(', ');

function withinRate(bucket: Bucket): AccessLogFilter {
  const extension_filter = extension(
    'rate',
    'envoy.extensions.access_loggers.filters.process_ratelimit.v3.ProcessRateLimitFilter',
    { dynamic_config: { resource_name: bucket, config_source: ADS } },
  );
  return { extension_filter };
}

/**
 * Envoy crashes if it logs before it has the bucket. So a listener asks for the buckets, through this log that never
 * writes, and the connection managers are sent after them.
 */
export const BUCKET_HOLDER: AccessLog = {
  ...extension('buckets', 'envoy.extensions.access_loggers.stats.v3.Config', { stats_scope: { prefix: 'unused' } }),
  filter: { and_filter: { filters: [IS_FAILURE, ...ERROR_LOG_BUCKETS.map(withinRate)] } },
};

/** `cause` is CEL. */
function errorLog(bucket: Bucket, cause: string, ...conditions: AccessLogFilter[]): AccessLog {
  const line = `%START_TIME(%Y/%m/%d %H:%M:%S)% [error] ${escapedFormat(`(${cause})`, 'hex')}, ${DETAILS}\n`;
  const log_format = { text_format_source: { inline_string: line }, formatters: [CEL_WITH_STRINGS] };
  return {
    ...extension('stderr', 'envoy.extensions.access_loggers.stream.v3.StderrAccessLog', { log_format }),
    filter: { and_filter: { filters: [...conditions, withinRate(bucket)] } },
  };
}

/** CEL that gives the text of the first case whose condition holds. */
function firstOf(cases: [condition: string, text: string][], otherwise: string): string {
  return cases.map(([condition, text]) => `${condition}?${text}:`).join('') + otherwise;
}

const REASON = 'upstream.transport_failure_reason';

const withReason = (before: string, after: string): string =>
  `${celString(`${before} (`)}+${REASON}+${celString(`) ${after}`)}`;

const NOT_CONNECTED = firstOf(
  [
    [`${REASON}==''`, celString('upstream timed out while connecting to upstream')],
    [`${REASON}.contains('TLS')`, withReason('SSL_do_handshake() failed', 'while SSL handshaking to upstream')],
  ],
  withReason('connect() failed', 'while connecting to upstream'),
);

const TIMED_OUT = celString('upstream timed out while reading the response');

/** Envoy's response flags that an attempt can end with, and their bits. */
const FLAGS = { UF: 0x20, UT: 0x4, SI: 0x10000, UC: 0x40, UR: 0x10, UPE: 0x800000 };

/** CEL has no operators for bits. */
const hasAny = (...bits: number[]): string =>
  bits.map((bit) => `response.flags/${bit}!=response.flags/${2 * bit}*2`).join('||');

const ATTEMPT_CAUSE = firstOf(
  [
    [hasAny(FLAGS.UF), onOneLine(`(${NOT_CONNECTED})`)],
    [hasAny(FLAGS.UT, FLAGS.SI), TIMED_OUT],
    [hasAny(FLAGS.UPE), celString('upstream sent no valid response. Does it speak the protocol that is set for it?')],
  ],
  celString('upstream prematurely closed the connection. Does it speak the protocol that is set for it?'),
);

/**
 * For the router, which logs every attempt, also one that another pod then makes good. One log serves all causes,
 * since each costs 15 KB in every filter chain.
 */
export function attemptErrorLogs({ errorLog: isOn }: Telemetry): AccessLog[] | undefined {
  return isOn ? [errorLog('failed attempts', ATTEMPT_CAUSE, flagged(...Object.keys(FLAGS)))] : undefined;
}

const detailsAre = (details: string): string => `response.code_details==${celString(details)}`;
const NAMES = celMetadata('xds.cluster_metadata', BACKEND_METADATA, 'names');
const ROUTE_CAUSE = celMetadata('xds.route_metadata', FAILURE_METADATA, 'cause');
const SCRIPT_CAUSE = celMetadata('metadata', FAILURE_METADATA, 'cause');
/** The flag UH, which outlasts an error page as the details do not. */
const HAS_NO_POD = 'response.flags==2';

export const HAS_NO_KEYS = "response.code_details.startsWith('jwt_authn_access_denied{Jwks_remote')";
export const HAS_NO_TOKENS = "response.code_details.startsWith('Failed to get access token')";

const OWN_CAUSE = firstOf(
  [
    [SCRIPT_CAUSE.isSet, SCRIPT_CAUSE.value],
    [`${detailsAre('direct_response')}&&${ROUTE_CAUSE.isSet}`, ROUTE_CAUSE.value],
    [`${detailsAre('no_healthy_upstream')}&&${NAMES.isSet}`, `'DNS has no address for '+${NAMES.value}`],
    [HAS_NO_POD, celString('the Service has no ready pod')],
    [detailsAre('stream_idle_timeout'), TIMED_OUT],
    ["response.code_details.startsWith('ext_proc_error')", celString('the firewall has given no verdict')],
    [HAS_NO_KEYS, celString("the keys of the token's issuer could not be fetched")],
    // The provider's whole answer follows the comma.
    [HAS_NO_TOKENS, "response.code_details.split(',')[0]"],
    [detailsAre('local_rate_limited'), celString('limiting requests')],
  ],
  'response.code_details',
);

/** A backend's own answers and the failed attempts above all have details that begin so. */
const IS_NOT_UPSTREAMS = onlyIf(
  "!response.code_details.startsWith('via_upstream')&&!response.code_details.startsWith('upstream_')",
);

/** An error page has replaced a pod's answer or a failed attempt, and so has hidden the details. */
const IS_NOT_REPLACED_ATTEMPT = onlyIf(`!(${detailsAre('internal_redirect')}&&has(upstream.address))`);

/** A gRPC client gets the status 200. UNAVAILABLE (14) stands for 502 to 504, and a script names the cause of a 500. */
const IS_GRPC_FAILURE: AccessLogFilter = {
  and_filter: {
    filters: [IS_GRPC, onlyIf(`response.headers['grpc-status']=='14'||(${SCRIPT_CAUSE.isSet})`)],
  },
};

/** envoy/sign-in.lua names the cause of a callback that is refused. */
const IS_FAILED_SIGN_IN: AccessLogFilter = { and_filter: { filters: [statusIs(401), onlyIf(SCRIPT_CAUSE.isSet)] } };

/** For the connection manager: each failure that the proxy answers for another reason than a failed attempt. */
export function ownErrorLogs({ errorLog: isOn }: Telemetry): AccessLog[] {
  const hasFailed = { or_filter: { filters: [IS_FAILURE, IS_GRPC_FAILURE, IS_FAILED_SIGN_IN] } };
  return isOn ? [errorLog('own errors', OWN_CAUSE, hasFailed, IS_NOT_UPSTREAMS, IS_NOT_REPLACED_ATTEMPT)] : [];
}
