import { LRUCache } from 'lru-cache';
import type { Forward } from '../model/route.ts';
import { constant } from '../protobuf/encode.ts';
import type { HeaderMatcher, RetryPolicy, RouteAction } from './generated/api.ts';
import { extension, seconds } from './pack.ts';

/** Timeouts and retries for the requests that have these headers. */
export interface Persistence {
  headers: readonly HeaderMatcher[];
  action: Pick<RouteAction, 'timeout' | 'idle_timeout' | 'retry_policy'>;
}

/** Separate tests take a fraction of the memory of one regex, which Envoy would compile for each route. */
const REPEATABLE: readonly HeaderMatcher[] = [
  ...['POST', 'PATCH', 'LOCK'].map((exact) =>
    constant({ name: ':method', string_match: { exact }, invert_match: true }),
  ),
  constant({ name: 'upgrade', present_match: false }),
];
const [NO_UPGRADE] = REPEATABLE.slice(-1) as [HeaderMatcher];

const OTHER_PODS = [
  constant(extension('previous_hosts', 'envoy.extensions.retry.host.previous_hosts.v3.PreviousHostsPredicate', {})),
];
const NO_BACKOFF = constant({ base_interval: seconds(0.001) });

function retryPolicy({ retries, readTimeoutSeconds }: Forward, mayRepeat: boolean): RetryPolicy {
  const { count, onError, onTimeout, onStatuses } = retries;
  const failures = onError || onTimeout ? ['connect-failure', 'refused-stream', 'reset-before-request'] : [];
  // Envoy takes an attempt's timeout for a reset, so it cannot retry the one without the other.
  const retriesResets = mayRepeat && (onError || onTimeout);
  const retriesStatuses = mayRepeat && onStatuses.length > 0;
  if (retriesResets) failures.push('reset');
  if (retriesStatuses) failures.push('retriable-status-codes');
  const per_try_idle_timeout = retriesResets && !onTimeout && count > 0 ? undefined : seconds(readTimeoutSeconds);
  if (count === 0 || failures.length === 0) return { per_try_idle_timeout };
  return {
    retry_on: failures.join(','),
    num_retries: count,
    retriable_status_codes: retriesStatuses ? onStatuses : undefined,
    retry_host_predicate: OTHER_PODS,
    host_selection_retry_max_attempts: 5,
    retry_back_off: NO_BACKOFF,
    per_try_idle_timeout,
  };
}

function actionOf(forward: Forward, mayRepeat: boolean): Persistence['action'] {
  const { readTimeoutSeconds: read, sendTimeoutSeconds: send, retries } = forward;
  const retry_policy = constant(retryPolicy(forward, mayRepeat));
  // The stream is idle through all the attempts that time out.
  const allAttempts = mayRepeat && retries.onTimeout ? read * (retries.count + 1) + 1 : read;
  const idle = retry_policy.per_try_idle_timeout ? Math.max(allAttempts, send) : read;
  return { timeout: '0s', idle_timeout: seconds(idle), retry_policy };
}

function buildPersistences(forward: Forward): Persistence[] {
  const careful = { headers: [], action: actionOf(forward, false) };
  if (forward.retries.count === 0) return [careful];
  const headers = forward.retries.nonIdempotent ? [NO_UPGRADE] : REPEATABLE;
  return [{ headers, action: actionOf(forward, true) }, careful];
}

/** Nearly all routes have one of a few settings. */
const known = new LRUCache<string, Persistence[]>({ max: 100 });

/** Each becomes a route of its own, in this order. The last takes every request. */
export function persistencesOf(forward: Forward): readonly Persistence[] {
  const key = JSON.stringify([forward.readTimeoutSeconds, forward.sendTimeoutSeconds, forward.retries]);
  const persistences = known.get(key) ?? buildPersistences(forward);
  known.set(key, persistences);
  return persistences;
}
