import type { Forward, Retries } from '../../model/route.ts';
import { annotation, setting } from '../options/option.ts';
import { boolean, integer, listOf, oneOf } from '../options/parsers.ts';
import type { Context } from '../routes/context.ts';

const failure = oneOf(
  ...(['error', 'timeout', 'invalid_header', 'non_idempotent', 'off'] as const),
  ...(['http_403', 'http_404', 'http_429', 'http_500', 'http_502', 'http_503', 'http_504'] as const),
);

/** The cap on attempts, which also stands for nginx's 0, "unlimited". */
const MAX_TRIES = 10;

export const timeoutOptions = {
  read: annotation('proxy-read-timeout', {
    parse: integer(1),
    default: '60',
    setting: true,
    help: 'The longest silence from the backend, in seconds. There is no limit on the whole response.',
    differs:
      'Once the response to a GET has begun, it is at least 60 seconds: Envoy cannot tell it from a slow client.',
  }),
  send: annotation('proxy-send-timeout', {
    parse: integer(1),
    default: '60',
    setting: true,
    help: 'The longest stall while the request is sent, in seconds.',
    differs:
      'A stalled upload or an idle WebSocket ends after this, or a second after the read timeout if that is later.',
  }),
  nextUpstream: annotation('proxy-next-upstream', {
    parse: listOf(failure, /\s/),
    default: 'error timeout',
    setting: true,
    risk: 'Medium',
    help: 'The failures after which another pod is tried.',
    differs:
      '`timeout` also retries a broken connection, and `invalid_header` counts as `error`. An answer that Envoy cannot parse is never retried.',
  }),
  tries: annotation('proxy-next-upstream-tries', {
    parse: integer(),
    default: '3',
    setting: true,
    help: 'Attempts in all, the first included.',
    differs: `There are at most ${MAX_TRIES}, also for 0.`,
  }),
  triesTimeout: annotation('proxy-next-upstream-timeout', {
    parse: integer(),
    default: '0',
    setting: true,
    help: 'Seconds after which no new attempt starts; 0 is no limit.',
    differs: 'It caps the attempts at as many as could time out within it.',
  }),
  nonIdempotent: setting('retry-non-idempotent', {
    parse: boolean,
    default: 'false',
    help: 'Repeats POST, PATCH and LOCK even after they were sent.',
  }),
};

function retriesOf(context: Context, readTimeout: number): Retries {
  const failures = context.value(timeoutOptions.nextUpstream);
  const deadline = context.value(timeoutOptions.triesTimeout);
  const tries = failures.includes('off') ? 1 : Math.min(context.value(timeoutOptions.tries) || MAX_TRIES, MAX_TRIES);
  const onTimeout = failures.includes('timeout') && (deadline === 0 || deadline > readTimeout);
  return {
    count: (onTimeout && deadline > 0 ? Math.min(tries, Math.ceil(deadline / readTimeout)) : tries) - 1,
    onError: failures.includes('error') || failures.includes('invalid_header'),
    onTimeout,
    onStatuses: failures.filter((name) => name.startsWith('http_')).map((name) => Number(name.slice('http_'.length))),
    nonIdempotent: failures.includes('non_idempotent') || context.value(timeoutOptions.nonIdempotent),
  };
}

export function timeoutsOf(context: Context): Pick<Forward, 'readTimeoutSeconds' | 'sendTimeoutSeconds' | 'retries'> {
  const readTimeoutSeconds = context.value(timeoutOptions.read);
  const sendTimeoutSeconds = context.value(timeoutOptions.send);
  return { readTimeoutSeconds, sendTimeoutSeconds, retries: retriesOf(context, readTimeoutSeconds) };
}
