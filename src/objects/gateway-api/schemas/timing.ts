// The timeouts and retries of an HTTPRoute's rule.

import * as z from 'zod';
import { closedObject, isNot } from '../../schemas/validate.ts';
import { secondsOfDuration } from '../durations.ts';
import type { RouteRule } from '../types.ts';
import type { ReportFault } from './constraints.ts';
import { constraint, distinctValues, integerFrom } from './constraints.ts';

type Timeouts = NonNullable<RouteRule['timeouts']>;

function duration() {
  const error = isNot('a duration', 'Write it like 500ms, 10s or 1h30m, in whole numbers of up to five digits.');
  return z.string(error).regex(/^(?:\d{1,5}(?:h|ms|m|s)){1,4}$/, error);
}

function checkTimeouts({ request = '0s', backendRequest = '0s' }: Timeouts, fault: ReportFault): void {
  // Zero means no limit.
  const limit = secondsOfDuration(request);
  if (limit > 0 && secondsOfDuration(backendRequest) > limit) {
    fault(['backendRequest'], `is longer than the whole request may take. Use at most ${request}, or raise "request".`);
  }
}

export function timeoutsSchema(): z.ZodType<Timeouts> {
  const limit = duration().optional();
  return closedObject({ request: limit, backendRequest: limit }).check(constraint(checkTimeouts));
}

export function retrySchema(): z.ZodType<NonNullable<RouteRule['retry']>> {
  return closedObject({
    codes: z.array(integerFrom(400, 599)).check(distinctValues()).optional(),
    attempts: integerFrom(0, Number.MAX_SAFE_INTEGER).default(1),
    backoff: duration().optional(),
  });
}
