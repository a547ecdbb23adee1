import type { Collection } from '../incremental/collection.ts';
import type { Items } from '../incremental/feed.ts';
import { feed } from '../incremental/feed.ts';
import type { Graph } from '../incremental/graph.ts';
import type { Reader } from '../incremental/reader.ts';
import type { Backend, Endpoint, PodsTarget } from './backend.ts';
import type { ServedCertificate } from './certificate.ts';
import { idOfFirewall, type RuleSet } from './firewall.ts';
import type { Fleet } from './fleet.ts';
import { findHealthCheckExcess, type HealthCheckExcess, healthCheckClaims, withinQuota } from './health-check-quota.ts';
import type { Host } from './host.ts';
import { hostKey } from './host.ts';
import type { OidcSecrets } from './identity.ts';
import type { Model } from './model.ts';
import { inGroups } from './pod-groups.ts';
import type { Port } from './port.ts';
import { backendsOfShares, isStreamPort, portKey } from './port.ts';
import type { Problem } from './problem.ts';
import type { ProblemSource } from './problems-by-owner.ts';
import { gatherProblems } from './problems-by-owner.ts';
import { backendsOf } from './route.ts';
import type { Handshake, ServerName } from './server-name.ts';
import { certificateIdsOf, serverNameKey, streamOf } from './server-name.ts';
import { signInProblemsOf, withSignInRoutes } from './sign-in-routes.ts';
import { zonePreferenceOf } from './zones.ts';

/** What one API, such as a kind of route, contributes to the model. The rest follows from it. */
export interface Producer {
  fleets: Items<Fleet>[];
  ports: Items<Port>[];
  serverNames: Items<ServerName>[];
  hosts: Items<Host>[];
  problems: ProblemSource[];
  /** By the key of a policy, for the routes of all producers. */
  oidcSecrets?: Collection<OidcSecrets>;
  /** What an id in one of its handshakes stands for. Two producers must not use one id. */
  certificateOf(id: string, read: Reader): ServedCertificate;
}

export type FindEndpoints = (target: PodsTarget, read: Reader) => Endpoint[];

interface BackendUse {
  fleet: string;
  backend: Backend;
}

function usesBy(fleet: string, backends: readonly Backend[]): [id: string, BackendUse][] {
  return backends.map((backend) => [backend.id, { fleet, backend }]);
}

function distinctFleets(fleets: readonly string[]): string[] {
  return [...new Set(fleets)].sort();
}

type Supplied = Pick<Model, 'fleets' | 'ports' | 'serverNames' | 'hosts'>;

function backendsIn(
  graph: Graph,
  { fleets, ports, serverNames, hosts }: Supplied,
  findEndpoints: FindEndpoints,
): { backends: Model['backends']; excess: HealthCheckExcess } {
  const uses = graph.group(
    'backendUses',
    feed(hosts, ({ fleet, routes }) => usesBy(fleet, routes.flatMap(backendsOf))),
    feed(serverNames, ({ fleet, handshake }) => usesBy(fleet, backendsOfShares(streamOf(handshake)))),
    feed(ports, (port) => usesBy(port.fleet, isStreamPort(port) ? backendsOfShares(port.shares) : [])),
    feed(fleets, ({ id, telemetry: { tracing } }) => usesBy(id, tracing ? [tracing.collector] : [])),
  );
  const claims = feed(uses, ([first]) => healthCheckClaims(first?.backend));
  const excess = findHealthCheckExcess(graph, claims, ({ target }, read) => {
    if (target.kind === 'pods') return findEndpoints(target, read).length;
    return target.kind === 'servers' ? target.servers.length : 0;
  });
  const backends = graph.derive('backends', uses, (all, read) => {
    const backend = all[0] && withinQuota(all[0].backend, read, excess);
    return backend && { ...backend, fleets: distinctFleets(all.map(({ fleet }) => fleet)) };
  });
  return { backends, excess };
}

function firewallsIn(graph: Graph, hosts: Model['hosts']): Model['firewalls'] {
  const usesOf = ({ fleet, routes }: Host): Map<string, { fleet: string; ruleSets: readonly RuleSet[] }> => {
    const firewalls = routes.flatMap(({ firewall }) => firewall ?? []);
    return new Map(firewalls.map((firewall) => [idOfFirewall(firewall), { fleet, ruleSets: firewall.ruleSets }]));
  };
  const uses = graph.group(
    'firewallUses',
    feed(hosts, (host) => [...usesOf(host)]),
  );
  return graph.derive(
    'firewalls',
    uses,
    (all) => all[0] && { ruleSets: all[0].ruleSets, fleets: distinctFleets(all.map(({ fleet }) => fleet)) },
  );
}

