import type { RateLimit } from '../../model/access.ts';
import { annotation, setting } from '../options/option.ts';
import { cidrs, integer } from '../options/parsers.ts';
import type { Context } from '../routes/context.ts';
import type { ZoneLimit } from '../snippets/limit-req.ts';

const MAX_RATE = 1_000_000;
const PER_HOST = 'An Ingress with several hosts has a bucket for each, and a change to a host refills its buckets.';

export const rateLimitOptions = {
  perSecond: annotation('limit-rps', {
    parse: integer(0, MAX_RATE),
    default: '0',
    help: 'Requests a second for each client address and proxy.',
    differs: PER_HOST,
  }),
  perMinute: annotation('limit-rpm', {
    parse: integer(0, 60 * MAX_RATE),
    default: '0',
    help: 'Requests a minute for each client address and proxy.',
    differs: PER_HOST,
  }),
  burst: annotation('limit-burst-multiplier', {
    parse: integer(1),
    default: '5',
    help: 'The burst is the limit times this.',
  }),
  exempt: annotation('limit-allowlist', { parse: cidrs, help: 'Clients that are not limited.' }),
  exemptOld: annotation('limit-whitelist', { parse: cidrs, help: 'The older name of `limit-allowlist`.' }),
  status: setting('limit-req-status-code', {
    parse: integer(400, 599),
    default: '503',
    help: 'The status of a request over the rate. 444 is sent like any other, where nginx closes the connection.',
  }),
};

const options = rateLimitOptions;
const MAX_BURST = 2 ** 31;

/** `own` are the `limit_req` of the route's snippets. The host's, `inherited`, hold where the route has no limit. */
export function rateLimitOf(context: Context, own?: ZoneLimit[], inherited?: ZoneLimit[]): RateLimit | undefined {
  const annotated = annotatedLimitOf(context);
  const limits = own ?? (annotated ? [] : (inherited ?? []));
  if (limits.length === 0) return annotated;
  const zones = limits.map(({ zone, bucket }) => `zone ${zone} ${bucket.burst}`);
  return {
    key: [...(annotated ? [annotated.key] : []), ...zones].join(', '),
    buckets: [...(annotated?.buckets ?? []), ...limits.map(({ bucket }) => bucket)],
    exempt: annotated?.exempt ?? [],
    status: context.value(options.status),
  };
}

function annotatedLimitOf(context: Context): RateLimit | undefined {
  const rates = [
    { requests: context.value(options.perSecond), perSeconds: 1 },
    { requests: context.value(options.perMinute), perSeconds: 60 },
  ].filter(({ requests }) => requests > 0);
  if (rates.length === 0 || !context.ingress) return undefined;
  const multiplier = context.value(options.burst);
  return {
    key: context.ingress.key,
    buckets: rates.map((rate) => ({ ...rate, burst: Math.min(1 + rate.requests * multiplier, MAX_BURST) })),
    exempt: context.value(options.exempt) ?? context.value(options.exemptOld) ?? [],
    status: context.value(options.status),
  };
}
