import { checksIdentity, identityHeadersOf } from '../../model/identity.ts';
import type { ErrorPages, Route } from '../../model/route.ts';
import { SPOOL_TARGET_HEADER } from '../../support/spool.ts';
import type { HeaderValueOption, VirtualHost, XdsFieldMatcher, XdsOnMatch } from '../api/generated.ts';
import { append, foldEdits, overwrite } from '../api/headers.ts';
import { extension, pack } from '../api/pack.ts';
import { CLIENT_ADDRESS } from '../formats/facts.ts';
import { escapeFormat, type FormatStage } from '../formats/formats.ts';
import { INTERNAL } from '../internal-headers.ts';
import { METADATA } from '../names.ts';
import type { RouteRendering } from '../routes/route-rendering.ts';
import { AFTER_LUA, fallbackMatchers, LOCAL_RESPONSE, statusIsAmong } from './fallbacks.ts';
import type { Filter } from './filter.ts';
import { ERROR_PAGE_SCRIPT } from './policy.ts';
import { BEFORE_ROUTER, STAND_IN_URL } from './restart.ts';

// Envoy asks for an error page by starting the request again, in a scope of its own. This filter is off there, since it
// would overrule the page's status; envoy/error-page.lua finishes the response instead.

/** No Host has a space, so no client can ask for this scope. */
export const ERROR_PAGES_SCOPE = 'error pages';

const TYPE = 'envoy.extensions.filters.http.custom_response.v3.CustomResponse';

/** An error page never turns a refusal into a success. */
const REFUSALS = [401, 403];

export const ERROR_PAGES_HOST: VirtualHost = {
  routes: [
    {
      name: 'custom-default-backend',
      match: { prefix: '/' },
      route: {
        cluster_header: INTERNAL.errorCluster,
        host_rewrite: '%REQ(x-forwarded-host)%',
        timeout: '0s',
        idle_timeout: '60s',
      },
      request_headers_to_remove: [INTERNAL.errorCluster, SPOOL_TARGET_HEADER],
      response_headers_to_remove: ['server', INTERNAL.restart],
      typed_per_filter_config: ERROR_PAGE_SCRIPT,
    },
  ],
};

/** The page is given the route's own response headers, such as those for CORS. */
function forResponse(
  { route, responseEdits, formats, answered }: RouteRendering,
  keptStatus?: number,
): HeaderValueOption[] {
  const stage = route.action.kind === 'reply' ? BEFORE_ROUTER : answered;
  const { added } = foldEdits(responseEdits.filter(({ name }) => name !== 'content-type'));
  const lines = added.map(({ name, value }) => formats.format([`${name} `, ...value], stage));
  if (keptStatus === 401) lines.push(`www-authenticate %DYNAMIC_METADATA(${METADATA}:challenge)%`);
  if (keptStatus) lines.push(`:status ${keptStatus}`);
  return lines.map((line) => append(INTERNAL.pageHeaders, line));
}

/** A request may be refused before its identity headers are cleared, or just after its session is decrypted. */
function withoutIdentity({ access }: Route): HeaderValueOption[] {
  if (!checksIdentity(access)) return [];
  const names = [INTERNAL.idToken, ...identityHeadersOf(access)];
  return [overwrite(INTERNAL.keptFromPage, escapeFormat(names.join(' ')))];
}

function pageFor(context: RouteRendering, { backend, headers }: ErrorPages, keptStatus?: number): XdsOnMatch {
  if (!backend) {
    return { action: extension('plain', LOCAL_RESPONSE, { status_code: keptStatus ?? 404 }) };
  }
  const described = foldEdits([...headers, { action: 'set', name: INTERNAL.uri, value: [{ fact: 'rawUri' }] }]);
  const describing = (stage: FormatStage): HeaderValueOption[] =>
    described.added.map(({ name, value }) => overwrite(name, context.formats.format(value, stage)));
  return {
    action: extension('page', 'envoy.extensions.http.custom_response.redirect_policy.v3.RedirectPolicy', {
      redirect_action: STAND_IN_URL,
      request_headers_to_add: [
        overwrite(INTERNAL.scope, ERROR_PAGES_SCOPE),
        overwrite(INTERNAL.errorCluster, escapeFormat(backend.id)),
        overwrite(INTERNAL.client, CLIENT_ADDRESS),
        overwrite('x-code', '%RESPONSE_CODE%'),
        ...withoutIdentity(context.route),
        ...describing(BEFORE_ROUTER),
        ...describing(AFTER_LUA),
        ...forResponse(context, keptStatus),
      ],
    }),
  };
}

function matchersOf(context: RouteRendering, pages: ErrorPages): XdsFieldMatcher[] {
  const matcher = (statuses: number[], keptStatus?: number): XdsFieldMatcher => ({
    predicate: statusIsAmong(statuses, pages.onlyOwnErrors),
    on_match: pageFor(context, pages, keptStatus),
  });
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
    if (!pages && !context.route.fallbacks) return undefined;
    const matchers = [...fallbackMatchers(context), ...(pages ? matchersOf(context, pages) : [])];
    return pack(TYPE, { custom_response_matcher: { matcher_list: { matchers } } });
  },
};
