import type { ConfigSource } from './api/generated.ts';

// The names by which the parts of the configuration find each other. The Lua in envoy/ spells some of them too.

/** Request headers for the proxy's own use. Clients' copies are dropped, and backends get none. */
export const INTERNAL = {
  /** The key of the host's scope. */
  scope: 'x-portico-scope',
  /** Path and query as sent. */
  uri: 'x-portico-uri',
  /** These two are there only once the first scope step has run. */
  host: 'x-portico-host',
  query: 'x-portico-query',
  /** X-Forwarded-Proto as sent. */
  sentProto: 'x-portico-sent-proto',
  /** On TLS connections alone. It names the filter chain if that asks for a client certificate. */
  chain: 'x-portico-chain',
  clientSubject: 'x-portico-subject',
  /** These two are there only behind trusted proxies. */
  peer: 'x-portico-peer',
  seen: 'x-portico-seen',
  /** On a request that was started again: the path or the name that it was sent to. */
  restart: 'x-portico-restart',
} as const;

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

/** The namespace of Portico's metadata, on streams, routes and clusters. */
export const METADATA = 'portico';

/** On clusters: what the logs need to know of a backend. */
export const BACKEND_METADATA = 'backend';

/** On routes and streams: why the proxy answers with an error. */
export const FAILURE_METADATA = 'failure';

/** On routes: that the answer has a body of its own, which no page must replace. */
export const REPLY_METADATA = 'reply';

/** Routes are named after their backend, or thus if they stay out of the access log. No name is empty. */
export const UNLOGGED_ROUTE = 'unlogged';

/** A space keeps it apart from every backend's id. */
export const SIDECAR_CLUSTER = 'portico sidecar';

export const ADS: ConfigSource = { ads: {}, resource_api_version: 'V3', initial_fetch_timeout: '0s' };

export function certificateSecret(id: string): string {
  return `certificate ${id}`;
}

/** Of a password file's secret, and of its cluster. */
export function passwordsName(id: string): string {
  return `passwords ${id}`;
}

export function caSecret(id: string): string {
  return `ca ${id}`;
}

/** What the name of each filter chain that asks for this CA's certificates begins with. */
export function caChainPrefix(id: string): string {
  return `${caSecret(id)} `;
}
