import type { Pattern } from '../regex/pattern.ts';
import { quote } from '../regex/tokens.ts';
import { oncePerObject } from '../support/once-per-object.ts';
import { type Access, type Cidr, loginsOf, type RateLimit } from './access.ts';
import type { Backend, Labels } from './backend.ts';
import { type Firewall, joinFirewalls } from './firewall.ts';
import type { HeaderEdit } from './headers.ts';
import type { Compression } from './http-settings.ts';
import { backendsOfIdentity } from './identity.ts';
import type { ObjectRef, Origin } from './owner.ts';
import type { ResponseChanges } from './response-changes.ts';
import type { Text, Variable } from './text.ts';

/** Matched against the normalised path. */
export type PathMatch =
  | { kind: 'exact'; path: string }
  /** The path itself and everything below it. It does not end in a slash. */
  | { kind: 'segments'; path: string }
  | { kind: 'startsWith'; path: string }
  /** `written` is the regex as its author spelt it, for people. */
  | { kind: 'pattern'; pattern: Pattern; written?: string };

export const EVERY_PATH: PathMatch = { kind: 'startsWith', path: '/' };

export type Test = { equals: string } | { matches: Pattern } | { present: true };

/**
 * An absent header counts as empty; an absent cookie or query parameter fails every test.
 * Conditions on those two cannot be negated.
 */
export type Condition =
  | { subject: Variable; test: Test; negate?: true }
  /** Of the connection itself, whatever a proxy says: no TLS, any client certificate, or a trusted one. */
  | { connection: 'plain' | 'certified' | 'verified' }
  /** In TLS the client asked for another name than its Host, and got a handshake with another `id` than this. */
  | { madeForOtherThan: string }
  /** It holds for this fraction of the requests. Each draws once, so a request that meets one meets every greater one. */
  | { chance: number };

/** For a host whose wildcard spans any number of labels: the request's Host has just one in its place. */
export function oneLabelUnder(suffix: string): Condition {
  const source = `^[\\w-]+${quote(suffix)}\\.?(?::\\d*)?$`;
  return { subject: { fact: 'authority' }, test: { matches: { source, ignoreCase: true } } };
}

export interface Share {
  backend: Backend;
  weight: number;
  /** Names this side in the affinity cookie. A side without one is not sticky. */
  affinityTag?: string;
}

export interface Affinity {
  /** `hash` spreads a random key over the pods; `pod` names the pod itself. */
  mode: 'hash' | 'pod';
  cookie: string;
  /** Such as `Path=/; HttpOnly`. `Secure` is added on TLS connections. */
  attributes: string;
  secure: boolean;
  expiresSeconds?: number;
  /** Leave out `SameSite=None` for the browsers that mishandle it. */
  spareOldBrowsers: boolean;
  /** Issue the cookie again when another side than its own answers. */
  tracksSide: boolean;
}

export interface Retries {
  /** After the first attempt. */
  count: number;
  /** Retry a request that no pod has received, even if neither of the next two is set. */
  onUnsent?: true;
  onError: boolean;
  onTimeout: boolean;
  onStatuses: number[];
  /** Repeat POST, PATCH and LOCK even when they have been sent. */
  nonIdempotent: boolean;
  /** The first wait before a retry, which grows with each. Without it there is none. */
  backoffSeconds?: number;
}

export interface Rewrite {
  path: Text;
  /** The request's query is not appended: `path` holds all that is wanted. */
  dropQuery?: true;
}

export interface Mirror {
  backend: Backend;
  /** Without these two, the copy has the request's own. */
  authority?: string;
  uri?: Text;
  withBody: boolean;
  /** Of the requests. Without it, all are copied. */
  fraction?: number;
}

export interface Replacement {
  from: string;
  to: string;
}

/** Changes to what the backend's response refers to. */
export interface ResponseRewrites {
  /** A prefix of Location and Refresh. */
  location?: { from: string; to: Text };
  cookieDomain?: Replacement;
  /** A prefix of a cookie's Path. */
  cookiePath?: Replacement;
}

export interface Forward {
  kind: 'forward';
  shares: Share[];
  /** Why these shares apply, where a condition chose them. */
  cause?: string;
  requestHeaders: readonly HeaderEdit[];
  readTimeoutSeconds: number;
  sendTimeoutSeconds: number;
  /** For the whole response, and for the headers of each attempt's. 0 is unlimited. */
  deadlines?: { requestSeconds: number; attemptSeconds: number };
  retries: Retries;
  /** Without it, the backend gets the path as it was sent. */
  rewrite?: Rewrite;
  authority?: Text;
  /** `spread` sends one key to that many pods. */
  hash?: { key: Text; spread?: number };
  affinity?: Affinity;
  mirrors?: readonly Mirror[];
  responseRewrites?: ResponseRewrites;
  responseKibPerSecond?: number;
  /** A streamed body without a length is kept on disk until it has ended, and given one. Only for plain HTTP/1. */
  spoolsBody?: true;
}

