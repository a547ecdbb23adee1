import type { Collection } from '../incremental/collection.ts';
import type { Graph } from '../incremental/graph.ts';
import type { Input } from '../incremental/input.ts';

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

/** What writing back to an Ingress needs. It is kept apart so that a status write recomputes no route. */
export interface IngressStatus {
  uid: string;
  resourceVersion: string;
  /** The IPs and names in `status.loadBalancer.ingress`. */
  addresses: string[];
  /** The field managers that own part of the status. */
  managers: string[];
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
}

export interface Service {
  type: string;
  ports: ServicePort[];
  /** Absent for a headless Service. */
  clusterIP?: string;
  externalName?: string;
  externalIPs?: string[];
  /** The IPs and names in `status.loadBalancer.ingress`. */
  loadBalancerAddresses?: string[];
}

export interface SliceEndpoint {
  /** An IP address. From files it may also be a DNS name. */
  address: string;
  /** Only `services.json` gives weights. At least 1. */
  weight?: number;
}

export interface EndpointSlice {
  /** `namespace/name` of the Service. */
  service: string;
  ports: { name: string; port: number; protocol: string }[];
  /** Only the endpoints that are ready. */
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

/** All that a source supplies. Keys are `namespace/name`, or the bare name of a cluster-wide object. */
export interface Objects {
  ingresses: Input<Ingress>;
  ingressStatuses: Input<IngressStatus>;
  ingressClasses: Input<IngressClass>;
  services: Input<Service>;
  endpointSlices: Input<EndpointSlice>;
  secrets: Input<Secret>;
  configMaps: Input<ConfigMap>;
  namespaces: Input<Namespace>;
  /** Holds `true` under the name of each collection above that the source is not permitted to list. */
  forbidden: Input<true>;
  /** By `unreadableKey`: the objects that are wanted but cannot be read. They are absent from their collections. */
  unreadable: Input<{ kind: LoadedKind; key: string }>;
}

/** For code that only reads them. */
export type ReadonlyObjects = { [Name in keyof Objects]: Objects[Name] extends Input<infer T> ? Collection<T> : never };

/** The kinds whose objects are loaded only when something refers to them. */
export type LoadedKind = 'Secret' | 'ConfigMap';

export function unreadableKey(kind: LoadedKind, key: string): string {
  return `${kind} ${key}`;
}

export function createObjects(graph: Graph): Objects {
  return {
    ingresses: graph.input('ingresses'),
    ingressStatuses: graph.input('ingressStatuses'),
    ingressClasses: graph.input('ingressClasses'),
    services: graph.input('services'),
    endpointSlices: graph.input('endpointSlices'),
    secrets: graph.input('secrets'),
    configMaps: graph.input('configMaps'),
    namespaces: graph.input('namespaces'),
    forbidden: graph.input('forbidden'),
    unreadable: graph.input('unreadable'),
  };
}

export function objectKey(namespace: string, name: string): string {
  return `${namespace}/${name}`;
}

export function splitKey(key: string): [namespace: string, name: string] {
  const slash = key.indexOf('/');
  return [key.slice(0, slash), key.slice(slash + 1)];
}
