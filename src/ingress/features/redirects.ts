import { isExactName } from '../../model/host.ts';
import type { Reply, Route } from '../../model/route.ts';
import type { Text } from '../../model/text.ts';
import { ValueError } from '../../references/value-error.ts';
import { readable } from '../../regex/encoded.ts';
import { OVER_HTTP } from '../../route-parts/conditions.ts';
import { reply } from '../../route-parts/replies.ts';
import { escapedInQuery } from '../../route-parts/url-text.ts';
import { annotation, type Parser, setting } from '../options/option.ts';
import { anything, boolean, integer, listOf, matching, oneOf } from '../options/parsers.ts';
import { DEFAULT_BACKEND_FIELD } from '../parse/host-rule.ts';
import type { Context } from '../routes/context.ts';
import type { RouteContext } from '../routes/route-context.ts';
import { type Template, template } from '../variables/template.ts';

const redirectUrl: Parser<Template> = (text) => {
  if (/^(https?:\/\/|\$scheme:\/\/|\/)\S*$/.test(text)) return template(text);
  throw new ValueError('is not a URL', 'Write something like https://example.com/new.');
};

export const redirectOptions = {
  ssl: annotation('ssl-redirect', {
    parse: boolean,
    default: 'true',
    setting: true,
    help: 'Redirects HTTP to HTTPS when a `tls` section covers the host.',
  }),
  forceSsl: annotation('force-ssl-redirect', {
    parse: boolean,
    default: 'false',
    setting: true,
    risk: 'Medium',
    help: 'Redirects HTTP to HTTPS even without a `tls` section.',
  }),
  keepSlash: annotation('preserve-trailing-slash', {
    parse: boolean,
    default: 'false',
    setting: true,
    risk: 'Medium',
    help: 'Keeps a final slash in the HTTPS redirect.',
  }),
  usePort: annotation('use-port-in-redirects', {
    parse: boolean,
    default: 'false',
    setting: true,
    help: "Puts the proxy's own port into redirects.",
  }),
  relative: annotation('relative-redirects', {
    parse: boolean,
    default: 'false',
    setting: true,
    help: 'Leaves scheme and host out of redirects to a path.',
  }),
  permanent: annotation('permanent-redirect', {
    parse: redirectUrl,
    guards: true,
    risk: 'Medium',
    help: 'Redirects every request to this URL.',
    differs: 'Variables such as `$request_uri` are accepted.',
  }),
  permanentCode: annotation('permanent-redirect-code', {
    parse: integer(300, 308),
    default: '301',
    help: 'Its status.',
  }),
  temporal: annotation('temporal-redirect', {
    parse: redirectUrl,
    guards: true,
    risk: 'Medium',
    help: 'Redirects every request to this URL, and wins over `permanent-redirect`.',
    differs: 'Variables such as `$request_uri` are accepted.',
  }),
  temporalCode: annotation('temporal-redirect-code', { parse: integer(300, 307), default: '302', help: 'Its status.' }),
  appRoot: annotation('app-root', {
    parse: (text) => template(matching(/^\/\S*$/, 'an absolute path', '/console')(text)),
    scope: 'host',
    risk: 'Medium',
    help: 'Redirects `/` to this path.',
  }),
  www: annotation('from-to-www-redirect', {
    parse: boolean,
    default: 'false',
    scope: 'host',
    help: 'Redirects the host with `www.` added or removed to the one in the rule.',
    differs: 'The port is left out, unless `use-port-in-redirects` is on.',
  }),
  status: setting('http-redirect-code', {
    parse: (text) => Number(oneOf('301', '302', '307', '308')(text)),
    default: '308',
    help: 'The status of the HTTPS and www redirects.',
  }),
  exemptPaths: setting('no-tls-redirect-locations', {
    parse: listOf(anything),
    default: '/.well-known/acme-challenge',
    mayBeEmpty: true,
    help: 'Routes whose own path begins with one of these are not redirected to HTTPS.',
  }),
};

const options = redirectOptions;
const SCHEME: Text = [{ fact: 'scheme' }, '://'];

function portOf(context: Context): Text {
  return context.value(options.usePort) ? [':', { fact: 'serverPort' }] : [];
}

/** Whether the target surely begins with a slash. */
function isPath([first]: Text): boolean {
  if (typeof first === 'string') return first.startsWith('/');
  // As in `rewrite ^(/app)$ $1/ redirect`.
  if (first?.fact === 'capture') return first.group === 1 && /^\^\(\/[\w/-]+\)\$$/.test(readable(first.pattern.source));
  return first?.fact === 'path' || first?.fact === 'rawUri';
}

/** What nginx makes of a redirect to a bare path. */
export function absolute(context: RouteContext, target: Text): Text {
  const location = escapedInQuery(target);
  if (!isPath(location) || context.value(options.relative)) return location;
  return [...SCHEME, context.host.literal ?? { fact: 'host' }, ...portOf(context), ...location];
}

export function annotatedRedirect(context: RouteContext): Reply | undefined {
  if (context.entry.rule?.field === DEFAULT_BACKEND_FIELD && context.host.isCatchAll) return undefined;
  const isTemporal = context.value(options.temporal) !== undefined;
  const [url, code] = isTemporal
    ? [options.temporal, options.temporalCode]
    : [options.permanent, options.permanentCode];
  const location = context.use(url, (parts) => absolute(context, context.text(parts)));
  return location && reply(context.value(code), `the annotation ${url.annotation}`, { location });
}

const TO_HTTPS = 'HTTP is redirected to HTTPS';

export const isHttpsRedirect = ({ action }: Route): boolean => action.cause === TO_HTTPS;

export function httpsRedirect(context: RouteContext): Route[] {
  const isDue = context.value(options.forceSsl) || (context.value(options.ssl) && context.host.hasTls);
  if (!isDue || context.value(options.exemptPaths).some((path) => context.entry.path.startsWith(path))) return [];
  const port = context.value(options.usePort) ? [`:${context.env.controller.httpsPort}`] : [];
  const uri = context.value(options.keepSlash) ? 'rawUri' : 'trimmedUri';
  const location: Text = ['https://', { fact: 'publicHost' }, ...port, { fact: uri }];
  return [context.route(reply(context.value(options.status), TO_HTTPS, { location }), [OVER_HTTP])];
}

export function appRootRedirect(context: RouteContext): Reply | undefined {
  const location = context.use(
    options.appRoot,
    (parts): Text => [...SCHEME, { fact: 'authority' }, ...context.text(parts)],
  );
  return location && reply(302, 'the annotation app-root', { location });
}

export function wwwCounterpartOf(host: string): string | undefined {
  if (!isExactName(host)) return undefined;
  return host.startsWith('www.') ? host.slice('www.'.length) : `www.${host}`;
}

export function wwwRedirect(context: Context, host: string): Reply {
  const location: Text = [...SCHEME, host, ...portOf(context), { fact: 'trimmedUri' }];
  return reply(context.value(options.status), 'the annotation from-to-www-redirect', { location });
}
