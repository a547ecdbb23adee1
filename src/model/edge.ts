import type { Cidr } from './access.ts';
import type { Backend, TlsParameters } from './backend.ts';
import type { Condition } from './route.ts';
import type { Pattern, Text, Variable } from './text.ts';

/** Proxies in front of this one, whose headers are believed. */
export interface TrustedProxies {
  ranges: Cidr[];
  /** The header that lists the client and the proxies after it. */
  addressHeader: string;
  /** Also believe X-Forwarded-Proto, -Port and -Host. */
  believeOrigin: boolean;
  /** Extend X-Forwarded-For for the backend instead of replacing it. */
  keepChain: boolean;
}

export interface Compression {
  encoding: 'gzip' | 'br';
  level: number;
  minBytes: number;
  /** `*` stands for all. */
  contentTypes: string[];
  /** For the User-Agent of clients that are spared it. */
  unlessAgent?: Pattern;
}

/** The value of the first case whose conditions hold. The last has none. */
export interface Choice {
  cases: { when: readonly Condition[]; value: Text }[];
}

/** With those that they are worked out from. */
export function variablesWithin(format: AccessLog['format']): Variable[] {
  return format.flatMap((part): Variable[] => {
    if (typeof part === 'string') return [];
    if ('of' in part) return [part, ...variablesWithin([part.of])];
    if ('parts' in part) return [part, ...variablesWithin(part.parts)];
    if (!('cases' in part)) return [part];
    const subjects = part.cases.flatMap(({ when }) => when.flatMap((one) => ('subject' in one ? one.subject : [])));
    return variablesWithin([...subjects, ...part.cases.flatMap(({ value }) => value)]);
  });
}

export interface AccessLog {
  format: readonly (Text[number] | Choice)[];
  /** How quotes and backslashes in clients' text are written. */
  escape: 'hex' | 'json' | 'none';
  skipUris: string[];
}

export interface TraceExport {
  collector: Backend;
  serviceName: string;
  /** From 0 to 1. */
  ratio: number;
  /** Follow the sampling decision of the client's span. */
  followParent: boolean;
  /** Continue the client's trace. */
  trustClient: boolean;
}

export interface RequestMetrics {
  perHost: boolean;
  /** Report `2xx` in place of `200`. */
  statusClasses: boolean;
  /** The most series of each kind. */
  maxSeries: number;
  /** Labels that are the same on every series. */
  controllerClass: string;
}

/** A port on which every request is redirected to HTTPS. */
export interface RedirectPort {
  port: number;
  status: 301 | 302 | 307 | 308;
  proxyProtocol: boolean;
}

/** How the proxy meets clients, whatever the host. */
export interface Edge {
  httpPort: number;
  httpsPort: number;
  /** A load balancer ends TLS, so what arrives on `httpPort` was sent as HTTPS. */
  tlsOffloaded?: boolean;
  redirectPorts: RedirectPort[];
  /** Listen on IPv6 too, unless the proxy says that it cannot. */
  ipv6: boolean;
  /** Never listen on IPv6, whatever the proxy says. */
  ipv6Disabled: boolean;
  proxyProtocol: boolean;
  /** The peers whose PROXY header names the client. Any other peer is itself the client. */
  proxyHeaderSenders: Cidr[];
  trustedProxies?: TrustedProxies;
  tls: TlsParameters;
  sessionTickets: boolean;
  /** Sessions are kept, so that a client can resume one by its id. */
  sessionCache: boolean;
  sessionSeconds?: number;
  /** Refuse the handshake of a name that no host has a certificate for. */
  rejectUnknownNames: boolean;
  http2: boolean;
  maxConcurrentStreams: number;
  /** The value of Strict-Transport-Security on TLS connections. */
  hsts?: string;
  allowUnderscores: boolean;
  allowDots: boolean;
  generateRequestId: boolean;
  maxRequestHeaderKb: number;
  headerTimeoutSeconds: number;
  idleTimeoutSeconds: number;
  maxRequestsPerConnection: number;
  /** How long a connection that is passed on unread may be idle. */
  streamTimeoutSeconds: number;
  /** How many pods a TCP service tries for one connection. */
  streamAttempts: number;
  /** Give a Server header to each response that has none. */
  namesServer: boolean;
  /** The status of a request that is over a rate limit. */
  rateLimitStatus: number;
  compression: Compression[];
  accessLog?: AccessLog;
  /** Write a line for each failed attempt and each 5xx of the proxy's own. */
  errorLog: boolean;
  tracing?: TraceExport;
  metrics?: RequestMetrics;
}

/** Whether anyone but the connection's own peer may be taken for the client. */
export function isBehindProxies({ proxyProtocol, trustedProxies }: Edge): boolean {
  return proxyProtocol || trustedProxies !== undefined;
}
