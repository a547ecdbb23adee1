import type { Route } from '../../model/route.ts';
import { corsOnEveryResponse, IS_OPTIONS, PREFLIGHT_REPLY } from '../../route-parts/cors.ts';
import { annotation } from '../options/option.ts';
import { boolean, integer, listOf, matching } from '../options/parsers.ts';
import type { RouteContext } from '../routes/route-context.ts';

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

/** `decorate` gives the preflight what all responses of the entry have. */
export function withCors(context: RouteContext, routes: Route[], decorate: (route: Route) => Route[]): Route[] {
  const origins = context.value(corsOptions.enable) ? context.value(corsOptions.origins) : [];
  if (origins.length === 0) return routes;
  const cors = {
    origins,
    allowsCredentials: context.value(corsOptions.credentials),
    methods: context.value(corsOptions.methods),
    headers: context.value(corsOptions.headers),
    exposed: context.value(corsOptions.exposed),
    maxAge: context.value(corsOptions.maxAge),
  };
  return corsOnEveryResponse(cors, decorate(context.route(PREFLIGHT_REPLY, [IS_OPTIONS])), routes);
}
