import type { RateLimit } from '../../model/access.ts';
import type { RateLimit as Actions, LocalRateLimitDescriptor, RateLimitAction } from '../generated/api.ts';
import { cidrRange } from '../matchers.ts';
import { OVER_THE_RATE } from '../own-replies.ts';
import { pack, seconds } from '../pack.ts';
import type { Filter } from './filter.ts';

const TYPE = 'envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit';
const ALL_REQUESTS = { default_value: { numerator: 100 } };

/** Envoy demands a bucket for the requests that no descriptor takes. */
const BOTTOMLESS = { max_tokens: 2 ** 32 - 1, tokens_per_fill: 2 ** 32 - 1, fill_interval: seconds(1) };

/** For each bucket. The client that was seen longest ago is forgotten first. */
const MAX_CLIENTS = 50_000;

/** A route names its limit by a key in this metadata. */
export const LIMITS_METADATA = 'portico.limits';

function actionsOf({ key, buckets, exempt }: RateLimit): Actions[] {
  const metadata_key = { key: LIMITS_METADATA, path: [{ key }] };
  const onItsRoutes: RateLimitAction = { metadata: { descriptor_key: 'limit', metadata_key, source: 'ROUTE_ENTRY' } };
  const address_matcher = { ranges: exempt.map(cidrRange), invert_match: true };
  return buckets.map((_, at) => {
    const entry = { descriptor_key: 'bucket', descriptor_value: String(at) };
    const bucket = exempt.length > 0 ? { remote_address_match: { ...entry, address_matcher } } : { generic_key: entry };
    return { actions: [onItsRoutes, bucket, { remote_address: {} }] };
  });
}

function descriptorsOf({ key, buckets }: RateLimit): LocalRateLimitDescriptor[] {
  return buckets.map(({ requests, perSeconds, burst }, at) => ({
    entries: [{ key: 'limit', value: key }, { key: 'bucket', value: String(at) }, { key: 'remote_address' }],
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
    if (limits.size === 0) return undefined;
    return pack(TYPE, {
      stat_prefix: 'rate_limit',
      status: { code: OVER_THE_RATE },
      token_bucket: BOTTOMLESS,
      always_consume_default_token_bucket: false,
      filter_enabled: ALL_REQUESTS,
      filter_enforced: ALL_REQUESTS,
      rate_limits: [...limits.values()].flatMap(actionsOf),
      descriptors: [...limits.values()].flatMap(descriptorsOf),
      max_dynamic_descriptors: MAX_CLIENTS,
    });
  },
};
