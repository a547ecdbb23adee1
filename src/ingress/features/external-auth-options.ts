import { ValueError } from '../../references/value-error.ts';
import { annotation, type Parser, setting } from '../options/option.ts';
import {
  anything,
  boolean,
  duration,
  headerName,
  integer,
  listOf,
  matching,
  objectName,
  oneOf,
} from '../options/parsers.ts';
import { serviceUrl } from '../routes/urls.ts';
import { directives } from '../snippets/syntax.ts';
import { template } from '../variables/template.ts';

/** Such as `200 202 10m`. */
const cacheDuration: Parser<[status: string, seconds: number][]> = (entry) => {
  const words = entry.split(/\s+/);
  const firstTime = words.findIndex((word) => !/^(\d{3}|any)$/.test(word));
  if (firstTime < 0) throw new ValueError('has an entry without a duration', 'Write something like 200 202 10m.');
  const statuses = firstTime === 0 ? ['200', '301', '302'] : words.slice(0, firstTime);
  const seconds = duration(words.slice(firstTime).join(''));
  return statuses.map((status) => [status === 'any' ? status : String(integer(100, 599)(status)), seconds]);
};

/** Such as `200 202 10m, 401 5m`, as seconds by status. */
const cacheDurations: Parser<Record<string, number>> = (text, skip) =>
  Object.fromEntries(listOf(cacheDuration)(text, skip).flat());

export const externalAuthOptions = {
  url: annotation('auth-url', {
    parse: serviceUrl,
    setting: 'global-auth-url',
    guards: true,
    risk: 'High',
    help: 'Asked before each request: 2xx admits it, 401 and 403 are passed on, and anything else gives 500.',
    differs:
      'Its host may vary only by `$host`, and only on an exact or wildcard host. X-Forwarded-Host cannot be forged.',
  }),
  method: annotation('auth-method', {
    parse: oneOf('GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS', 'TRACE'),
    setting: 'global-auth-method',
    guards: true,
    help: 'The method of the subrequest, which never has a body. Setting it adds X-Original-URI and X-Scheme.',
  }),
  signIn: annotation('auth-signin', {
    parse: matching(/^(https?:\/\/|\$|\/)[\x21-\x7e]{0,4000}$/, 'a URL', 'https://$host/oauth2/start'),
    setting: 'global-auth-signin',
    risk: 'High',
    help: 'Turns a 401 into a redirect to this URL, with the way back in `rd`.',
  }),
  signInParameter: annotation('auth-signin-redirect-param', {
    parse: matching(/^[\w.~-]{1,100}$/, "a parameter's name", 'next'),
    default: 'rd',
    setting: 'global-auth-signin-redirect-param',
    risk: 'Medium',
    help: 'The name of that parameter.',
  }),
  responseHeaders: annotation('auth-response-headers', {
    parse: listOf(headerName),
    setting: 'global-auth-response-headers',
    guards: true,
    risk: 'Medium',
    help: "Headers copied from the answer onto the request. The client's own are always removed.",
  }),
  requestRedirect: annotation('auth-request-redirect', {
    parse: template,
    setting: 'global-auth-request-redirect',
    risk: 'Medium',
    help: 'X-Auth-Request-Redirect in the subrequest; by default the URI.',
  }),
  extraHeaders: annotation('auth-proxy-set-headers', {
    parse: objectName,
    names: 'ConfigMap',
    guards: true,
    risk: 'Medium',
    help: 'A ConfigMap whose entries become headers of the subrequest.',
  }),
  snippet: annotation('auth-snippet', {
    parse: directives,
    setting: 'global-auth-snippet',
    guards: true,
    risk: 'Critical',
    help: 'Directives for the subrequest.',
    differs: 'It is translated: see [snippets](snippets.md).',
  }),
  cacheKey: annotation('auth-cache-key', {
    parse: template,
    setting: 'global-auth-cache-key',
    risk: 'Medium',
    help: 'Caches answers under this key, for each route.',
    differs: 'Each worker thread has its own cache.',
  }),
  cacheDuration: annotation('auth-cache-duration', {
    parse: cacheDurations,
    default: '200 202 401 5m',
    whenInvalid: {},
    setting: 'global-auth-cache-duration',
    risk: 'Medium',
    help: 'How long each status is cached.',
  }),
  alwaysSetCookie: annotation('auth-always-set-cookie', {
    parse: boolean,
    default: 'false',
    setting: 'global-auth-always-set-cookie',
    help: "Relays the answer's cookies on errors too.",
    differs: 'Several cookies are relayed as several headers.',
  }),
  enableGlobal: annotation('enable-global-auth', {
    parse: boolean,
    default: 'true',
    help: '`false` exempts the routes from `global-auth-url`.',
  }),
  exemptPaths: setting('no-auth-locations', {
    parse: listOf(anything),
    default: '/.well-known/acme-challenge',
    mayBeEmpty: true,
    help: 'Routes whose own path begins with one of these need no password or external auth.',
  }),
};
