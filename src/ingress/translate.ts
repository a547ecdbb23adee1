import type { Collection } from '../incremental/collection.ts';
import { feed } from '../incremental/feed.ts';
import type { Graph } from '../incremental/graph.ts';
import type { Reader } from '../incremental/reader.ts';
import { assembleModel } from '../model/assemble.ts';
import { CATCH_ALL, DEFAULT_CERTIFICATE } from '../model/host.ts';
import type { Model } from '../model/model.ts';
import type { Problem } from '../model/problem.ts';
import type { Ingress, ReadonlyObjects } from '../objects/types.ts';
import { type CheckedKeyPair, checkKeyPair, coverageOf, UNREADABLE_PAIR } from '../references/certificates/key-pair.ts';
import { readPasswords } from '../references/password-files.ts';
import { hasPods, podsOf, type ServiceLookups } from '../references/services.ts';
import { isUnreadable } from '../references/unreadable.ts';
import type { ControllerOptions } from './controller-options.ts';
import { edgeOf } from './fleet/fleet.ts';
import { streamsOf } from './fleet/streams.ts';
import { chooseCertificate } from './hosts/choose-certificate.ts';
import { closedHostWithTls, closedIngress } from './hosts/closed-by-bug.ts';
import { claimsOf, hostOf } from './hosts/hosts.ts';
import { Allowance } from './limits/allowance.ts';
import type { Values } from './options/values.ts';
import { parseIngress } from './parse/parse-ingress.ts';
import { isOurs, selectSettings } from './parse/selection.ts';
import { type Claim, type ParsedIngress, sitesIn } from './parse/site.ts';
import { type BackendUser, backendFactsOf, backendUsers, servesOrdinaryRule } from './routes/backend-facts.ts';
import { mainRoutesOf, pairCanary } from './routes/canary-pairs.ts';
import { canaryReachOf } from './routes/canary-reach.ts';
import type { Lookups } from './routes/context.ts';

export type Users = Collection<readonly BackendUser[]>;

export interface Translation {
  model: Model;
  /** The Ingresses of this controller, by key. */
  served: Collection<ParsedIngress>;
  /** One value. */
  settings: Collection<Values>;
  /** By host: the Ingresses that have a say in it. */
  claims: Collection<readonly Claim[]>;
  /** By key: what the TLS Secrets that hosts name were found to hold. Nothing for one that does not exist. */
  keyPairs: Collection<CheckedKeyPair>;
  /** The Secret of `--default-ssl-certificate`. */
  defaultSecret?: string;
  /** By `backendKey`: the Ingresses that name it. */
  users: Users;
  /** The derivations that build the hosts, by name. What a host depends on is what these have read. */
  hostBuilders: Collection<unknown>;
}

function lookupsOf(
  graph: Graph,
  objects: ReadonlyObjects,
  services: ServiceLookups,
  { served, settings, users }: Pick<Translation, 'served' | 'settings' | 'users'>,
  otherUsers: Users | undefined,
): { lookups: Lookups; canaryReporters: Collection<{ problems: Problem[] }>[] } {
  const claims = graph.group<Claim>(
    'claims',
    feed(served, claimsOf),
    feed(settings, () => [[CATCH_ALL, { kind: 'always' }]]),
  );
  const mainRoutes = graph.memo('mainRoutes', (host, read) => mainRoutesOf(read.get(claims, host)));
  const ordinary = graph.memo('servesOrdinaryRule', (key, read) =>
    [users, otherUsers].some((some) => some && servesOrdinaryRule(key, read, { ...services, users: some })),
  );
  const pairs = graph.derive('canaryPairs', served, (parsed, read) =>
    parsed.info.isCanary ? pairCanary(parsed, read, { mainRoutes, servesOrdinaryRule: ordinary, settings }) : undefined,
  );
  const { wide, confined } = canaryReachOf(graph, pairs);
  const backendLookups = { ...services, settings, users, wideCanaries: wide };
  const backendFacts = graph.memo('backendFacts', (key, read) => backendFactsOf(key, read, backendLookups));
  const hasEndpoints = graph.memo(
    'hasEndpoints',
    (key, read) => services.controller.assumesPods ?? hasPods(read, services.slices, key),
  );
  const keyPairs = graph.memo('keyPairs', (key, read) => {
    const secret = read.get(objects.secrets, key);
    if (secret) return checkKeyPair(secret.data);
    return isUnreadable(read, objects, 'Secret', key) ? UNREADABLE_PAIR : undefined;
  });
  const coverage = graph.memo('coverage', (key, read) => {
    const pair = read.get(keyPairs, key);
    return pair && coverageOf(pair);
  });
  const wildcardCertificates = graph.memo(
    'wildcardCertificates',
    (name, read) => chooseCertificate(read, coverage, sitesIn(read.get(claims, name)))?.id,
  );
  const passwordFiles = graph.memo('passwordFiles', (key, read) =>
    readPasswords(key, (secret) => read.get(objects.secrets, secret)),
  );
  const lookups: Lookups = {
    passwordFiles,
    objects,
    claims,
    backendFacts,
    confinedCanaries: confined,
    hasEndpoints,
    keyPairs,
    coverage,
    wildcardCertificates,
  };
  return { lookups, canaryReporters: [pairs, wide, confined] };
}

