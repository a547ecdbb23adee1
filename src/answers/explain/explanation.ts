// What `explain --output json` prints and the web page shows. It holds no key, hash or header value.
import type { Severity } from '../../model/problem.ts';

export interface RuleSummary {
  /** `namespace/name`. Only for an Ingress. */
  ingress?: string;
  /** Such as `HTTPRoute retail/shop`. */
  object: string;
  /** As written. */
  path: string;
  match: 'exact' | 'prefix' | 'regex';
  /** `name:port`. Absent where no rule has the path, and the Ingress only lends its annotations. */
  service?: string;
}

/** The paths that a route takes. */
export interface MatchSummary {
  /** A `prefix` matches whole segments, and `starts-with` any text. */
  kind: 'exact' | 'prefix' | 'starts-with' | 'regex';
  path: string;
  ignoreCase?: boolean;
}

export interface CertificateSummary {
  /** The Secret that the host names, if it names one. */
  secret?: string;
  /** Why that Secret is not served. It completes "the Secret ...". */
  fault?: string;
  /** `generated` is the self-signed certificate that the controller makes when it has no other. */
  source: 'secret' | 'default' | 'generated';
  names: string[];
  /** RFC 3339. */
  expires?: string;
}

export type TlsSummary =
  | { mode: 'passthrough' | 'refused'; serverName: string }
  | {
      mode: 'terminate';
      serverName: string;
      certificate: CertificateSummary;
      coversName: boolean;
      expired: boolean;
      notYetValid: boolean;
      asksForClientCertificate: boolean;
    };

export interface BackendSummary {
  /** `namespace/service:port`, or `host:port` for what is not a Service. */
  name: string;
  percent: number;
  canary: boolean;
  /** The addresses in use, with their ports. Absent where the files list no pods. */
  pods?: string[];
  /** How requests are spread over them, where that is not as usual. */
  notes?: string[];
}

export interface Check {
  kind:
    | 'condition'
    | 'body-size'
    | 'rate-limit'
    | 'blocked-addresses'
    | 'addresses'
    | 'oidc'
    | 'jwt'
    | 'firewall'
    | 'basic-auth'
    | 'external-auth';
  /** `assumed` is what only a real request can settle; the explanation goes on as if it had passed. */
  result: 'passed' | 'failed' | 'assumed';
  detail: string;
  /** The RoutePolicies that ask for it or, if it has failed, that refuse the request. */
  policies?: string[];
}

export interface PolicySummary {
  /** `namespace/name`. */
  name: string;
  /** Those of its fields that hold for the route. */
  fields: string[];
}

export interface ReplyOutcome {
  kind: 'reply';
  status: number;
  cause: string;
  location?: string;
  /** The backend whose answer replaces this one. */
  errorPage?: string;
}

export interface ForwardOutcome {
  kind: 'forward';
  /** With the query, as the backend receives it. */
  path: string;
  host: string;
  backends: BackendSummary[];
  cause?: string;
  mirror?: string;
  /** An answer of the backend with one of these statuses is replaced by an error page. */
  intercepted?: number[];
  /** Where the request would have gone with other headers or cookies. */
  otherwise: { when: string; backends: string[] }[];
}

export type RequestOutcome =
  | ReplyOutcome
  | ForwardOutcome
  /** `object` is a TLSRoute, with its kind. */
  | { kind: 'passthrough'; backends: BackendSummary[]; isDecrypted?: true; object?: string }
  | { kind: 'no-connection'; cause: string };

/** An answer of the proxy's own that a snippet's `error_page` replaces by the outcome. */
export interface Replaced {
  status: number;
  cause: string;
  /** The path, or `@` and a name, at which the request starts again. Absent where the client is redirected. */
  restartsAt?: string;
  /** What the client is told in place of a 2xx. */
  statusIfSuccessful?: number;
}

/** A canary that is paired with a route and gets none of its requests. */
export interface IdleCanary {
  /** `namespace/name`. */
  ingress: string;
  cause: string;
}

/** A rule that came near to taking the request. */
export interface Loser {
  host: string;
  ingress?: string;
  /** In place of `ingress`, such as `HTTPRoute retail/shop`. */
  object?: string;
  path?: string;
  reason: string;
}

export interface ProblemSummary {
  /** Such as `Ingress retail/shop`. */
  object: string;
  severity: Severity;
  reason: string;
  field: string;
  message: string;
  fix: string;
}

export interface Explanation {
  request: { method: string; url: string; clientAddress: string; normalisedPath?: string };
  /** `namespace/name`. Absent where the Ingresses take the request. */
  gateway?: string;
  tls?: TlsSummary;
  host?: { name: string; match: 'exact' | 'wildcard' | 'catch-all' };
  rule?: RuleSummary;
  matched?: MatchSummary;
  /** The route's RoutePolicies, from the widest to the nearest. */
  policies?: PolicySummary[];
  /** In the order in which the proxy makes them. */
  checks: Check[];
  replaced?: Replaced;
  outcome: RequestOutcome;
  idleCanary?: IdleCanary;
  losers: Loser[];
  problems: ProblemSummary[];
}
