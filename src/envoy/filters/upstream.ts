import type { BackendSettings } from '../../model/backend.ts';
import { SPOOL_TARGET_HEADER } from '../../support/spool.ts';
import { mutatingRequest } from '../api/filters.ts';
import type { HeaderMutation, HttpFilter } from '../api/generated.ts';
import { removingPrefix, settingHeader } from '../api/headers.ts';
import { extension } from '../api/pack.ts';
import { ALIASES, INTERNAL_PREFIX, setByRoute } from '../internal-headers.ts';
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

/** A route's own value for one of them outlasts their removal. */
const WITHOUT_ALIASES: readonly HeaderMutation[] = ALIASES.flatMap((name) => [
  { remove: name },
  settingHeader(name, `%REQ(${setByRoute(name)})%`),
]);

function mutating(request_mutations: HeaderMutation[]): HttpFilter {
  return { name: 'outgoing', typed_config: mutatingRequest(request_mutations) };
}

export function routerFilters(arrival: Arrival): HttpFilter[] {
  const described = logsAttempts(arrival.telemetry) ? [DESCRIBE_ATTEMPT] : [];
  const aliases = arrival.http.forwardedHeaders.sendsAliases ? [] : WITHOUT_ALIASES;
  return [
    dislikedAnswers(),
    mutating([...aliases, ...FINISH_HEADERS, NAME_SPOOL_TARGET, ...described, { remove: TIMEOUT_RETRY_HEADER }]),
    oddAnswers(arrival.http),
    // A route turns it on by naming a script. Here that is safe, since Envoy goes by the route that was found last.
    { name: attempts.name, typed_config: attempts.config(arrival), disabled: described.length === 0 },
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
  if (role === 'issuer') return [{ name: 'issuer-answer', typed_config: luaFilter('issuer-answer') }, UNMARK, CODEC];
  return role === 'auth' ? [UNMARK, CODEC] : undefined;
}
