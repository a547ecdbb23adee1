import type {
  CoreV1Event,
  V1ConfigMap,
  V1EndpointSlice,
  V1Ingress,
  V1IngressClass,
  V1Lease,
  V1Namespace,
  V1ObjectMeta,
  V1Secret,
  V1Service,
} from '@kubernetes/client-node';
import { objectKey } from './types.ts';

export interface ApiObject {
  metadata?: V1ObjectMeta;
}

/** A kind of object that the API serves. Times, which client-node's types give as `Date`, arrive as text. */
export interface Resource<T extends ApiObject> {
  apiVersion: string;
  kind: string;
  plural: string;
  /** Never set: it carries the objects' type. */
  type?: T;
}

export function resource<T extends ApiObject>(apiVersion: string, kind: string, plural: string): Resource<T> {
  return { apiVersion, kind, plural };
}

export const CONFIG_MAPS = resource<V1ConfigMap>('v1', 'ConfigMap', 'configmaps');
export const ENDPOINT_SLICES = resource<V1EndpointSlice>('discovery.k8s.io/v1', 'EndpointSlice', 'endpointslices');
export const EVENTS = resource<CoreV1Event>('v1', 'Event', 'events');
export const INGRESS_CLASSES = resource<V1IngressClass>('networking.k8s.io/v1', 'IngressClass', 'ingressclasses');
export const INGRESSES = resource<V1Ingress>('networking.k8s.io/v1', 'Ingress', 'ingresses');
export const LEASES = resource<V1Lease>('coordination.k8s.io/v1', 'Lease', 'leases');
export const NAMESPACES = resource<V1Namespace>('v1', 'Namespace', 'namespaces');
export const SECRETS = resource<V1Secret>('v1', 'Secret', 'secrets');
export const SERVICES = resource<V1Service>('v1', 'Service', 'services');

export function keyOf({ metadata }: ApiObject): string {
  const name = metadata?.name ?? '';
  return metadata?.namespace ? objectKey(metadata.namespace, name) : name;
}

export function versionOf({ metadata }: ApiObject): string {
  return metadata?.resourceVersion ?? '';
}

const NAMESPACED_KEY = /^[a-z0-9][-a-z0-9]{0,62}\/[a-z0-9][-a-z0-9.]{0,252}$/;

/** Whether a Secret, ConfigMap or Service could have this key. Keys come from annotations, so they may be anything. */
export function isNamespacedKey(key: string): boolean {
  return NAMESPACED_KEY.test(key);
}
