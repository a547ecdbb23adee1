import type { Collection } from '../incremental/collection.ts';
import type { Graph } from '../incremental/graph.ts';
import type { Input } from '../incremental/input.ts';
import type { ApiObject } from './api-resource.ts';
import type { CollectionName, Kind, ListedKind } from './kinds.ts';
import { ALL_KINDS, type KINDS } from './kinds.ts';
import type { Discovery } from './route-policy/discovery.ts';
import { addressesIn, heldStatusOf } from './trim.ts';
import type { HeldStatus, Unlisted } from './types.ts';

type Table = typeof KINDS;
type Trimmed<Name extends CollectionName> = NonNullable<ReturnType<Table[Name]['trim']>>;

/** The inputs that a source fills: one for each of `KINDS`, by the objects' keys, and what else it knows. */
export type Objects = { [Name in CollectionName]: Input<Trimmed<Name>> } & {
  statuses: {
    [Name in CollectionName as Table[Name] extends { trimStatus: unknown } ? Name : never]: Input<
      HeldStatus<Table[Name] extends { trimStatus(object: never): infer S } ? S : never>
    >;
  };
  /** Holds the reason under the name of each collection that cannot be listed. */
  unlisted: Input<Unlisted>;
  /** By `unreadableKey`: the objects that are referred to but cannot be read. They are absent from their collections. */
  unreadable: Input<{ kind: string; key: string }>;
  /** By `discoveryKey`. Only a running controller asks providers, so elsewhere it stays empty. */
  discoveries: Input<Discovery>;
};

/** `Objects`, for code that only reads. */
export type ReadonlyObjects = { [Name in CollectionName]: Collection<Trimmed<Name>> } & {
  unlisted: Collection<Unlisted>;
  unreadable: Collection<{ kind: string; key: string }>;
  discoveries: Collection<Discovery>;
};

export function unreadableKey(kind: string, key: string): string {
  return `${kind} ${key}`;
}

export function createObjects(graph: Graph): Objects {
  const inputsFor = (kinds: readonly ListedKind[], suffix: string): object =>
    Object.fromEntries(kinds.map(({ collection }) => [collection, graph.input(collection + suffix)]));
  return {
    ...inputsFor(ALL_KINDS, ''),
    statuses: inputsFor(
      ALL_KINDS.filter((kind) => kind.trimStatus),
      'Statuses',
    ),
    unlisted: graph.input('unlisted'),
    unreadable: graph.input('unreadable'),
    discoveries: graph.input('discoveries'),
  } as Objects;
}

export function inputOf(objects: Objects, { collection }: ListedKind): Input<unknown> {
  return objects[collection];
}

/** Absent for a kind whose status Portico does not write. */
export function statusesOf({ statuses }: Objects, { collection }: ListedKind): Input<HeldStatus<unknown>> | undefined {
  const byCollection: Partial<Record<CollectionName, Input<HeldStatus<unknown>>>> = statuses;
  return byCollection[collection];
}

/** An object of any kind, as it goes into `Objects`. */
export interface TrimmedObject {
  value: unknown;
  status?: HeldStatus<unknown>;
}

export function trimObject(kind: Kind, object: ApiObject): TrimmedObject | undefined {
  const value = kind.trim(object);
  if (value === undefined) return undefined;
  if (!kind.trimStatus) return { value };
  const status = heldStatusOf(object, kind.trimStatus(object));
  const apiVersion = kind.olderVersions?.find((version) => version === object.apiVersion);
  return { value, status: apiVersion ? { ...status, apiVersion } : status };
}

export function trimFromCluster(kind: Kind, object: ApiObject): TrimmedObject | undefined {
  return kind.isIgnoredInCluster?.(object) ? undefined : trimObject(kind, object);
}

/** Without `object`, it removes the key. */
export function storeObject(objects: Objects, kind: ListedKind, key: string, object: TrimmedObject | undefined): void {
  inputOf(objects, kind).set(key, object?.value);
  statusesOf(objects, kind)?.set(key, object?.status);
}

export function copyObjects(from: Objects, to: Objects): void {
  for (const kind of ALL_KINDS) {
    const statuses = statusesOf(from, kind);
    for (const [key, value] of inputOf(from, kind).entries()) {
      storeObject(to, kind, key, { value, status: statuses?.get(key) });
    }
  }
  for (const [name, reason] of from.unlisted.entries()) to.unlisted.set(name, reason);
}

/** The IPs and names in an Ingress's status. */
export function addressesOfIngress({ statuses }: Objects, key: string): string[] {
  return addressesIn(statuses.ingresses.get(key)?.status.loadBalancer.ingress);
}