/** An answer by the proxy itself. */
export interface Reply {
  kind: 'reply';
  status: number;
  /** Why, for people: "the Service shop/web has no ready pod". */
  cause: string;
  location?: Text;
  body?: Text;
}

/** Responses that are replaced by the answer of another backend, asked at `/`. */
export interface ErrorPages {
  statuses: number[];
  /** Leave the backend's own errors alone. */
  onlyOwnErrors: boolean;
  /** Without one, the page is the plain 404. */
  backend?: Backend;
  headers: HeaderEdit[];
}

/** What the client gets in place of a response with this status. It comes before `ErrorPages`. */
export interface Fallback {
  on: number;
  /** Leave the backend's own errors alone. */
  onlyOwnErrors: boolean;
  to: /** The request is started again for this path, or `@` and a name, which its `restart` then holds. */
  { kind: 'restart'; target: Text; statusIfSuccessful?: number } | { kind: 'redirect'; location: Text; status: number };
}

/** The client is whoever these proxies name in a header, whatever the fleet's settings have found. */
export interface ClientSource {
  proxies: Cidr[];
  header: string;
  /** Follow the list past further proxies. */
  recursive: boolean;
}

/** Request headers that the route accepts though its fleet does not. */
export interface HeaderTolerance {
  /** `any` also has dots. */
  names?: 'underscores' | 'any';
  maxKb?: number;
}

export interface Tracing {
  enabled: boolean;
  operation?: string;
}

/** The rule that a route comes from, in its author's words. Only people are told of it. */
export interface WrittenRule {
  path: string;
  /** `name:port`. Absent if the rule names no backend. */
  service?: string;
}

/** A share that some object asks for, and that gets none of the route's requests. Only people are told of it. */
export interface IdleShare {
  object: ObjectRef;
  /** Such as "the Service shop/next:80 has no ready pod". */
  cause: string;
}

/** A RoutePolicy, and those of its fields that hold for a route. Only people are told of it. */
export interface AppliedPolicy {
  key: string;
  fields: string[];
}

/** The first route whose path and conditions hold takes the request. Its parts apply in the order listed. */
export interface Route {
  /** Absent for what no one object asks for. */
  origin?: Origin;
  /** Absent for what the controller adds itself. */
  written?: WrittenRule;
  /** What the access log calls it. Never empty. */
  logName: string;
  labels: Labels;
  path: PathMatch;
  when: readonly Condition[];
  tolerates?: HeaderTolerance;
  clientSource?: ClientSource;
  /** 0 is unlimited; absent means the fleet's `defaultMaxBodyBytes`. */
  maxBodyBytes?: number;
  /** Read the whole body into memory before contacting the backend. */
  bufferBody?: true;
  /** A body without a length is passed on as it comes, whatever the fleet's `addsLengthUpToBytes`. */
  streamsBody?: true;
  rateLimit?: RateLimit;
  /** The client's headers whose names begin with one of these are dropped. */
  clearedPrefixes?: string[];
  /** It comes between the address lists of `access` and its logins. */
  firewall?: Firewall;
  access?: Access;
  action: Forward | Reply;
  fallbacks?: Fallback[];
  errorPages?: ErrorPages;
  responseHeaders: readonly HeaderEdit[];
  responseChanges?: ResponseChanges;
  /** Strict-Transport-Security on TLS connections, in place of the fleet's. Empty leaves the backend's own alone. */
  hsts?: string;
  /** Besides the fleet's. */
  compression?: Compression;
  unlogged?: true;
  tracing?: Tracing;
  idleShare?: IdleShare;
  /** From the widest to the nearest. */
  policies?: readonly AppliedPolicy[];
}

export const backendsOf = oncePerObject(({ action, access, errorPages }: Route): readonly Backend[] => {
  const forward = action.kind === 'forward' ? action : undefined;
  const shares = forward?.shares.map((share) => share.backend) ?? [];
  const mirrors = forward?.mirrors?.map((mirror) => mirror.backend) ?? [];
  const others = [...mirrors, ...loginsOf(access).map(({ external }) => external?.backend), errorPages?.backend];
  return [...shares, ...others.filter((backend) => backend !== undefined), ...backendsOfIdentity(access)];
});

export function behindFirewalls(firewalls: readonly Firewall[], route: Route): Route {
  if (firewalls.length === 0) return route;
  return { ...route, firewall: firewalls.reduce(joinFirewalls, route.firewall) };
}