/** Derives the model from Ingresses and what they refer to. A trial of only some of them names the rest in `otherUsers`. */
export function translateIngresses(
  graph: Graph,
  objects: ReadonlyObjects,
  controller: ControllerOptions,
  otherUsers?: Users,
): Translation {
  const parsedSettings = selectSettings(graph, objects, controller);
  const settings = graph.single('settings', (read) => read.require(parsedSettings).values);
  const existingSecrets = graph.memo('existingSecrets', (key, read) => read.get(objects.secrets, key) !== undefined);
  const references = { Secret: existingSecrets, ConfigMap: objects.configMaps };
  const parsedBy = (parse: typeof parseIngress) => (ingress: Ingress, read: Reader, key: string) =>
    isOurs(ingress, read, objects, controller)
      ? parse(key, ingress, read, { references, controller, settings: read.require(settings) })
      : undefined;
  const served = graph.derive('served', objects.ingresses, parsedBy(parseIngress), {
    whenFailing: parsedBy(closedIngress),
  });
  const slices = graph.group(
    'slicesByService',
    feed(objects.endpointSlices, (slice) => [[slice.service, slice] as const]),
  );
  const services = { services: objects.services, slices, controller };
  const users = graph.group('backendUsers', feed(served, backendUsers));
  const { lookups, canaryReporters } = lookupsOf(graph, objects, services, { served, settings, users }, otherUsers);

  const hosts = graph.derive(
    'hostsWithProblems',
    lookups.claims,
    function* (claims, read, name) {
      const problems: Problem[] = [];
      const env = { read, lookups, controller, settings: read.require(settings), problems, allowance: new Allowance() };
      const host = yield* hostOf(env, name, claims);
      return host && { host, problems };
    },
    { whenFailing: (claims, read, name) => ({ host: closedHostWithTls(name, claims, read, lookups), problems: [] }) },
  );
  const edge = graph.single('edgeWithProblems', (read) => edgeOf(read.require(settings), controller));
  const streams = graph.single('streamsWithProblems', (read) => streamsOf(read, objects, services));

  const model = assembleModel(graph, {
    edge: graph.single('edge', (read) => read.require(edge).edge),
    hosts: graph.derive('hosts', hosts, (found) => found.host),
    streams: graph.single('streams', (read) => read.require(streams).streams),
    reporters: [served, parsedSettings, ...canaryReporters, hosts, edge, streams],
    endpointsOf: (key, read) => podsOf(read, slices, key),
    certificateOf(id, read) {
      for (const key of [id, controller.defaultCertificate]) {
        const pair = key === undefined || key === DEFAULT_CERTIFICATE ? undefined : read.get(lookups.keyPairs, key);
        if (pair && 'certificate' in pair) return pair.certificate;
      }
      return 'self-signed';
    },
  });
  const { claims, keyPairs } = lookups;
  const defaultSecret = controller.defaultCertificate;
  return { model, served, settings, claims, users, keyPairs, defaultSecret, hostBuilders: hosts };
}
