import type { ErrorPages } from '../../model/route.ts';
import { literalOf } from '../../model/text.ts';
import { escapeFormat } from '../formats.ts';
import type { HeaderValueOption, VirtualHost, XdsFieldMatcher, XdsOnMatch } from '../generated/api.ts';
import { additionsOf, foldEdits, overwrite } from '../headers.ts';
import { matches } from '../matchers.ts';
import { INTERNAL, UNLOGGED_ROUTE } from '../names.ts';
import { statusText } from '../own-replies.ts';
import { extension, pack } from '../pack.ts';
import type { RouteContext } from '../route-context.ts';
import type { Filter } from './filter.ts';

// Envoy asks for an error page by starting the request again, in a scope of its own.

/** No Host has a space, so no client can ask for this scope. */
export const ERROR_PAGES_SCOPE = 'error pages';

const CLUSTER_HEADER = 'x-portico-errors';
const TYPE = 'envoy.extensions.filters.http.custom_response.v3.CustomResponse';

/** An error page never turns a refusal into a success. */
const REFUSALS = [401, 403];

const STATUS = extension('status', 'envoy.type.matcher.v3.HttpResponseStatusCodeMatchInput', {});
const IS_OWN = matches(extension('own', 'envoy.type.matcher.v3.HttpResponseLocalReplyMatchInput', {}), 'true');

export function errorPagesHost(): VirtualHost {
  const route = {
    cluster_header: CLUSTER_HEADER,
    host_rewrite: '%REQ(x-forwarded-host)%',
    timeout: '0s',
    idle_timeout: '60s',
  } as const;
  return {
    routes: [
      {
        name: UNLOGGED_ROUTE,
        match: { prefix: '/' },
        route,
        request_headers_to_remove: [CLUSTER_HEADER],
        response_headers_to_remove: ['server'],
      },
    ],
  };
}

/** Of the route's own headers, the page gets those that do not depend on the first request. */
function responseHeaders({ route, responseEdits }: RouteContext, keptStatus?: number): HeaderValueOption[] {
  const fixed = responseEdits.filter(
    (edit) => edit.action !== 'remove' && edit.name !== 'content-type' && literalOf(edit.value) !== undefined,
  );
  const headers = additionsOf(foldEdits(fixed), (text) => escapeFormat(literalOf(text) ?? ''));
  const basic = keptStatus === 401 && route.access?.basic;
  return basic ? [...headers, overwrite('www-authenticate', escapeFormat(`Basic realm="${basic.realm}"`))] : headers;
}

function pageFor(context: RouteContext, { backend, headers }: ErrorPages, keptStatus?: number): XdsOnMatch {
  const response_headers_to_add = responseHeaders(context, keptStatus);
  if (!backend) {
    const status_code = keptStatus ?? 404;
    const plain = { status_code, body: { inline_string: statusText(status_code) } };
    return {
      action: extension(
        'plain',
        'envoy.extensions.http.custom_response.local_response_policy.v3.LocalResponsePolicy',
        plain,
      ),
    };
  }
  const described = headers.flatMap((edit) =>
    edit.action === 'remove'
      ? []
      : [overwrite(edit.name, context.formats.format(edit.value, { hasChanged: (name) => name !== 'accept' }))],
  );
  const steering = [overwrite(INTERNAL.scope, ERROR_PAGES_SCOPE), overwrite(CLUSTER_HEADER, escapeFormat(backend.id))];
  return {
    action: extension('page', 'envoy.extensions.http.custom_response.redirect_policy.v3.RedirectPolicy', {
      redirect_action: { path_redirect: '/', strip_query: true },
      status_code: keptStatus,
      request_headers_to_add: [...steering, overwrite('x-code', '%RESPONSE_CODE%'), ...described],
      response_headers_to_add,
    }),
  };
}

function matchersOf(context: RouteContext, pages: ErrorPages): XdsFieldMatcher[] {
  const matcher = (statuses: number[], keptStatus?: number): XdsFieldMatcher => {
    const hasStatus = matches(STATUS, statuses.join('|'));
    const predicate = pages.onlyOwnErrors ? { and_matcher: { predicate: [hasStatus, IS_OWN] } } : hasStatus;
    return { predicate, on_match: pageFor(context, pages, keptStatus) };
  };
  const others = pages.statuses.filter((status) => !REFUSALS.includes(status));
  const refusals = REFUSALS.filter((status) => pages.statuses.includes(status));
  return [...refusals.map((status) => matcher([status], status)), ...(others.length > 0 ? [matcher(others)] : [])];
}

export const errorPages: Filter = {
  name: 'error-pages',
  idleUnlessTold: true,
  config: () => pack(TYPE, {}),
  forRoute(context) {
    const pages = context.route.errorPages;
    return pages && pack(TYPE, { custom_response_matcher: { matcher_list: { matchers: matchersOf(context, pages) } } });
  },
};
