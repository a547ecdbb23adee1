// Gateway API's objects, as its v1.7 standard channel spells them, with the API server's defaults applied. A newer or
// an experimental CRD may let other values through, so a field with a fixed set of values is typed as any string.

export const GATEWAY_GROUP = 'gateway.networking.k8s.io';

export interface Specified<S> {
  /** Empty for a GatewayClass. */
  namespace: string;
  name: string;
  /** `creationTimestamp` in RFC 3339; empty in a file that gives none. */
  created: string;
  generation: number;
  spec: S;
}

/** Without a namespace, it names an object in that of the object which holds it. */
export interface Reference {
  group: string;
  kind: string;
  name: string;
  namespace?: string;
}

export interface GatewayClassSpec {
  controllerName: string;
  parametersRef?: Reference;
}

export interface SelectorSpec {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

export interface AllowedNamespaces {
  from: string;
  selector?: SelectorSpec;
}

export interface ListenerSpec {
  name: string;
  port: number;
  protocol: string;
  hostname?: string;
  tls?: { mode: string; certificateRefs?: Reference[]; options?: Record<string, string> };
  allowedRoutes?: { namespaces?: AllowedNamespaces; kinds?: { group: string; kind: string }[] };
  /** Of the experimental channel. They may be guards, so a listener that has any is not served. */
  filters?: unknown;
}

export interface FrontendValidation {
  caCertificateRefs: Reference[];
  mode: string;
}

export interface GatewaySpec {
  gatewayClassName: string;
  listeners: ListenerSpec[];
  addresses?: { type: string; value?: string }[];
  infrastructure?: { labels?: Record<string, string>; annotations?: Record<string, string>; parametersRef?: Reference };
  allowedListeners?: { namespaces?: AllowedNamespaces };
  tls?: {
    backend?: { clientCertificateRef?: Reference };
    frontend?: {
      default: { validation?: FrontendValidation };
      perPort?: { port: number; tls: { validation?: FrontendValidation } }[];
    };
  };
}

export interface ListenerSetSpec {
  parentRef: Reference;
  listeners: ListenerSpec[];
}

export interface ParentRef extends Reference {
  sectionName?: string;
  port?: number;
}

export interface ServiceRef extends Reference {
  port?: number;
}

export interface BackendRef extends ServiceRef {
  weight: number;
  filters?: RouteFilter[];
}

export interface HeaderModifier {
  set?: { name: string; value: string }[];
  add?: { name: string; value: string }[];
  remove?: string[];
}

export interface PathModifier {
  type: string;
  replaceFullPath?: string;
  replacePrefixMatch?: string;
}

export interface RequestRedirect {
  scheme?: string;
  hostname?: string;
  port?: number;
  path?: PathModifier;
  statusCode: number;
}

export interface RequestMirror {
  backendRef: ServiceRef;
  percent?: number;
  fraction?: { numerator: number; denominator: number };
}

export interface CorsFilter {
  allowOrigins?: string[];
  allowMethods?: string[];
  allowHeaders?: string[];
  exposeHeaders?: string[];
  allowCredentials?: boolean;
  maxAge: number;
}

/** It has the one field that its `type` names. */
export interface RouteFilter {
  type: string;
  requestHeaderModifier?: HeaderModifier;
  responseHeaderModifier?: HeaderModifier;
  requestRedirect?: RequestRedirect;
  urlRewrite?: { hostname?: string; path?: PathModifier };
  requestMirror?: RequestMirror;
  cors?: CorsFilter;
  extensionRef?: Reference;
}

/** Of a header or a query parameter. */
export interface ValueMatch {
  type: string;
  name: string;
  value: string;
}

export interface RouteMatchSpec {
  /** Only in an HTTPRoute, as are `queryParams`. */
  path?: { type: string; value: string };
  /** An HTTPRoute's is text, and a GRPCRoute's an object. */
  method?: string | { type: string; service?: string; method?: string };
  headers?: ValueMatch[];
  queryParams?: ValueMatch[];
}

export interface RouteRule {
  name?: string;
  matches?: RouteMatchSpec[];
  filters?: RouteFilter[];
  backendRefs?: BackendRef[];
  /** Durations are written like `1m30s`. */
  timeouts?: { request?: string; backendRequest?: string };
  retry?: { codes?: number[]; attempts?: number; backoff?: string };
}

/** Of all five kinds of route. Those for TLS, TCP and UDP have one rule, with nothing but backends. */
export interface RouteSpec {
  parentRefs?: ParentRef[];
  hostnames?: string[];
  rules?: RouteRule[];
}

export interface ReferenceGrantSpec {
  from: { group: string; kind: string; namespace: string }[];
  to: { group: string; kind: string; name?: string }[];
}

export interface BackendTlsPolicySpec {
  targetRefs: (Reference & { sectionName?: string })[];
  validation: {
    hostname: string;
    caCertificateRefs?: Reference[];
    wellKnownCACertificates?: string;
    subjectAltNames?: { type: string; hostname?: string; uri?: string }[];
  };
  options?: Record<string, string>;
}
