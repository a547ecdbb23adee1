import type { Collection } from '../incremental/collection.ts';
import { encode } from '../protobuf/encode.ts';
import { shortHash } from '../support/hash.ts';

/** The protobuf message of each kind of resource. */
export const MESSAGE_TYPES = {
  clusters: 'envoy.config.cluster.v3.Cluster',
  endpoints: 'envoy.config.endpoint.v3.ClusterLoadAssignment',
  secrets: 'envoy.extensions.transport_sockets.tls.v3.Secret',
  extensions: 'envoy.config.core.v3.TypedExtensionConfig',
  chains: 'envoy.config.listener.v3.FilterChain',
  tokenBuckets: 'envoy.type.v3.TokenBucket',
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
  /** For the index of a host with many paths: the scopes that it leads to. See shards.ts. */
  shards?: readonly string[];
  /** For an extension: the token buckets that must be in place before it. */
  tokenBuckets?: readonly string[];
  /** For a scope: how long a request may wait, as for its body, before it goes to one of those clusters. */
  holdsSeconds?: number;
  /** A cluster that serves only once Envoy has asked DNS, or for its secret, or has checked its pods. */
  resolves?: true;
  /** How long that first check of its pods may take. */
  checkSeconds?: number;
  /** The ports of a cluster whose addresses a tenant may have chosen. */
  ports?: readonly number[];
  /** For a cluster that asks DNS: the part that differs in a pod without IPv4. */
  forIpv6Only?: object;
  /** For a cluster with a health check: its message again, since each pod names a file of its own in it. */
  checked?: object;
  /** For endpoints: what the proxies in these zones get instead. */
  byZone?: readonly { zone: string; message: object }[];
  /** A listener that stays on IPv4 even where the pod has IPv6. */
  refusesIpv6?: true;
  /** The filter chain that a scope's host gets, by its name before `CONTENT_MARK`. */
  chain?: string;
  /** The secrets of a filter chain. */
  secrets?: readonly string[];
  /** For a secret: the part of a listener that makes Envoy ask for it. See chains.ts. */
  holder?: object;
  /** A listener or a chain with a connection manager. An Envoy that has none never asks for scopes. */
  asksForScopes?: true;
  /** A listener that chooses a filter chain by the name that a TLS client asks for. */
  hasServerNames?: true;
  /** Such a listener, if its filter chains come by FCDS. */
  discoversChains?: true;
  /** Stands in for the hash, where replicas differ in their bytes and any of them will do. */
  version?: string;
}

/** A resource, encoded once for all proxies. */
export interface Resource extends Omit<Draft, 'message' | 'holder' | 'forIpv6Only' | 'byZone'> {
  /** A hash of the bytes, so that all replicas agree on it. */
  version: string;
  /** One character for each byte: far lighter than a Buffer, and compared by value. */
  bytes: string;
  /** These two are encoded like `bytes`. */
  holder?: string;
  forIpv6Only?: string;
  byZone?: readonly { zone: string; resource: Resource }[];
}

export interface ResourceChange {
  kind: ResourceKind;
  name: string;
  current: Resource | undefined;
  previous: Resource | undefined;
  /** When it reached the controller, on the clock of `performance.now()`. */
  at: number;
}

/** A resource, and the fleets that get it. A cluster's endpoints have the cluster's name. */
export interface Placed<T = Resource> {
  fleets: readonly string[];
  kind: ResourceKind;
  name: string;
  resource: T;
}

/** Every resource of every fleet. The keys mean nothing here, but no two may give one fleet the same kind and name. */
export type Resources<T = Resource> = readonly Collection<readonly Placed<T>[]>[];

export function* placedIn<T>(resources: Resources<T>): Generator<Placed<T>> {
  for (const collection of resources) {
    for (const list of collection.values()) yield* list;
  }
}

/** Tells from the version that a proxy reports whether its listener uses FCDS. */
export const FCDS_VERSION_PREFIX = 'fcds-';

/** A proxy that reconnects tells only its versions, so they carry what a new controller must know of its resources. */
function versionOf(encoded: Uint8Array, { discoversChains, chain }: Pick<Draft, 'discoversChains' | 'chain'>): string {
  return (discoversChains ? FCDS_VERSION_PREFIX : '') + shortHash(encoded) + (chain ? ` ${chain}` : '');
}

/** The `chain` of the scope that has this version. */
export function chainIn(version: string): string | undefined {
  return /^\S+ (.+)$/.exec(version)?.[1];
}

function asText(encoded: Uint8Array): string {
  return Buffer.from(encoded.buffer, encoded.byteOffset, encoded.byteLength).toString('latin1');
}

/**
 * Some fields of a resource, to append to its bytes. Protobuf merges them in: a list grows, and any other field takes
 * its last value. So one proxy's copy of a resource can differ without being encoded again.
 */
export function encodePart(kind: ResourceKind, part: object): string {
  return asText(encode(MESSAGE_TYPES[kind], part));
}

export function encodeResource(
  kind: ResourceKind,
  { message, version, holder, forIpv6Only, byZone, ...facts }: Draft,
): Resource {
  const encoded = encode(MESSAGE_TYPES[kind], message);
  const resource: Resource = { version: version ?? versionOf(encoded, facts), bytes: asText(encoded), ...facts };
  if (holder) resource.holder = encodePart('listeners', holder);
  if (forIpv6Only) resource.forIpv6Only = encodePart('clusters', forIpv6Only);
  if (byZone) resource.byZone = byZone.map(({ zone, ...own }) => ({ zone, resource: encodeResource(kind, own) }));
  return resource;
}
