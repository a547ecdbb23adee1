// CORS in its broad form: every OPTIONS request is a preflight, and every response gets all the headers.
import { type HeaderEdit, setHeader } from '../model/headers.ts';
import type { Condition, Route } from '../model/route.ts';
import type { Text, Variable } from '../model/text.ts';
import { quote } from '../regex/tokens.ts';
import { onlyWhen } from './conditions.ts';
import { reply } from './replies.ts';

export interface BroadCors {
  /** `*` is any, and a `*` within one stands for one label. */
  origins: readonly string[];
  allowsCredentials: boolean;
  /** These three are the values of headers. */
  methods: string;
  headers: string;
  exposed?: string;
  maxAge: number;
}

const ORIGIN: Variable = { fact: 'header', name: 'origin' };

export const IS_OPTIONS: Condition = { subject: { fact: 'method' }, test: { equals: 'OPTIONS' } };
export const PREFLIGHT_REPLY = reply(204, 'a CORS preflight');

function headersOf(cors: BroadCors, allowed: Text): HeaderEdit[] {
  return [
    setHeader('access-control-allow-origin', ...allowed),
    ...(cors.allowsCredentials ? [setHeader('access-control-allow-credentials', 'true')] : []),
    setHeader('access-control-allow-methods', cors.methods),
    setHeader('access-control-allow-headers', cors.headers),
    ...(cors.exposed ? [setHeader('access-control-expose-headers', cors.exposed)] : []),
    setHeader('access-control-max-age', String(cors.maxAge)),
  ];
}

/** `preflights` are the routes that answer OPTIONS. */
export function corsOnEveryResponse(cors: BroadCors, preflights: Route[], routes: Route[]): Route[] {
  const allowsAll = cors.origins.includes('*');
  const headers = headersOf(cors, allowsAll ? ['*'] : [ORIGIN]);
  const allowed = [...preflights, ...routes].map((route) => ({
    ...route,
    responseHeaders: [...route.responseHeaders, ...headers],
  }));
  if (allowsAll) return allowed;
  const source = `^(?:${cors.origins.map((item) => quote(item).replace('\\*', '[a-z0-9-]+')).join('|')})$`;
  return [...onlyWhen([{ subject: ORIGIN, test: { matches: { source, ignoreCase: true } } }], allowed), ...routes];
}
