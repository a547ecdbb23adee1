import { type Edge, variablesWithin } from '../../model/edge.ts';
import type { HeaderMutation } from '../api/generated.ts';
import { setting } from '../api/headers.ts';
import { pack } from '../api/pack.ts';
import { celFormat, celMetadata, celString } from '../formats/cel.ts';
import { BACKEND_METADATA } from '../names.ts';
import type { Filter } from './filter.ts';
import { luaScript, luaSettings } from './lua.ts';

// Envoy forgets an attempt when it tries another pod, so its log would never name a dead one. A filter on the
// backend's side runs for each attempt, and envoy/attempts.lua keeps the earlier ones in metadata.

/** Envoy says in it whether the last attempt timed out, and sets it only on a retry. */
export const TIMEOUT_RETRY_HEADER = 'x-envoy-is-timeout-retry';

/** Only a format can read these facts, so they reach Lua in a header. */
export const DESCRIBE_ATTEMPT: HeaderMutation = setting(
  'x-portico-attempt',
  `%UPSTREAM_HOST% %DURATION% %REQ(${TIMEOUT_RETRY_HEADER})% %CLUSTER_METADATA(${BACKEND_METADATA}:connectTimeout)%`,
);

export function logsAttempts({ accessLog }: Edge): boolean {
  return variablesWithin(accessLog?.format ?? []).some(
    ({ fact }) => fact === 'backendAddress' || fact === 'backendStatus',
  );
}

/** CEL for a list that ends in a comma, or is empty. */
function earlier(list: 'addresses' | 'statuses'): string {
  const { isSet, value } = celMetadata('metadata', 'attempts', list);
  return `(${isSet}?${value}:'')`;
}

export const ATTEMPTED_ADDRESSES = `${celFormat(earlier('addresses'))}%UPSTREAM_HOST%`;

/** Envoy tells a gRPC client of a failed attempt under the status 200. */
const FAILED_FOR_GRPC =
  "response.code==200&&'grpc-status' in response.headers&&response.code_details.startsWith('upstream_')";
const LAST_STATUS = `${FAILED_FOR_GRPC}?(response.code_details.contains('timeout')?'504':'502'):string(response.code)`;

/** `missing` stands where no pod was asked, or the client left first. */
export function attemptedStatuses(missing: string): string {
  const last = `has(upstream.address)&&has(response.code)&&response.code>0?(${LAST_STATUS}):${celString(missing)}`;
  return celFormat(`${earlier('statuses')}+(${last})`);
}

const WITH_STATUSES = pack('envoy.extensions.filters.http.lua.v3.LuaPerRoute', { name: 'with-statuses' });

/** It runs among the router's filters. Lua looks at responses only on a route where a status leads to a retry. */
export const attempts: Filter = {
  name: 'attempts',
  config({ edge }) {
    const script = logsAttempts(edge) ? luaScript('attempts') : undefined;
    const withStatuses = {
      inline_string: `${script?.inline_string ?? ''}${luaScript('attempt-status').inline_string}`,
    };
    return pack('envoy.extensions.filters.http.lua.v3.Lua', {
      stat_prefix: 'attempts',
      default_source_code: script,
      source_codes: { 'with-statuses': withStatuses },
      ...luaSettings('attempts'),
    });
  },
  forRoute: ({ route: { action } }) =>
    action.kind === 'forward' && action.retries.onStatuses.length > 0 ? WITH_STATUSES : undefined,
};
