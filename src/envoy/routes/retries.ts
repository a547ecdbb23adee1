import { LRUCache } from 'lru-cache';
import type { Forward } from '../../model/route.ts';
import { zonePreferenceOf } from '../../model/zones.ts';
import { constant } from '../../protobuf/encode.ts';
import { POD_UNREACHED } from '../../support/spool.ts';
import type { HeaderMatcher, RetryPolicy, RouteAction } from '../api/generated.ts';
import { extension, seconds } from '../api/pack.ts';

/** Timeouts and retries for the requests that have these headers. */
export interface RetryVariant {
  headers: readonly HeaderMatcher[];
  action: Pick<RouteAction, 'timeout' | 'idle_timeout' | 'retry_policy'>;
}

const NO_UPGRADE = constant({ name: 'upgrade', present_match: false });

const DOWNLOAD: readonly HeaderMatcher[] = [constant({ name: ':method', string_match: { exact: 'GET' } }), NO_UPGRADE];

/** Separate tests take a fraction of the memory of one regex, which Envoy would compile for each route. */
const REPEATABLE: readonly HeaderMatcher[] = [
  ...['POST', 'PATCH', 'LOCK'].map((exact) =>
    constant({ name: ':method', string_match: { exact }, invert_match: true }),
  ),
  NO_UPGRADE,
];

const OTHER_PODS = [
  constant(extension('previous_hosts', 'envoy.extensions.retry.host.previous_hosts.v3.PreviousHostsPredicate', {})),
];

/** Attempts alternate between the proxy's zone and the others. Its own pods may all be dead, and too many to eject. */
const OTHER_ZONES = constant(
  extension('previous_priorities', 'envoy.extensions.retry.priority.previous_priorities.v3.PreviousPrioritiesConfig', {
    update_frequency: 1,
  }),
);

const prefersZone = ({ shares }: Forward): boolean => shares.some(({ backend }) => zonePreferenceOf(backend));

/** Envoy waits a random time below these, so not at all. While it waits, a body could outgrow what is kept of it. */
const NO_BACKOFF = constant({ base_interval: seconds(0.001), max_interval: seconds(0.001) });

/**
 * How often the balancer is asked for a pod that has not been tried. One that prefers idle pods picks a dead one three
 * times in four, since it has no requests.
 */
const MAX_PICKS = 60;

/**
 * Envoy's idle timers also run while it waits for a slow client, so a shorter one would cut steady downloads. A minute is
 * as long as a client may take to read.
 */
const MIN_DOWNLOAD_IDLE_SECONDS = 60;

/** Only an attempt's timer counts against a hung pod, and the stream's starts sooner. So that one gets this much more. */
const STREAM_LEEWAY_SECONDS = 1;

/** The response's body is left to the stream's timer, if the read timeout is short or that timer is about as long. */
function attemptTimeout(readSeconds: number, streamSeconds: number): RetryPolicy {
  const duration = seconds(readSeconds);
  const coversBody = readSeconds >= MIN_DOWNLOAD_IDLE_SECONDS && streamSeconds > readSeconds + STREAM_LEEWAY_SECONDS;
  return coversBody ? { per_try_idle_timeout: duration } : { per_try_timeout: duration };
}

const UNREACHED_BY_SIDECAR = [constant({ name: POD_UNREACHED.name, string_match: { exact: POD_UNREACHED.value } })];

