import { type KeyedBuckets, keyedBucketsOf } from '../../model/access.ts';
import type { Route } from '../../model/route.ts';
import type { RateLimit as Actions, LocalRateLimitDescriptor, RateLimitAction } from '../api/generated.ts';
import { pack, seconds } from '../api/pack.ts';
import { CLIENT_HEADER } from '../http/client-address.ts';
import { OVER_THE_RATE } from '../http/own-replies.ts';
import { judging, RBAC } from './addresses.ts';
import type { Filter } from './filter.ts';

const TYPE = 'envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit';
const ALL_REQUESTS = { default_value: { numerator: 100 } };

/** Envoy demands a bucket for the requests that no descriptor takes. */
const BOTTOMLESS = { max_tokens: 2 ** 32 - 1, tokens_per_fill: 2 ** 32 - 1, fill_interval: seconds(1) };

/** For each bucket. The client that was seen longest ago is forgotten first. */
const MAX_CLIENTS = 50_000;

/** A route names its limit by a key in this metadata. */
export const LIMITS_METADATA = 'portico.limits';

const EXEMPTION = 'exemption_';

/** It refuses nobody, and only notes whether the client is exempt from the route's limit. */
export const rateLimitExemptions: Filter = {
  name: 'rate-limit-exemptions',
  idleUnlessTold: true,
  sharedSwitch: 'limits',
  config: () => pack(`${RBAC}.RBAC`, { shadow_rules_stat_prefix: EXEMPTION }),
  forRoute({ route: { rateLimit } }) {
    if (!rateLimit?.exempt.length) return undefined;
    const shadow_matcher = judging([{ allow: true, ranges: rateLimit.exempt }], false);
    return pack(`${RBAC}.RBACPerRoute`, { rbac: { shadow_matcher, shadow_rules_stat_prefix: EXEMPTION } });
  },
};

const NOT_EXEMPT = 'denied';

const EXEMPTION_VERDICT: RateLimitAction = {
  metadata: {
    descriptor_key: 'exemption',
    metadata_key: { key: 'envoy.filters.http.rbac', path: [{ key: `${EXEMPTION}shadow_engine_result` }] },
    // A connection that is older than the filter above has no verdict, and so no client of it is exempt.
    default_value: NOT_EXEMPT,
  },
};

const CLIENT: RateLimitAction = { request_headers: { header_name: CLIENT_HEADER, descriptor_key: 'client' } };

interface HostLimit extends KeyedBuckets {
  /** On some route with this key. */
  exemptsSome: boolean;
}

function limitsOf(routes: readonly Route[]): HostLimit[] {
  const byKey = new Map<string, HostLimit>();
  for (const limit of routes.flatMap((route) => route.rateLimit ?? [])) {
    for (const { key, buckets } of keyedBucketsOf(limit)) {
      byKey.set(key, { key, buckets, exemptsSome: byKey.get(key)?.exemptsSome || limit.exempt.length > 0 });
    }
  }
  return [...byKey.values()];
}

function actionsOf({ key, buckets, exemptsSome }: HostLimit): Actions[] {
  const metadata_key = { key: LIMITS_METADATA, path: [{ key }] };
  const onItsRoutes: RateLimitAction = { metadata: { descriptor_key: 'limit', metadata_key, source: 'ROUTE_ENTRY' } };
  return buckets.map((_, at) => {
    const bucket = { generic_key: { descriptor_key: 'bucket', descriptor_value: String(at) } };
    return { actions: [onItsRoutes, bucket, ...(exemptsSome ? [EXEMPTION_VERDICT] : []), CLIENT] };
  });
}

function descriptorsOf({ key, buckets, exemptsSome }: HostLimit): LocalRateLimitDescriptor[] {
  const notExempt = exemptsSome ? [{ key: 'exemption', value: NOT_EXEMPT }] : [];
  return buckets.map(({ requests, perSeconds, burst }, at) => ({
    entries: [{ key: 'limit', value: key }, { key: 'bucket', value: String(at) }, ...notExempt, { key: 'client' }],
    token_bucket: { max_tokens: burst, tokens_per_fill: requests, fill_interval: seconds(perSeconds) },
  }));
}

/** The buckets belong to the host, so that the routes with one key share them. */
export const rateLimit: Filter = {
  name: 'rate-limit',
  idleUnlessTold: true,
  sharedSwitch: 'limits',
  config: () => pack(TYPE, { stat_prefix: 'rate_limit' }),
  forHost({ host }) {
    const limits = limitsOf(host.routes);
    if (limits.length === 0) return undefined;
    return pack(TYPE, {
      stat_prefix: 'rate_limit',
      status: { code: OVER_THE_RATE },
      token_bucket: BOTTOMLESS,
      always_consume_default_token_bucket: false,
      filter_enabled: ALL_REQUESTS,
      filter_enforced: ALL_REQUESTS,
      rate_limits: limits.flatMap(actionsOf),
      descriptors: limits.flatMap(descriptorsOf),
      max_dynamic_descriptors: MAX_CLIENTS,
    });
  },
};
