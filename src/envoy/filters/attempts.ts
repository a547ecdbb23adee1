import type { Telemetry } from '../../model/telemetry.ts';
import { variablesWithin } from '../../model/telemetry.ts';
import type { HeaderMutation } from '../api/generated.ts';
import { settingHeader } from '../api/headers.ts';
import { pack } from '../api/pack.ts';
import { INTERNAL } from '../internal-headers.ts';
import { BACKEND_METADATA } from '../names.ts';
import type { Filter } from './filter.ts';
import { luaScript, luaSettings, runLua } from './lua.ts';

// Envoy forgets an attempt when it tries another pod, so its log would never name a dead one. A filter on the
// backend's side runs for each attempt, and envoy/attempts.lua keeps the earlier ones in metadata.

/** Envoy says in it whether the last attempt timed out, and sets it only on a retry. */
export const TIMEOUT_RETRY_HEADER = 'x-envoy-is-timeout-retry';

/** Only a format can read these facts, so they reach Lua in a header. */
export const DESCRIBE_ATTEMPT: HeaderMutation = settingHeader(
  INTERNAL.attempt,
  `%UPSTREAM_HOST% %DURATION% %REQ(${TIMEOUT_RETRY_HEADER})% %CLUSTER_METADATA(${BACKEND_METADATA}:connectTimeout)%`,
);

export function logsAttempts({ accessLog }: Telemetry): boolean {
  return variablesWithin(accessLog?.format ?? []).some(
    ({ fact }) => fact === 'backendAddress' || fact === 'backendStatus',
  );
}

const WITH_STATUSES = runLua('with-statuses');

/** It runs among the router's filters. Lua looks at responses only on a route where a status leads to a retry. */
export const attempts: Filter = {
  name: 'attempts',
  config({ telemetry }) {
    const script = logsAttempts(telemetry) ? luaScript('attempts') : undefined;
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
