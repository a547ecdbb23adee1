import type { Forward, Retries } from '../../model/route.ts';
import { secondsOfDuration } from '../../objects/gateway-api/durations.ts';
import type { RouteRule } from '../../objects/gateway-api/types.ts';

/** A stream with nothing to say for this long is closed, unless its rule gives it longer. */
export const STREAM_IDLE_SECONDS = 3600;

/** Thirty days. The API allows decades, and the proxy refuses a few multiples of those. */
const MAX_SECONDS = 30 * 24 * 3600;

const secondsIn = (duration = ''): number => Math.min(secondsOfDuration(duration), MAX_SECONDS);

/** A request that no pod has received is always safe to send again, and a pod that has just gone then loses none. */
const ONLY_UNSENT: Retries = {
  count: 2,
  onUnsent: true,
  onError: false,
  onTimeout: false,
  onStatuses: [],
  nonIdempotent: false,
};

/** The API has no limit, and `attempts` says only how many there may be at most. */
const MAX_RETRIES = 100;

/** Envoy's own. */
const USUAL_BACKOFF_SECONDS = 0.025;
const LEAST_BACKOFF_SECONDS = 0.001;

function retriesOf({ retry }: RouteRule, attemptSeconds: number): Retries {
  if (!retry) return ONLY_UNSENT;
  const { attempts = 1, codes = [], backoff } = retry;
  return {
    ...ONLY_UNSENT,
    count: Math.min(attempts, MAX_RETRIES),
    onTimeout: attemptSeconds > 0,
    onStatuses: codes,
    nonIdempotent: true,
    backoffSeconds: backoff ? Math.max(secondsIn(backoff), LEAST_BACKOFF_SECONDS) : USUAL_BACKOFF_SECONDS,
  };
}

/** Envoy's longest wait between two attempts, as a multiple of the first. */
const BACKOFF_GROWTH = 10;

/** So that the body of the last attempt has a deadline too. */
function allAttempts({ count, backoffSeconds = 0 }: Retries, attemptSeconds: number): number {
  return (count + 1) * attemptSeconds + count * backoffSeconds * BACKOFF_GROWTH;
}

type Timing = Pick<Forward, 'readTimeoutSeconds' | 'sendTimeoutSeconds' | 'deadlines' | 'retries'>;

export function timingOf(rule: RouteRule): Timing {
  const [request, attempt] = [secondsIn(rule.timeouts?.request), secondsIn(rule.timeouts?.backendRequest)];
  const retries = retriesOf(rule, attempt);
  const idle = Math.max(STREAM_IDLE_SECONDS, request, attempt);
  const timing = { readTimeoutSeconds: idle, sendTimeoutSeconds: idle, retries };
  if (request === 0 && attempt === 0) return timing;
  // An attempt's deadline ends with the response's headers. A request that is sent once can be held to it whole.
  const isSentOnce = attempt > 0 && (!rule.retry || retries.count === 0);
  const deadlines = isSentOnce
    ? { requestSeconds: Math.min(request || attempt, attempt), attemptSeconds: 0 }
    : { requestSeconds: request || allAttempts(retries, attempt), attemptSeconds: attempt };
  return { ...timing, deadlines };
}
