// Kubernetes objects, trimmed to the fields in use. A field that changes without affecting Portico is left out, so
// that its changes stop at the input.

export interface ServiceReference {
  service: string;
  /** A port's number or name. */
  port: number | string;
}

/** `resource` stands for a backend that is not a Service. */
export type IngressBackend = ServiceReference | 'resource';

export type PathType = 'Exact' | 'Prefix' | 'ImplementationSpecific';

export interface IngressPath {
  /** Empty if the manifest gives none. */
  path: string;
  pathType: PathType;
  backend: IngressBackend;
}

export interface IngressRule {
  /** Empty for a rule without a host. */
  host: string;
  paths: IngressPath[];
}

export interface IngressTls {
  hosts: string[];
  secretName?: string;
}

export interface Ingress {
  namespace: string;
  name: string;
  /** `creationTimestamp` in RFC 3339; empty in a file that gives none. */
  created: string;
  annotations: Record<string, string>;
  className?: string;
  defaultBackend?: IngressBackend;
  tls: IngressTls[];
  rules: IngressRule[];
}

export interface IngressClass {
  name: string;
  controller: string;
  isDefault: boolean;
  /** `namespace/name` of the ConfigMap that `spec.parameters` names, if it names one. */
  parametersConfigMap?: string;
}

export interface ServicePort {
  /** Empty for an unnamed port. */
  name: string;
  port: number;
  /** Equal to `port` if the manifest gives none. */
  targetPort: number | string;
  protocol: string;
  appProtocol?: string;
}

export interface Service {
  type: string;
  ports: ServicePort[];
  /** Absent for a headless Service. */
  clusterIP?: string;
  externalName?: string;
  externalIPs?: string[];
  /** Its `trafficDistribution` asks for pods near the client. */
  prefersClose?: true;
  /** The IPs and names in `status.loadBalancer.ingress`. */
  loadBalancerAddresses?: string[];
}

export interface SliceEndpoint {
  /** An IP address. From files it may also be a DNS name. */
  address: string;
  /** Only `services.json` gives weights. At least 1. */
  weight?: number;
  /** It is shutting down, but still serves. */
  terminating?: true;
  zone?: string;
  /** The zones that should send to it. */
  forZones?: string[];
}

export interface EndpointSlice {
  /** `namespace/name` of the Service. */
  service: string;
  ports: { name: string; port: number; protocol: string }[];
  /** Only the endpoints that are ready, or `terminating`. */
  endpoints: SliceEndpoint[];
}

export interface Secret {
  /** Absent in files. */
  uid?: string;
  /** Decoded from base64, as UTF-8. */
  data: Record<string, string>;
}

export interface ConfigMap {
  data: Record<string, string>;
}

export interface Namespace {
  labels: Record<string, string>;
}

export interface LoadBalancerStatus {
  /** Null stands for none, which is also how a patch removes them. */
  loadBalancer: { ingress: { ip?: string; hostname?: string }[] | null };
}

/** Why a kind's objects cannot be listed. Where it is `not installed` there are none; where `forbidden`, nobody knows. */
export type Unlisted = 'forbidden' | 'not installed';

/** What writing to an object needs. It is kept apart from the spec, so that a status write recomputes no route. */
export interface HeldStatus<S> {
  uid: string;
  resourceVersion: string;
  /** The field managers that own part of the status. */
  managers: string[];
  /** Set where an older CRD serves the object, at another version than its kind's. */
  apiVersion?: string;
  status: S;
}