function retryPolicy(forward: Forward, mayRepeat: boolean): RetryPolicy {
  const { retries, spoolsBody } = forward;
  const { count, onUnsent, onError, onTimeout, onStatuses, backoffSeconds } = retries;
  const failures =
    onUnsent || onError || onTimeout ? ['connect-failure', 'refused-stream', 'reset-before-request'] : [];
  const retriesUnreached = spoolsBody && failures.length > 0;
  if (retriesUnreached) failures.push('retriable-headers');
  const retriesStatuses = mayRepeat && onStatuses.length > 0;
  if (mayRepeat && (onError || onTimeout)) failures.push('reset');
  if (retriesStatuses) failures.push('retriable-status-codes');
  if (count === 0 || failures.length === 0) return {};
  return {
    retry_on: failures.join(','),
    num_retries: count,
    retriable_status_codes: retriesStatuses ? onStatuses : undefined,
    retriable_headers: retriesUnreached ? UNREACHED_BY_SIDECAR : undefined,
    retry_priority: prefersZone(forward) ? OTHER_ZONES : undefined,
    retry_host_predicate: OTHER_PODS,
    host_selection_retry_max_attempts: MAX_PICKS,
    retry_back_off: backoffSeconds ? { base_interval: seconds(backoffSeconds) } : NO_BACKOFF,
  };
}

function actionOf(forward: Forward, mayRepeat: boolean, minIdleSeconds = 0): RetryVariant['action'] {
  const { readTimeoutSeconds: read, sendTimeoutSeconds: send, retries } = forward;
  const policy = retryPolicy(forward, mayRepeat);
  // Envoy takes an attempt's timeout for a reset. Where only resets are retried, the stream's timer must do instead.
  const retriesOnlyResets = mayRepeat && retries.onError && !retries.onTimeout;
  if (forward.deadlines) {
    const { requestSeconds, attemptSeconds } = forward.deadlines;
    // A longer send timeout leaves only the attempt's timer for the read timeout.
    const silence = (read < send || !retriesOnlyResets) && { per_try_idle_timeout: seconds(read) };
    const retry_policy = constant({ ...policy, per_try_timeout: seconds(attemptSeconds), ...silence });
    const idle_timeout = seconds(Math.max(read + STREAM_LEEWAY_SECONDS, send));
    return { timeout: seconds(requestSeconds), idle_timeout, retry_policy };
  }
  if (retriesOnlyResets) return { timeout: '0s', idle_timeout: seconds(read), retry_policy: constant(policy) };
  // The stream is idle through all the attempts that time out.
  const attempts = mayRepeat && retries.onTimeout ? retries.count + 1 : 1;
  const streamSeconds = Math.max(read * attempts + STREAM_LEEWAY_SECONDS, send, minIdleSeconds);
  return {
    timeout: '0s',
    idle_timeout: seconds(streamSeconds),
    retry_policy: constant({ ...policy, ...attemptTimeout(read, streamSeconds) }),
  };
}

function buildVariants(forward: Forward): RetryVariant[] {
  const { readTimeoutSeconds, sendTimeoutSeconds, retries } = forward;
  const mayRepeat = retries.count > 0 && (!retries.onUnsent || retries.onTimeout || retries.onStatuses.length > 0);
  const variants: RetryVariant[] = [];
  if (Math.max(readTimeoutSeconds, sendTimeoutSeconds) < MIN_DOWNLOAD_IDLE_SECONDS) {
    variants.push({ headers: DOWNLOAD, action: actionOf(forward, mayRepeat, MIN_DOWNLOAD_IDLE_SECONDS) });
  }
  if (mayRepeat) {
    variants.push({ headers: retries.nonIdempotent ? [NO_UPGRADE] : REPEATABLE, action: actionOf(forward, true) });
  }
  return [...variants, { headers: [], action: actionOf(forward, false) }];
}

/** Nearly all routes have one of a few settings. */
const known = new LRUCache<string, RetryVariant[]>({ max: 100 });

/** Each becomes a route of its own, in this order. The last takes every request. */
export function retryVariantsOf(forward: Forward): readonly RetryVariant[] {
  const { readTimeoutSeconds, sendTimeoutSeconds, deadlines, retries, spoolsBody } = forward;
  const timing = [readTimeoutSeconds, sendTimeoutSeconds, deadlines];
  const key = JSON.stringify([timing, retries, spoolsBody, prefersZone(forward)]);
  const variants = known.get(key) ?? buildVariants(forward);
  known.set(key, variants);
  return variants;
}
