import type { Collection } from '../incremental/collection.ts';
import { encode } from '../protobuf/encode.ts';
import { shortHash } from '../support/hash.ts';

/** The protobuf message of each kind of resource. */
export const MESSAGE_TYPES = {
  clusters: 'envoy.config.cluster.v3.Cluster',
  endpoints: 'envoy.config.endpoint.v3.ClusterLoadAssignment',
  secrets: 'envoy.extensions.transport_sockets.tls.v3.Secret',
  extensions: 'envoy.config.core.v3.TypedExtensionConfig',
  listeners: 'envoy.config.listener.v3.Listener',
  scopes: 'envoy.config.route.v3.ScopedRouteConfiguration',
} as const;

export type ResourceKind = keyof typeof MESSAGE_TYPES;

export const RESOURCE_KINDS = Object.keys(MESSAGE_TYPES) as ResourceKind[];

/** A resource in protobuf's JSON form. */
export interface Draft {
  message: object;
  /** The clusters that must be in place before it, and that must stay until it has gone. */
  clusters?: readonly string[];
  /** A cluster that serves only once Envoy has asked DNS. */
  resolves?: true;
  /** Stands in for the hash, where replicas differ in their bytes and any of them will do. */
  version?: string;
}

/** A resource, encoded once for all proxies. */
export interface Resource extends Omit<Draft, 'message'> {
  /** A hash of the bytes, so that all replicas agree on it. */
  version: string;
  /** One character for each byte: far lighter than a Buffer, and compared by value. */
  bytes: string;
}

/** Every resource, by kind and name. A cluster's endpoints have the cluster's name. */
export type Resources<T = Resource> = Record<ResourceKind, Collection<T>>;

export function encodeResource(kind: ResourceKind, { message, clusters, resolves, version }: Draft): Resource {
  const encoded = encode(MESSAGE_TYPES[kind], message);
  const bytes = Buffer.from(encoded.buffer, encoded.byteOffset, encoded.byteLength).toString('latin1');
  return { version: version ?? shortHash(encoded), bytes, clusters, resolves };
}
