import type { CoreV1Event, V1Lease, V1ObjectMeta } from '@kubernetes/client-node';
import { objectKey } from './keys.ts';

export interface ApiObject {
  apiVersion?: string;
  metadata?: V1ObjectMeta;
}

/** A kind of object that the API serves. Times, which client-node's types give as `Date`, arrive as text. */
export interface ApiResource<T extends ApiObject> {
  apiVersion: string;
  kind: string;
  plural: string;
  /** Only for a kind that comes with a CRD: the `apiVersion`s at which older CRDs serve it, newest first. */
  olderVersions?: readonly string[];
  /** Never set: it carries the objects' type. */
  type?: T;
}

export function resource<T extends ApiObject>(apiVersion: string, kind: string, plural: string): ApiResource<T> {
  return { apiVersion, kind, plural };
}

// Portico writes these two kinds, and routes by neither. kinds.ts has the kinds that it routes by.
export const EVENTS = resource<CoreV1Event>('v1', 'Event', 'events');
export const LEASES = resource<V1Lease>('coordination.k8s.io/v1', 'Lease', 'leases');

/** Only their labels are read, and only for the zone that an Envoy is in. */
export const NODES = resource<ApiObject>('v1', 'Node', 'nodes');

export function keyOf({ metadata }: ApiObject): string {
  const name = metadata?.name ?? '';
  return metadata?.namespace ? objectKey(metadata.namespace, name) : name;
}

export function versionOf({ metadata }: ApiObject): string {
  return metadata?.resourceVersion ?? '';
}
