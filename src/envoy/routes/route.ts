import { keyedBucketsOf } from '../../model/access.ts';
import { mayBlock } from '../../model/firewall.ts';
import { removeHeader, setHeader } from '../../model/headers.ts';
import type { Forward, Reply, Route } from '../../model/route.ts';
import { literalOf } from '../../model/text.ts';
import { unlessEmpty } from '../../support/unless-empty.ts';
import type { DirectResponseAction, Route as EnvoyRoute } from '../api/generated.ts';
import { additionsOf, foldEdits, overwrite } from '../api/headers.ts';
import { CONNECTION_BUFFER_BYTES, inspectionBufferBytes } from '../buffers.ts';
import { withFilterConfigs } from '../filters/order.ts';
import { LIMITS_METADATA } from '../filters/rate-limit.ts';
import { withUntested } from '../filters/tested-values.ts';
import { UNTOUCHED } from '../formats/formats.ts';
import { ALIASES, INTERNAL, setByRoute } from '../internal-headers.ts';
import { FAILURE_METADATA, HSTS_METADATA, METADATA, REPLY_METADATA, UNLOGGED_ROUTE } from '../names.ts';
import { routeTracing } from '../telemetry/tracing.ts';
import { forwardAction } from './forward.ts';
import { matchOf } from './match.ts';
import { retryVariantsOf } from './retries.ts';
import type { RouteOptions } from './route-rendering.ts';
import { RouteRendering } from './route-rendering.ts';

const BODILESS_STATUSES = [204, 304];

function directResponse({ formats }: RouteRendering, { status, body }: Reply): DirectResponseAction {
  if (!body || BODILESS_STATUSES.includes(status)) return { status };
  const literal = literalOf(body);
  if (literal !== undefined) return { status, body: literal === '' ? undefined : { inline_string: literal } };
  const text_format_source = { inline_string: formats.format(body, UNTOUCHED) };
  return { status, body_format: { text_format_source, omit_empty_values: true } };
}

function responseHeaders(context: RouteRendering): EnvoyRoute {
  const { route, formats, answered } = context;
  const { action } = route;
  // Left to itself, Envoy gives a redirecting status the request's own URL.
  const location = action.kind === 'reply' && action.location;
  const isRedirect = action.kind === 'reply' && (action.status === 201 || Math.floor(action.status / 100) === 3);
  const own = location ? [setHeader('location', ...location)] : [removeHeader('location')];
  const folded = foldEdits(isRedirect ? [...own, ...context.responseEdits] : context.responseEdits);
  const held = context.heldEdits.map(({ value }, at) =>
    overwrite(INTERNAL.held + (at + 1), formats.format(value, answered)),
  );
  return {
    response_headers_to_remove: unlessEmpty(folded.removed),
    response_headers_to_add: unlessEmpty([...additionsOf(folded, (text) => formats.format(text, answered)), ...held]),
  };
}

/** Set only where it differs from the host's `RETRY_BUFFER_BYTES`. */
function bufferLimitOf({ route: { action, bufferBody, firewall }, maxBodyBytes }: RouteRendering): number | undefined {
  // A body that is held anyway can be repeated whole.
  if (bufferBody)
    return mayBlock(firewall) ? Math.max(maxBodyBytes, inspectionBufferBytes(maxBodyBytes)) : maxBodyBytes;
  if (mayBlock(firewall)) return inspectionBufferBytes(maxBodyBytes);
  // The same limit decides how much of a throttled response is held back.
  return action.kind === 'forward' && action.responseKibPerSecond !== undefined ? CONNECTION_BUFFER_BYTES : undefined;
}

function forwarding(context: RouteRendering, forward: Forward): EnvoyRoute {
  const { requestEdits, formats, editing } = context;
  const aliases = requestEdits.added.filter(({ name }) => ALIASES.includes(name));
  const added = [...requestEdits.added, ...aliases.map((edit) => ({ ...edit, name: setByRoute(edit.name) }))];
  return {
    route: forwardAction(context, forward),
    request_headers_to_remove: unlessEmpty(requestEdits.removed),
    request_headers_to_add: unlessEmpty(
      additionsOf({ ...requestEdits, added }, (text) => formats.format(text, editing)),
    ),
  };
}

function metadataOf(
  { labels, rateLimit, action, hsts }: Route,
  { hostName, withLabels }: RouteOptions,
): EnvoyRoute['metadata'] {
  const isFailure = action.kind === 'reply' && action.status >= 500;
  const hasBody = action.kind === 'reply' && action.body !== undefined;
  const isOmitted = hsts === '';
  if (!withLabels && !rateLimit && !isFailure && !hasBody && !isOmitted) return undefined;
  const filter_metadata = {
    [REPLY_METADATA]: hasBody ? { hasBody } : undefined,
    [FAILURE_METADATA]: isFailure ? { cause: action.cause.replace(/\p{Cc}/gu, ' ') } : undefined,
    [HSTS_METADATA]: isOmitted ? { isOmitted } : undefined,
    [METADATA]: withLabels ? { ...labels, host: hostName } : undefined,
    [LIMITS_METADATA]: rateLimit && Object.fromEntries(keyedBucketsOf(rateLimit).map(({ key }) => [key, key])),
  };
  return { filter_metadata };
}

/** The routes that together take the requests of one route of the model. */
export function routesOf(route: Route, options: RouteOptions): EnvoyRoute[] {
  return withUntested(route, (variant) => ownRoutesOf(variant, options));
}

function ownRoutesOf(route: Route, options: RouteOptions): EnvoyRoute[] {
  const context = new RouteRendering(route, options);
  const { action } = route;
  const match = matchOf(route);
  const rendered: EnvoyRoute = {
    name: route.unlogged ? UNLOGGED_ROUTE : route.logName,
    match,
    ...(action.kind === 'reply' ? { direct_response: directResponse(context, action) } : forwarding(context, action)),
    request_body_buffer_limit: bufferLimitOf(context),
    ...responseHeaders(context),
    metadata: metadataOf(route, options),
    tracing: context.tracing && routeTracing(context.tracing),
  };
  const common = withFilterConfigs(rendered, context);
  if (action.kind === 'reply') return [common];
  return retryVariantsOf(action).map((variant) => ({
    ...common,
    match: { ...match, headers: unlessEmpty([...(match.headers ?? []), ...variant.headers]) },
    route: { ...common.route, ...variant.action },
  }));
}
