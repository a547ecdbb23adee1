import type { BackendSettings } from '../../model/backend.ts';
import { SPOOL_TARGET_HEADER } from '../../support/spool.ts';
import { mutatingRequest } from '../api/filters.ts';
import type { HeaderMutation, HttpFilter } from '../api/generated.ts';
import { removingPrefix } from '../api/headers.ts';
import { extension } from '../api/pack.ts';
import { INTERNAL_PREFIX } from '../internal-headers.ts';
import { attempts, DESCRIBE_ATTEMPT, logsAttempts, TIMEOUT_RETRY_HEADER } from './attempts.ts';
import { dislikedAnswers } from './disliked-answers.ts';
import type { Arrival } from './filter.ts';
import { luaFilter } from './lua.ts';
import { oddAnswers } from './odd-answers.ts';
import { NAME_SPOOL_TARGET } from './spool.ts';
import { traceContextFilters } from './trace-context.ts';
import { RESTORE_UPGRADE } from './upgrades.ts';

// The filters between the router and a backend. They run once for each attempt.

export const CODEC = extension('codec', 'envoy.extensions.filters.http.upstream_codec.v3.UpstreamCodec', {});

const FINISH_HEADERS: readonly HeaderMutation[] = [...RESTORE_UPGRADE, removingPrefix(INTERNAL_PREFIX)];

/** Routes and guards read these, so they are always set, and are removed here for backends that do not want them. */
const ALIASES = ['x-scheme', 'x-forwarded-scheme', 'x-original-forwarded-for', 'x-original-forwarded-host'];

function mutating(request_mutations: HeaderMutation[]): HttpFilter {
  return { name: 'outgoing', typed_config: mutatingRequest(request_mutations) };
}

export function routerFilters(arrival: Arrival): HttpFilter[] {
  const described = logsAttempts(arrival.telemetry) ? [DESCRIBE_ATTEMPT] : [];
  const unsent = [TIMEOUT_RETRY_HEADER, ...(arrival.http.forwardedHeaders.sendsAliases ? [] : ALIASES)];
  return [
    dislikedAnswers(),
    mutating([...FINISH_HEADERS, NAME_SPOOL_TARGET, ...described, ...unsent.map((remove) => ({ remove }))]),
    oddAnswers(arrival.http),
    { name: attempts.name, typed_config: attempts.config(arrival) },
    ...traceContextFilters(arrival),
    CODEC,
  ];
}

/** Envoy marks the requests that it makes itself, and a service behind another Envoy may trust the mark. */
const UNMARK = mutating([
  ...FINISH_HEADERS,
  { remove: SPOOL_TARGET_HEADER },
  { remove: 'x-envoy-internal' },
  { remove: 'x-envoy-expected-rq-timeout-ms' },
]);

/** For the requests that Envoy makes itself, which do not pass the router's filters. */
export function clusterFilters({ role }: BackendSettings): HttpFilter[] | undefined {
  if (role === 'mirror') return [{ name: 'mirror-path', typed_config: luaFilter('mirror-path') }, UNMARK, CODEC];
  return role === 'auth' ? [UNMARK, CODEC] : undefined;
}
