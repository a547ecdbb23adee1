import type { Fallback } from '../../model/route.ts';
import type { XdsFieldMatcher, XdsOnMatch, XdsPredicate } from '../api/generated.ts';
import { overwrite } from '../api/headers.ts';
import { matches } from '../api/matchers.ts';
import { extension } from '../api/pack.ts';
import { type FormatStage, UNTOUCHED } from '../formats/formats.ts';
import { INTERNAL } from '../internal-headers.ts';
import type { RouteRendering } from '../routes/route-rendering.ts';
import { BEFORE_ROUTER, restarting } from './restart.ts';

export const LOCAL_RESPONSE = 'envoy.extensions.http.custom_response.local_response_policy.v3.LocalResponsePolicy';

const STATUS = extension('status', 'envoy.type.matcher.v3.HttpResponseStatusCodeMatchInput', {});
const IS_OWN = matches(extension('own', 'envoy.type.matcher.v3.HttpResponseLocalReplyMatchInput', {}), 'true');

export function statusIsAmong(statuses: readonly number[], onlyOwnErrors: boolean): XdsPredicate {
  const isAmong = matches(STATUS, statuses.join('|'));
  return onlyOwnErrors ? { and_matcher: { predicate: [isAmong, IS_OWN] } } : isAmong;
}

/** The router changes the request's headers, so Lua keeps them. An earlier refusal comes before both. */
export const AFTER_LUA: FormatStage = { hasChanged: (name) => name !== 'accept' };

/** The statuses that the proxy gives when an attempt to reach a pod has failed. */
const FAILURES = [502, 503, 504];

function actionOf({ formats }: RouteRendering, { to }: Fallback, stage: FormatStage): XdsOnMatch {
  if (to.kind === 'redirect') {
    const response_headers_to_add = [overwrite('location', formats.format(to.location, stage))];
    return { action: extension('redirect', LOCAL_RESPONSE, { status_code: to.status, response_headers_to_add }) };
  }
  const status = to.statusIfSuccessful ? [overwrite(INTERNAL.status, String(to.statusIfSuccessful))] : [];
  const firstUri = overwrite(INTERNAL.uri, formats.format([{ fact: 'rawUri' }], stage));
  return restarting(formats.format(to.target, stage), firstUri, ...status);
}

export function fallbackMatchers(context: RouteRendering): XdsFieldMatcher[] {
  const { fallbacks = [], action } = context.route;
  const isForwarded = action.kind === 'forward';
  return fallbacks.flatMap((fallback) => {
    const early = fallback.to.kind === 'restart' ? BEFORE_ROUTER : UNTOUCHED;
    const ownStage = isForwarded && FAILURES.includes(fallback.on) ? AFTER_LUA : early;
    const own = { predicate: statusIsAmong([fallback.on], true), on_match: actionOf(context, fallback, ownStage) };
    if (fallback.onlyOwnErrors || !isForwarded) return [own];
    return [own, { predicate: statusIsAmong([fallback.on], false), on_match: actionOf(context, fallback, AFTER_LUA) }];
  });
}