interface CertificateUse {
  fleet: string;
  /** Its place among the producers. */
  producer: number;
}

function certificatesIn(
  graph: Graph,
  producers: readonly Producer[],
): Pick<Model, 'certificates' | 'certificateFleets'> {
  const feeds = producers.flatMap(({ serverNames, ports }, producer) => {
    const useBy = (fleet: string, handshake?: Handshake): [id: string, CertificateUse][] =>
      handshake?.kind === 'terminate' ? certificateIdsOf(handshake).map((id) => [id, { fleet, producer }]) : [];
    return [
      ...serverNames.map((items) => items.feed(({ fleet, handshake }) => useBy(fleet, handshake))),
      ...ports.map((items) =>
        items.feed((port) => (port.kind === 'tls' ? useBy(port.fleet, port.defaultHandshake) : [])),
      ),
    ];
  });
  const uses = graph.derive('certificateUsers', graph.group('certificateUses', ...feeds), (all, _, id) => {
    const [producer = 0, ...others] = new Set(all.map((use) => use.producer));
    // One producer's stand-in for a missing Secret would otherwise hand its key to the other's fleets.
    if (others.length > 0) throw new Error(`Two producers name a certificate ${id}`);
    return { producer, fleets: distinctFleets(all.map(({ fleet }) => fleet)) };
  });
  return {
    certificateFleets: graph.derive('certificateFleets', uses, ({ fleets }) => fleets),
    certificates: graph.derive('certificates', uses, ({ producer }, read, id) =>
      producers[producer]?.certificateOf(id, read),
    ),
  };
}

function signInProblemsIn(graph: Graph, hosts: readonly Items<Host>[]): ProblemSource {
  const ofHost = (host: Host): [string, Problem[]][] => {
    const problems = signInProblemsOf(host);
    return problems.length > 0 ? [[hostKey(host), problems]] : [];
  };
  return graph.merge('signInProblems', ...hosts.map((items) => items.feed(ofHost)));
}

/** Where two producers give the same fleet, port, server name or host, the earlier one's counts. */
export function assembleModel(graph: Graph, findEndpoints: FindEndpoints, ...producers: Producer[]): Model {
  const merge = <T>(
    name: string,
    pick: (producer: Producer) => Items<T>[],
    keyOf: (item: T) => string,
  ): Collection<T> =>
    graph.merge(name, ...producers.flatMap(pick).map((items) => items.feed((item) => [[keyOf(item), item]])));
  const hosts = producers.flatMap((producer) => producer.hosts);
  const supplied: Supplied = {
    fleets: merge(
      'fleets',
      ({ fleets }) => fleets,
      ({ id }) => id,
    ),
    ports: merge<Port>('ports', ({ ports }) => ports, portKey),
    serverNames: merge<ServerName>('serverNames', ({ serverNames }) => serverNames, serverNameKey),
    hosts: graph.merge(
      'hosts',
      ...hosts.map((items) => items.feed((host) => [[hostKey(host), withSignInRoutes(host)]])),
    ),
  };

  const { backends, excess } = backendsIn(graph, supplied, findEndpoints);
  const endpoints = graph.derive('endpoints', backends, (backend, read) => {
    const { target, settings } = backend;
    if (target.kind !== 'pods') return undefined;
    const pods = findEndpoints({ ...target, prefersZone: zonePreferenceOf(backend) }, read);
    return settings.groupSize ? inGroups(pods, settings.groupSize) : pods;
  });
  const firewalls = firewallsIn(graph, supplied.hosts);
  const certificates = certificatesIn(graph, producers);
  const sources = [...producers.flatMap((producer) => producer.problems), excess, signInProblemsIn(graph, hosts)];
  const problems = gatherProblems(graph, 'problems', sources);
  const oidcSecrets = graph.merge(
    'oidcSecrets',
    ...producers.flatMap(({ oidcSecrets: own }) => (own ? feed(own, (secrets, key) => [[key, secrets]]) : [])),
  );
  return { ...supplied, backends, endpoints, firewalls, ...certificates, oidcSecrets, problems };
}
