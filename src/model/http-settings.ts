import type { Pattern } from '../regex/pattern.ts';
import type { Cidr } from './access.ts';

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

/** `true` if the client has shown a trusted certificate, and otherwise `false`. */
export const CERTIFICATE_VERDICT = 'x-client-cert-verified';

/** What backends are told about the client. They always get X-Real-IP and X-Forwarded-For, -Proto, -Host and -Port. */
export interface ForwardedHeaders {
  /** Whether the client's own X-Forwarded-For is extended. Behind trusted proxies, their `keepChain` decides. */
  extendsForwardedFor: boolean;
  /** Also send X-Scheme, X-Forwarded-Scheme, and what the client sent as X-Original-Forwarded-For and -Host. */
  sendsAliases: boolean;
  /** Describe the client's certificate in X-Forwarded-Client-Cert and X-Client-Cert-Verified, where one was asked for. */
  sendsClientCertificate?: true;
}

/** What the proxy answers when it gets no response from a backend. */
export interface FailureStatuses {
  timeout: number;
  /** The backend has no ready address. */
  noEndpoint: number;
  /** The route names a backend that the proxy does not have. */
  noBackend: number;
  /** The connection was refused or broken, or the answer was not HTTP. */
  connection: number;
}

/** The body of the proxy's own answers. */
export interface StatusPage {
  /** The status and its title go between each two. */
  htmlParts: string[];
  /** By status. One that is not here gets no page. */
  titles: Record<string, string>;
}

/** How a fleet speaks HTTP with clients, whatever the port and the host. */
export interface HttpSettings {
  /** Whether a host may be named `*.` and a name. Looking for those slows every request whose name no host has. */
  hasOneLabelWildcards: boolean;
  /** Connections begin with a PROXY header. */
  proxyProtocol: boolean;
  /** The peers whose PROXY header names the client, also on a TCP port. Any other peer is itself the client. */
  proxyHeaderSenders: Cidr[];
  trustedProxies?: TrustedProxies;
  forwardedHeaders: ForwardedHeaders;
  /** Clients' headers that a backend could take for the proxy's word. In lower case. */
  droppedHeaders: { prefixes: string[]; names: string[] };
  allowUnderscores: boolean;
  allowDots: boolean;
  generateRequestId: boolean;
  /** TRACE is routed like any other method. Otherwise it gets 405. */
  routesTrace?: true;
  /** Backends get a path with its dot segments resolved. One whose dots are set off by escaped slashes gets 400. */
  resolvesDots?: true;

  maxConcurrentStreams: number;
  maxRequestHeaderKb: number;
  headerTimeoutSeconds: number;
  idleTimeoutSeconds: number;
  maxRequestsPerConnection: number;
  /** For a route without `maxBodyBytes`. 0 is unlimited. */
  defaultMaxBodyBytes: number;
  /** A body without a length is read into memory up to this size, and given one. Absent, it is passed on as it comes. */
  addsLengthUpToBytes?: number;

  /** Of a Location or a Content-Type that a backend seems to have sent twice, the client gets only the first. */
  dropsRepeatedHeaders?: true;
  /** A backend's X-Accel-Redirect is followed, and its other X-Accel headers are kept from the client. */
  obeysAccelHeaders: boolean;
  failureStatuses: FailureStatuses;
  /** The status of a request that is over a rate limit. */
  rateLimitStatus: number;
  /** Without one, the proxy's own answers are a line of plain text. */
  statusPage?: StatusPage;
  /** The value of Strict-Transport-Security on TLS connections. */
  hsts?: string;
  /** Routes with an `hsts` of their own are expected, so even the first of them holds on connections that are open. */
  expectsRouteHsts?: true;
  /** Give a Server header to each response that has none. */
  namesServer: boolean;
  compression: Compression[];
}

/** Whether anyone but the connection's own peer may be taken for the client. */
export function isBehindProxies({ proxyProtocol, trustedProxies }: HttpSettings): boolean {
  return proxyProtocol || trustedProxies !== undefined;
}
