import type { Collection } from '../incremental/collection.ts';
import { feed } from '../incremental/feed.ts';
import type { Graph } from '../incremental/graph.ts';
import type { ReadonlyObjects } from '../objects/objects.ts';
import type { EndpointSlice, Service } from '../objects/types.ts';
import type { CheckedKeyPair, Coverage } from './certificates/key-pair.ts';
import { checkKeyPair, coverageOf, UNREADABLE_PAIR } from './certificates/key-pair.ts';
import { type Grants, indexGrants } from './grants.ts';
import type { ReadPasswords } from './password-files.ts';
import { readPasswords } from './password-files.ts';
import { hasPods } from './services.ts';
import { isUnreadable } from './unreadable.ts';

/** The flags that decide what a reference may lead to. */
export interface ReferenceOptions {
  disableExternalName: boolean;
  /** Obey the zone hints of every Service, and not only of those with a `trafficDistribution`. */
  obeysHints?: boolean;
  /** The proxy's private ports. No backend may have one of these numbers, whatever its name resolves to. */
  reservedPorts: readonly number[];
  /** Whoever writes the files owns the machine, so they may name its own addresses, and need no class. */
  fromFiles: boolean;
  /** Set if the proxies run no firewall. */
  lacksFirewall?: { fix: string };
  /** Every Service counts as having a ready pod. The webhook asks what an object will become once they all do. */
  assumesPods?: true;
}

/** What routes refer to, looked up and checked once for all producers. Nothing here falls back on a default. */
export interface References {
  options: ReferenceOptions;
  services: Collection<Service>;
  /** By the Service's key. */
  slices: Collection<readonly EndpointSlice[]>;
  /**
   * Whether a Service port has a pod that serves, by the key of its `pods` target. Its readers do not depend on which pods.
   */
  hasEndpoints: Collection<boolean>;
  /** By the Secret's key; absent if the Secret is. */
  keyPairs: Collection<CheckedKeyPair>;
  /** Only the names that each certificate covers, so that its readers do not run again when it is renewed. */
  coverage: Collection<Coverage>;
  /** By `passwordFileKey`. */
  passwordFiles: Collection<ReadPasswords>;
  grants: Grants;
}

export function lookUpReferences(graph: Graph, objects: ReadonlyObjects, options: ReferenceOptions): References {
  const slices = graph.group(
    'slicesByService',
    feed(objects.endpointSlices, (slice) => [[slice.service, slice] as const]),
  );
  const hasEndpoints = graph.memo('hasEndpoints', (key, read) => options.assumesPods ?? hasPods(read, slices, key));
  const keyPairs = graph.memo('keyPairs', (key, read) => {
    const secret = read.get(objects.secrets, key);
    if (secret) return checkKeyPair(secret.data);
    return isUnreadable(read, objects, 'Secret', key) ? UNREADABLE_PAIR : undefined;
  });
  const coverage = graph.memo('coverage', (key, read) => {
    const pair = read.get(keyPairs, key);
    return pair && coverageOf(pair);
  });
  const passwordFiles = graph.memo('passwordFiles', (key, read) =>
    readPasswords(key, (secret) => read.get(objects.secrets, secret)),
  );
  const grants = indexGrants(graph, objects);
  return { options, services: objects.services, slices, hasEndpoints, keyPairs, coverage, passwordFiles, grants };
}
