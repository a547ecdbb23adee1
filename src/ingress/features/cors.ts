import { type HeaderEdit, setHeader } from '../../model/headers.ts';
import type { Condition, Route } from '../../model/route.ts';
import type { Text, Variable } from '../../model/text.ts';
import { quote } from '../../regex/tokens.ts';
import { annotation } from '../options/option.ts';
import { boolean, integer, listOf, matching } from '../options/parsers.ts';
import { onlyWhen, type RouteContext, reply } from '../routes/route-context.ts';

const origin = matching(
  /^(\*|null|[a-z][a-z0-9+.-]*:\/\/(\*\.)?[\w.-]{1,253}(:\d{1,5})?)$/i,
  'an origin',
  'https://app.example.com',
);

export const corsOptions = {
  enable: annotation('enable-cors', {
    parse: boolean,
    default: 'false',
    help: 'Sets the CORS headers on every response to an allowed origin, and answers its OPTIONS requests with 204.',
  }),
  origins: annotation('cors-allow-origin', {
    parse: listOf(origin),
    default: '*',
    whenInvalid: [],
    risk: 'Medium',
    help: 'The allowed origins; `https://*.example.com` stands for one label.',
    differs: 'The whole origin must match, and a list with no valid origin allows none instead of all.',
  }),
  credentials: annotation('cors-allow-credentials', {
    parse: boolean,
    default: 'true',
    whenInvalid: false,
    help: 'Sends Access-Control-Allow-Credentials.',
  }),
  methods: annotation('cors-allow-methods', {
    parse: matching(/^[A-Za-z, ]{1,1000}$/, 'a list of methods', 'GET, POST'),
    default: 'GET, PUT, POST, DELETE, PATCH, OPTIONS',
    risk: 'Medium',
    help: 'Access-Control-Allow-Methods.',
  }),
  headers: annotation('cors-allow-headers', {
    parse: (text) =>
      matching(/^[\w, -]{1,8000}$/, 'a list of header names', 'Authorization, X-Token')(text.replace(/\s+/g, ' ')),
    default:
      'DNT,Keep-Alive,User-Agent,X-Requested-With,If-Modified-Since,Cache-Control,Content-Type,Range,Authorization',
    risk: 'Medium',
    help: 'Access-Control-Allow-Headers.',
  }),
  exposed: annotation('cors-expose-headers', {
    parse: (text) => matching(/^[\w*, -]{1,8000}$/, 'a list of header names', 'X-Total')(text.replace(/\s+/g, ' ')),
    risk: 'Medium',
    help: 'Access-Control-Expose-Headers.',
  }),
  maxAge: annotation('cors-max-age', {
    parse: integer(-1),
    default: '1728000',
    help: 'Access-Control-Max-Age, in seconds.',
  }),
};

const ORIGIN: Variable = { fact: 'header', name: 'origin' };
const PREFLIGHT: Condition = { subject: { fact: 'method' }, test: { equals: 'OPTIONS' } };

function headersOf(context: RouteContext, allowed: Text): HeaderEdit[] {
  const exposed = context.value(corsOptions.exposed);
  return [
    setHeader('access-control-allow-origin', ...allowed),
    ...(context.value(corsOptions.credentials) ? [setHeader('access-control-allow-credentials', 'true')] : []),
    setHeader('access-control-allow-methods', context.value(corsOptions.methods)),
    setHeader('access-control-allow-headers', context.value(corsOptions.headers)),
    ...(exposed ? [setHeader('access-control-expose-headers', exposed)] : []),
    setHeader('access-control-max-age', String(context.value(corsOptions.maxAge))),
  ];
}

/** `decorate` gives the preflight what all responses of the entry have. */
export function withCors(context: RouteContext, routes: Route[], decorate: (route: Route) => Route[]): Route[] {
  const list = context.value(corsOptions.enable) ? context.value(corsOptions.origins) : [];
  if (list.length === 0) return routes;
  const allowsAll = list.includes('*');
  const headers = headersOf(context, allowsAll ? ['*'] : [ORIGIN]);
  const preflight = decorate(context.route(reply(204, 'a CORS preflight'), [PREFLIGHT]));
  const allowed = [...preflight, ...routes].map((route) => ({
    ...route,
    responseHeaders: [...route.responseHeaders, ...headers],
  }));
  if (allowsAll) return allowed;
  const source = `^(?:${list.map((item) => quote(item).replace('\\*', '[a-z0-9-]+')).join('|')})$`;
  return [...onlyWhen([{ subject: ORIGIN, test: { matches: { source, ignoreCase: true } } }], allowed), ...routes];
}
