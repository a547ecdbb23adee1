// The timeouts and retries of an HTTPRoute's rule.
import { z } from 'zod';
import { closedObject, isNot } from '../../schemas/validate.ts';
import type { RouteRule } from '../types.ts';
import type { ReportFault } from './constraints.ts';
import { constraint, distinctValues, integerFrom } from './constraints.ts';

type Timeouts = NonNullable<RouteRule['timeouts']>;

const UNIT_MS: Record<string, number> = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

function duration() {
  const error = isNot('a duration', 'Write it like 500ms, 10s or 1h30m, in whole numbers of up to five digits.');
  return z.string(error).regex(/^(?:\d{1,5}(?:h|ms|m|s)){1,4}$/, error);
}

function milliseconds(text: string): number {
  let total = 0;
  for (const [, count, unit = ''] of text.matchAll(/(\d+)(\D+)/g)) total += Number(count) * (UNIT_MS[unit] ?? 0);
  return total;
}

function checkTimeouts({ request = '0s', backendRequest = '0s' }: Timeouts, fault: ReportFault): void {
  // Zero means no limit.
  const limit = milliseconds(request);
  if (limit > 0 && milliseconds(backendRequest) > limit) {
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
