import { type CircuitLimits, type Ejection, type HealthCheck, USUAL_EJECTION } from './pod-health.ts';

/** For logs and metrics. Their producer chooses the names. */
export type Labels = Readonly<Record<string, string>>;

export interface Endpoint {
  /** An IP address, or among `servers` also a DNS name. */
  address: string;
  port: number;
  weight?: number;
  /** Those that it belongs to, where the backend has a `groupSize`. */
  groups?: number[];
  /** It is shutting down, and is used because no pod is ready. */
  terminating?: true;
  /** Where the target `prefersZone`: the zones whose proxies prefer it. Without any, all do. */
  zones?: string[];
}

/** Addresses that change apart from the backend: `Model.endpoints` has them under the backend's id. */
export interface PodsTarget {
  kind: 'pods';
  key: string;
  /** A proxy prefers the pods that are hinted for its zone. With `own`, a pod without a hint is for the zone it is in. */
  prefersZone?: 'hinted' | 'own';
}

export type Target =
  | PodsTarget
  /** With `absolute`, a name is looked up as it stands, and not under the domains of the machine's search list. */
  | { kind: 'servers'; servers: Endpoint[]; absolute?: true }
  /** Whichever public name the caller gives as its Host, looked up as it stands. */
  | { kind: 'anyHost' };

export type TlsVersion = '1.0' | '1.1' | '1.2' | '1.3';

export interface TlsParameters {
  minVersion: TlsVersion;
  maxVersion: TlsVersion;
  /** OpenSSL's names, for TLS 1.2 and below. */
  ciphers?: string[];
  /** For key exchange, by Envoy's names. */
  curves?: string[];
}

export interface KeyPair {
  /** PEM, leaf first. */
  chain: string;
  key: string;
}

export interface BackendTls {
  serverName?: string;
  /** Without it, any certificate is accepted. */
  verify?: {
    ca: string;
    name: string;
    /** If there are any, the certificate must have one of these in place of `name`. */
    otherNames?: { kind: 'dns' | 'uri'; value: string }[];
  };
  identity?: KeyPair;
  parameters?: TlsParameters;
}

export interface BackendSettings {
  protocol: 'http1' | 'http2' | 'stream';
  tls?: BackendTls;
  balancing: 'round-robin' | 'least-request' | 'hash';
  /** A request's hash picks a group of so many pods, and `balancing` picks among those. */
  groupSize?: number;
  connectTimeoutSeconds: number;
  idleTimeoutSeconds: number;
  /** 0 is unlimited. */
  maxRequestsPerConnection: number;
  /** An older connection takes no new request. */
  maxConnectionSeconds?: number;
  maxResponseHeaderKb?: number;
  /** Begin each connection with a PROXY header. */
  proxyProtocol?: true;
  /** Without it, `USUAL_EJECTION` holds. */
  ejection?: Ejection | 'off';
  healthCheck?: HealthCheck;
  circuitLimits?: CircuitLimits;
  /** For a backend that gets requests which the proxy makes itself. */
  role?: 'mirror' | 'auth' | 'issuer';
}

/** Somewhere that requests go, and how it is spoken to. Routes that agree on both share one. */
export interface Backend {
  id: string;
  /** What logs call it. */
  label: string;
  labels?: Labels;
  target: Target;
  settings: BackendSettings;
}

/** Whether there could be another pod to turn to from a sick one. One name counts as one, whatever DNS says of it. */
export function mayHaveSeveralPods(target: Target): boolean {
  return target.kind === 'pods' || (target.kind === 'servers' && target.servers.length > 1);
}

export function ejectionOf({ target, settings }: Pick<Backend, 'target' | 'settings'>): Ejection | undefined {
  const { ejection = USUAL_EJECTION } = settings;
  return mayHaveSeveralPods(target) && ejection !== 'off' ? ejection : undefined;
}
