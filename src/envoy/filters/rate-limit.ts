import type { RateLimit } from '../../model/access.ts';
import type { RateLimit as Actions, LocalRateLimitDescriptor, RateLimitAction } from '../generated/api.ts';
import { cidrRange } from '../matchers.ts';
import { pack, seconds } from '../pack.ts';
import type { Filter } from './filter.ts';

const TYPE = 'envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit';
const ALL_REQUESTS = { default_value: { numerator: 100 } };

/** Envoy demands a bucket for the requests that no descriptor takes. */
const BOTTOMLESS = { max_tokens: 2 ** 32 - 1, tokens_per_fill: 2 ** 32 - 1, fill_interval: seconds(1) };

/** For each bucket. The client that was seen longest ago is forgotten first. */
const MAX_CLIENTS = 50_000;

/** Envoy refuses any status that it has no name for. */
const isNamedStatus = (status: number): boolean =>
  /^(40\d|41[0-7]|42[1-4689]|431|50[0-8]|51[01])$/.test(String(status));

const bucketName = ({ key }: RateLimit, at: number): string => `${key} ${at}`;

/** What a route tells the buckets of its host. */
export function rateLimitActions(limit: RateLimit): Actions[] {
  const address_matcher = { ranges: limit.exempt.map(cidrRange), invert_match: true };
  return limit.buckets.map((_, at) => {
    const entry = { descriptor_key: 'bucket', descriptor_value: bucketName(limit, at) };
    const bucket: RateLimitAction =
      limit.exempt.length > 0 ? { remote_address_match: { ...entry, address_matcher } } : { generic_key: entry };
    return { actions: [bucket, { remote_address: {} }] };
  });
}

function descriptorsOf(limit: RateLimit): LocalRateLimitDescriptor[] {
  return limit.buckets.map(({ requests, perSeconds, burst }, at) => ({
    entries: [{ key: 'bucket', value: bucketName(limit, at) }, { key: 'remote_address' }],
    token_bucket: { max_tokens: burst, tokens_per_fill: requests, fill_interval: seconds(perSeconds) },
  }));
}

/** The buckets belong to the host, so that the routes of one Ingress share them. */
export const rateLimit: Filter = {
  name: 'rate-limit',
  idleUnlessTold: true,
  config: () => pack(TYPE, { stat_prefix: 'rate_limit' }),
  forHost({ host }) {
    const limits = new Map(host.routes.flatMap(({ rateLimit }) => (rateLimit ? [[rateLimit.key, rateLimit]] : [])));
    const [first] = limits.values();
    if (!first) return undefined;
    return pack(TYPE, {
      stat_prefix: 'rate_limit',
      status: { code: isNamedStatus(first.status) ? first.status : 'TooManyRequests' },
      token_bucket: BOTTOMLESS,
      always_consume_default_token_bucket: false,
      filter_enabled: ALL_REQUESTS,
      filter_enforced: ALL_REQUESTS,
      descriptors: [...limits.values()].flatMap(descriptorsOf),
      max_dynamic_descriptors: MAX_CLIENTS,
    });
  },
};
