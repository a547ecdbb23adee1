// The CORS filter, as routes of their own for preflights and for the origins that it allows.

import { type HeaderEdit, setHeader } from '../../model/headers.ts';
import type { Condition, Reply, Route } from '../../model/route.ts';
import type { Text } from '../../model/text.ts';
import type { CorsFilter } from '../../objects/gateway-api/types.ts';
import type { PolicyField } from '../../objects/route-policy/schema.ts';
import { quote } from '../../regex/tokens.ts';
import { type BroadCors, corsOnEveryResponse, IS_OPTIONS, PREFLIGHT_REPLY } from '../../route-parts/cors.ts';
import { reply } from '../../route-parts/replies.ts';
import { equal } from '../../support/equal.ts';
import { InvalidRule } from '../routes/context.ts';

const ORIGIN = { fact: 'header', name: 'origin' } as const;
const HAS_ORIGIN: Condition = { subject: ORIGIN, test: { present: true } };

const ASKED_METHOD = { fact: 'header', name: 'access-control-request-method' } as const;
export const IS_PREFLIGHT: Condition[] = [IS_OPTIONS, HAS_ORIGIN, { subject: ASKED_METHOD, test: { present: true } }];

/** The answer depends on the origin, so a cache must not give one origin's to another. */
const VARY: HeaderEdit = { action: 'append', name: 'vary', value: ['Origin'] };

function originRegex(origin: string): string {
  const [, scheme = '', host = '', port] = /^(https?):\/\/([^:]*)(?::(\d+))?$/.exec(origin) ?? [];
  const usualPort = scheme === 'https' ? '443' : '80';
  const hostRegex = host.split('*').map(quote).join('[a-z0-9_.-]+');
  return `${scheme}://${hostRegex}${(port ?? usualPort) === usualPort ? `(?::${usualPort})?` : `:${port}`}`;
}

function isAllowedOrigin(origins: readonly string[]): Condition {
  if (origins.includes('*')) return HAS_ORIGIN;
  const source = `^(?:${origins.map(originRegex).join('|')})$`;
  return { subject: ORIGIN, test: { matches: { source, ignoreCase: true } } };
}

/** The API's limits allow lists that no proxy would take for one header. */
const MAX_LIST_LENGTH = 8000;

export function checkedCors(cors: CorsFilter, field: string): CorsFilter {
  for (const list of ['allowHeaders', 'exposeHeaders'] as const) {
    if ((cors[list]?.join(', ').length ?? 0) <= MAX_LIST_LENGTH) continue;
    throw new InvalidRule(`${field}.${list}`, `It has over ${MAX_LIST_LENGTH} characters.`, 'List fewer headers.');
  }
  return cors;
}

/** Browsers take `*` for a plain name when they send credentials, so what the client asks for is echoed instead. */
function listOrEcho(list: readonly string[], requestHeader: string): Text {
  return list.includes('*') ? [{ fact: 'header', name: requestHeader }] : [list.join(', ')];
}

function headersOf(cors: CorsFilter): { always: HeaderEdit[]; preflight: HeaderEdit[] } {
  const { allowMethods = [], allowHeaders = [], exposeHeaders = [], allowCredentials = false, maxAge } = cors;
  const exposed = exposeHeaders.filter((name) => name !== '*' || !allowCredentials);
  return {
    always: [
      setHeader('access-control-allow-origin', ORIGIN),
      setHeader('access-control-allow-credentials', allowCredentials ? 'true' : ''),
      ...(exposed.length > 0 ? [setHeader('access-control-expose-headers', exposed.join(', '))] : []),
    ],
    preflight: [
      setHeader('access-control-allow-methods', ...listOrEcho(allowMethods, 'access-control-request-method')),
      setHeader('access-control-allow-headers', ...listOrEcho(allowHeaders, 'access-control-request-headers')),
      setHeader('access-control-max-age', String(maxAge)),
    ],
  };
}

/** A preflight is an OPTIONS request, and tells in a header which method it asks about. */
function forPreflight(condition: Condition): Condition {
  const isMethod = 'subject' in condition && condition.subject.fact === 'method';
  return isMethod && !equal(condition, IS_OPTIONS) ? { ...condition, subject: ASKED_METHOD } : condition;
}

function broadFormOf(cors: CorsFilter, spelling: PolicyField<'cors'>): BroadCors {
  const { allowOrigins = [], allowMethods = [], allowHeaders = [], exposeHeaders = [] } = cors;
  return {
    origins: allowOrigins,
    allowsCredentials: cors.allowCredentials ?? false,
    methods: spelling.methodsHeader ?? allowMethods.join(', '),
    headers: spelling.headersHeader ?? allowHeaders.join(', '),
    exposed: spelling.exposedHeader ?? exposeHeaders.join(', '),
    maxAge: cors.maxAge,
  };
}

/** `unguarded` is the match's route without its guards: a browser sends no credentials with a preflight. */
export function corsRoutesOf(
  routes: Route[],
  unguarded: Route,
  cors: CorsFilter,
  changes: PolicyField<'cors'> = {},
): Route[] {
  const preflight = (when: Condition[], action: Reply): Route => ({
    ...unguarded,
    when: [...unguarded.when.map(forPreflight), ...when],
    action,
  });
  if (changes.onEveryResponse && cors.allowOrigins?.length) {
    return corsOnEveryResponse(
      broadFormOf(cors, changes),
      [{ ...unguarded, when: [...unguarded.when, IS_OPTIONS], action: PREFLIGHT_REPLY }],
      routes,
    );
  }
  const sending = (headers: HeaderEdit[], route: Route): Route => ({
    ...route,
    responseHeaders: [...route.responseHeaders, ...headers, VARY],
  });
  const refused = sending(
    [],
    preflight(IS_PREFLIGHT, reply(204, 'a preflight from an origin that the CORS filter does not allow')),
  );
  const others = routes.map((route) => sending([], route));
  if (!cors.allowOrigins?.length) return [refused, ...others];

  const isAllowed = isAllowedOrigin(cors.allowOrigins);
  const headers = headersOf(cors);
  const answered = preflight([...IS_PREFLIGHT, isAllowed], reply(204, 'the CORS filter answers preflights'));
  const allowed = routes.map((route) => sending(headers.always, { ...route, when: [...route.when, isAllowed] }));
  return [sending([...headers.always, ...headers.preflight], answered), refused, ...allowed, ...others];
}
