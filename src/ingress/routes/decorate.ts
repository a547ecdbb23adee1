import type { HeaderEdit } from '../../model/headers.ts';
import { setHeader } from '../../model/headers.ts';
import type { Route } from '../../model/route.ts';
import { accessLogOptions } from '../features/access-log.ts';
import { bodyHandlingOf } from '../features/body.ts';
import { routeCompressionOf } from '../features/compression.ts';
import { connectionOptions } from '../features/connections.ts';
import { errorPagesOf } from '../features/error-pages.ts';
import { customResponseHeaders, globalResponseHeaders } from '../features/headers.ts';
import { tracingOf } from '../features/tracing.ts';
import { contentTypeFor } from '../snippets/content-type.ts';
import type { Effects } from '../snippets/effects.ts';
import { fallbacksOf } from '../snippets/error-page.ts';
import { applyIntake } from '../snippets/intake.ts';
import { contentChangesOf, proxyChangesOf } from '../snippets/response.ts';
import { responseHeadersOf } from '../snippets/response-headers.ts';
import { withMappedVariables } from '../variables/mapped-variables.ts';
import type { RouteContext } from './route-context.ts';

/**
 * As `decorate`, for callers outside `withMappedVariables`: a header that uses a `map` makes a route for each value.
 */
export function decoratedRoutes(context: RouteContext, route: Route, effects: Effects): Route[] {
  return withMappedVariables(context, route.when, (known) => [decorate(known, route, effects)]);
}

/** A snippet's `return` with a text is typed by `default_type`, else by the path's extension, else by the ConfigMap. */
function contentTypeHeaders(context: RouteContext, action: Route['action'], effects: Effects): HeaderEdit[] {
  if (action.kind !== 'reply' || action.body === undefined) return [];
  const type =
    effects.contentType ?? contentTypeFor(context.entry.path) ?? context.value(connectionOptions.defaultType);
  return [setHeader('content-type', type)];
}

/** Adds what replies and proxied routes both have: response headers, body limits, error pages, tracing and logging. */
export function decorate(context: RouteContext, route: Route, effects: Effects): Route {
  const { action } = route;
  const type = contentTypeHeaders(context, action, effects);
  const { edits, changes } = responseHeadersOf(effects, customResponseHeaders(context));
  const own = [...type, ...edits];
  const shared = globalResponseHeaders(context);
  const decorated: Route = { ...route, ...bodyHandlingOf(context, action, effects) };
  decorated.responseHeaders = own.length === 0 ? shared : [...shared, ...own];
  const isProxied = action.kind === 'forward';
  const all = { ...(isProxied && proxyChangesOf(effects, context)), ...changes, ...contentChangesOf(effects) };
  if (Object.values(all).some((change) => change !== undefined)) decorated.responseChanges = all;
  if (isProxied && effects.clearedPrefixes) decorated.clearedPrefixes = effects.clearedPrefixes;

  const [errorPages, tracing] = [errorPagesOf(context), tracingOf(context)];
  const isDefault = context.host.isCatchAll && !context.ingress;
  const fallbacks = fallbacksOf(effects, errorPages?.onlyOwnErrors === false);
  if (errorPages) decorated.errorPages = errorPages;
  if (fallbacks) decorated.fallbacks = fallbacks;
  applyIntake(decorated, context, effects);
  const compression = routeCompressionOf(context);
  if (compression) decorated.compression = compression;
  if (tracing) decorated.tracing = tracing;
  if (effects.unlogged || !context.value(isDefault ? accessLogOptions.defaultBackend : accessLogOptions.enable)) {
    decorated.unlogged = true;
  }
  return decorated;
}
