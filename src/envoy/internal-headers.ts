// Filters tell each other things in headers, the one place that routes, formats and Lua can all read. Clients' copies
// are dropped on arrival, and backends get none. The Lua in envoy/ spells some of these names too.

import { ID_TOKEN_HEADER } from '../model/identity.ts';

/** What routes are chosen by. Arrival sets them, unless it says otherwise. */
export const FOR_ROUTING = {
  /** The key of the host's scope. */
  scope: 'x-portico-scope',
  /** Path and query as sent. */
  uri: 'x-portico-uri',
  /** These two are set by the first scope step. */
  host: 'x-portico-host',
  query: 'x-portico-query',
  /** X-Forwarded-Proto as sent. */
  sentProto: 'x-portico-sent-proto',
  /** On TLS connections alone. It names the filter chain if that asks for a client certificate. */
  chain: 'x-portico-chain',
  clientSubject: 'x-portico-subject',
  /** Behind trusted proxies: the peer's address, and the scheme and port of the connection itself. */
  peer: 'x-portico-peer',
  seen: 'x-portico-seen',
  /** On a request that was started again: the path or the name that it was sent to. */
  restart: 'x-portico-restart',
} as const;

const ABOUT_THE_CONNECTION = {
  /** The peer's own address. It is set only for a peer whose PROXY header is not believed. */
  stranger: 'x-portico-stranger',
  /** These two are scratch space for working out `stranger`. */
  network: 'x-portico-network',
  believed: 'x-portico-believed',
  /** Which proxies were trusted when the connection began. */
  trust: 'x-portico-trust',
  /** The name of the filter chain, if the request's Host is not the name that the connection was made for. */
  borrowedChain: 'x-portico-borrowed',
  /** Every connection manager sets it but that of Portico 0.1.0. */
  hasNewerFilters: 'x-portico-filters',
  clientFingerprint: 'x-portico-fingerprint',
  clientIssuer: 'x-portico-issuer',
} as const;

const ABOUT_THE_REQUEST = {
  /** Scratch space for the scope key of an upgrade. */
  isUpgrade: 'x-portico-is-upgrade',
  /** Upgrade and Transfer-Encoding, while they are hidden from the router. */
  upgrade: 'x-portico-upgrade',
  framing: 'x-portico-framing',
  /** The path as it is spelt, if that differs from the normalised one and has no dot segments. */
  speltPath: 'x-portico-spelt-path',
  /** Lua has worked out the values that the host's routes test. */
  tested: 'x-portico-tested',
  idToken: ID_TOKEN_HEADER,
} as const;

/** What a request that is started again, or that asks for an error page, keeps of its first pass. */
const ACROSS_A_RESTART = {
  client: 'x-portico-client',
  method: 'x-portico-method',
  bodyBytes: 'x-portico-body-bytes',
  /** The name of the model's host, and the Host header as the client spelt it. */
  routeHost: 'x-portico-route-host',
  sentHost: 'x-portico-sent-host',
  /** The `@name`s that the host has routes for. */
  locations: 'x-portico-locations',
  /** The client's headers that the host's routes test. */
  kept: 'x-portico-kept',
  /** Headers of the first response that the client gets all the same, and a status to replace a success with. */
  carried: 'x-portico-carried',
  status: 'x-portico-status',
  /** The cluster that has the error page, and the response headers to give that page. */
  errorCluster: 'x-portico-errors',
  pageHeaders: 'x-portico-page',
  /** The request headers that the page is not to get, since a client may have sent them in place of a guard. */
  keptFromPage: 'x-portico-kept-from-page',
} as const;

/** Facts that only a format can read, on their way to Lua. */
const FOR_LUA = {
  attempt: 'x-portico-attempt',
  received: 'x-portico-received',
  mirrorUri: 'x-portico-mirror',
  passwords: 'x-portico-passwords',
  /** On responses: the share and the pod that answered, for the affinity cookie. */
  side: 'x-portico-side',
  pod: 'x-portico-pod',
  /** On responses, before a number: the value of a header that is added only on a success. */
  held: 'x-portico-held-',
} as const;

export const INTERNAL = {
  ...FOR_ROUTING,
  ...ABOUT_THE_CONNECTION,
  ...ABOUT_THE_REQUEST,
  ...ACROSS_A_RESTART,
  ...FOR_LUA,
};

/** What the names of all such headers begin with. */
export const INTERNAL_PREFIX = 'x-portico-';

/** Headers that the proxy overwrites or removes. What the client sent is first copied, for snippets and the log. */
export const OVERWRITTEN_HEADERS: readonly string[] = [
  ...['x-real-ip', 'x-request-id', 'x-scheme', 'x-original-forwarded-for', 'x-original-forwarded-host'],
  ...['x-forwarded-for', 'x-forwarded-port', 'x-forwarded-scheme', 'x-forwarded-client-cert'],
  ...['ssl-client-verify', 'ssl-client-cert', 'ssl-client-subject-dn', 'ssl-client-issuer-dn'],
  ...['connection', 'upgrade', 'transfer-encoding', 'expect', 'proxy'],
];

/** The copy of one of `OVERWRITTEN_HEADERS`. */
export function asSent(header: string): string {
  return `${INTERNAL_PREFIX}sent-${header}`;
}

/** Routes and guards read these, so they are always set. They are removed last, for backends that do not want them. */
export const ALIASES: readonly string[] = [
  'x-scheme',
  'x-forwarded-scheme',
  'x-original-forwarded-for',
  'x-original-forwarded-host',
];

/** The copy of what a route has set one of `ALIASES` to. */
export function setByRoute(header: string): string {
  return `${INTERNAL_PREFIX}set-${header}`;
}
