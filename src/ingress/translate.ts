// The steps from Ingresses to the model: parse each Ingress, group its rules by host, pair canaries with their main
// routes, and build each host. Each step is a collection of the graph, so a change redoes only the keys that it
// touches.
import type { Collection } from '../incremental/collection.ts';
import type { Single } from '../incremental/computed.ts';
import { feed, type Items, itemsIn } from '../incremental/feed.ts';
import type { Graph } from '../incremental/graph.ts';
import type { Reader } from '../incremental/reader.ts';
import type { Producer } from '../model/assemble.ts';
import type { ServedCertificate } from '../model/certificate.ts';
import { DEFAULT_CERTIFICATE } from '../model/certificate.ts';
import { CATCH_ALL } from '../model/host.ts';
import type { Problem } from '../model/problem.ts';
import type { ProblemSource } from '../model/problems-by-owner.ts';
import type { Handshake, ServerName } from '../model/server-name.ts';
import type { ReadonlyObjects } from '../objects/objects.ts';
import type { Ingress } from '../objects/types.ts';
import { checkRoutePolicies, type RoutePolicies } from '../policy/policies.ts';
import type { References } from '../references/references.ts';
import type { ControllerOptions } from './controller-options.ts';
import { ingressFleetOf, modelHostOf, serverNameOf } from './fleet/fleet.ts';
import { buildStreamPorts } from './fleet/streams.ts';
import { wildcardStandIns } from './fleet/wildcard-stand-ins.ts';
import { chooseCertificate } from './hosts/choose-certificate.ts';
import { closedHostWithTls, closedIngress } from './hosts/closed-by-bug.ts';
import { buildHost, hostClaimsOf } from './hosts/hosts.ts';
import { Allowance } from './limits/allowance.ts';
import type { Values } from './options/values.ts';
import { type HostClaim, hostRulesIn, type ParsedIngress } from './parse/host-rule.ts';
import { parseIngress } from './parse/parse-ingress.ts';
import { isOurs, selectSettings } from './parse/selection.ts';
import { type BackendUser, backendFactsOf, backendUsers, servesOrdinaryRule } from './routes/backend-facts.ts';
import { mainRoutesOf, pairCanary } from './routes/canary-pairs.ts';
import { deriveCanaryReach } from './routes/canary-reach.ts';
import type { Lookups } from './routes/context.ts';

/** By `backendKey`: the Ingresses that name a Service port. */
export type Users = Collection<readonly BackendUser[]>;

export interface IngressTranslation {
  producer: Producer;
  /** The Ingresses of this controller, by key. */
  served: Collection<ParsedIngress>;
  settings: Single<Values>;
  /** By host name: the rules, aliases and www redirects that ask for it. */
  claims: Collection<readonly HostClaim[]>;
  /** The Secret of `--default-ssl-certificate`. */
  defaultSecret?: string;
  users: Users;
  /** Gateway API's routes use them too. */
  routePolicies: RoutePolicies;
  /** The derivations that build the hosts, by name. What a host depends on is what these have read. */
  hostBuilders: Collection<unknown>;
  /** By the host's name. */
  handshakes: Collection<Handshake>;
  /** The producer's server names are these, which hosts ask for, and the `standIns`. */
  ownServerNames: Items<ServerName>;
  standIns: Collection<ServerName>;
}

/** The indexes across Ingresses that building a host reads. `canaryReporters` hold the problems of canaries. */
function deriveLookups(
  graph: Graph,
  objects: ReadonlyObjects,
  references: References,
  {
    served,
    settings,
    users,
    routePolicies,
  }: Pick<IngressTranslation, 'served' | 'settings' | 'users' | 'routePolicies'>,
  otherUsers: Users | undefined,
): { lookups: Lookups; canaryReporters: ProblemSource[] } {
  const claims = graph.group<HostClaim>(
    'claims',
    feed(served, hostClaimsOf),
    feed(settings, () => [[CATCH_ALL, { kind: 'always' }]]),
  );
  const mainRoutes = graph.memo('mainRoutes', (host, read) => mainRoutesOf(read.get(claims, host)));
  const ordinary = graph.memo('servesOrdinaryRule', (key, read) =>
    [users, otherUsers].some((some) => some && servesOrdinaryRule(key, read, { ...references, users: some })),
  );
  const pairs = graph.derive('canaryPairs', served, (parsed, read) =>
    parsed.info.isCanary ? pairCanary(parsed, read, { mainRoutes, servesOrdinaryRule: ordinary, settings }) : undefined,
  );
  const { wide, confined } = deriveCanaryReach(graph, pairs);
  const backendLookups = { ...references, settings, users, wideCanaries: wide };
  const backendFacts = graph.memo('backendFacts', (key, read) => backendFactsOf(key, read, backendLookups));
  const wildcardCertificates = graph.memo(
    'wildcardCertificates',
    (name, read) => chooseCertificate(read, references.coverage, hostRulesIn(read.get(claims, name)))?.id,
  );
  const lookups: Lookups = {
    ...references,
    objects,
    routePolicies,
    claims,
    backendFacts,
    confinedCanaries: confined,
    wildcardCertificates,
  };
  return { lookups, canaryReporters: [pairs, wide, confined] };
}

/** An id is a Secret's key or `DEFAULT_CERTIFICATE`. As in ingress-nginx, the default stands in for a faulty Secret. */
function certificateOrDefault(
  id: string,
  read: Reader,
  { keyPairs }: References,
  defaultSecret?: string,
): ServedCertificate {
  for (const key of [id, defaultSecret]) {
    const pair = key === undefined || key === DEFAULT_CERTIFICATE ? undefined : read.get(keyPairs, key);
    if (pair && 'certificate' in pair) return pair.certificate;
  }
  return 'self-signed';
}

/**
 * The Ingresses' part of the model. The webhook translates only a few Ingresses, and passes in `otherUsers` which
 * Service ports the rest of the cluster names.
 */
export function translateIngresses(
  graph: Graph,
  objects: ReadonlyObjects,
  references: References,
  controller: ControllerOptions,
  otherUsers?: Users,
): IngressTranslation {
  const parsedSettings = selectSettings(graph, objects, controller);
  const settings = graph.single('settings', (read) => read.require(parsedSettings).values);
  // Parsing only waits for a Secret to load. It must not run again when the Secret's contents change.
  const existingSecrets = graph.memo('existingSecrets', (key, read) => read.get(objects.secrets, key) !== undefined);
  const awaited = { Secret: existingSecrets, ConfigMap: objects.configMaps };
  const parsedBy = (parse: typeof parseIngress) => (ingress: Ingress, read: Reader, key: string) =>
    isOurs(ingress, read, objects, controller)
      ? parse(key, ingress, read, { references: awaited, controller, settings: read.require(settings) })
      : undefined;
  const served = graph.derive('served', objects.ingresses, parsedBy(parseIngress), {
    whenFailing: parsedBy(closedIngress),
  });

  const users = graph.group('backendUsers', feed(served, backendUsers));
  const routePolicies = checkRoutePolicies(graph, { objects, references, clusterDomain: controller.clusterDomain });
  const { lookups, canaryReporters } = deriveLookups(
    graph,
    objects,
    references,
    { served, settings, users, routePolicies },
    otherUsers,
  );

  const hosts = graph.derive(
    'hostsWithProblems',
    lookups.claims,
    function* (claims, read, name) {
      const problems: Problem[] = [];
      const env = { read, lookups, controller, settings: read.require(settings), problems, allowance: new Allowance() };
      const host = yield* buildHost(env, name, claims);
      return host && { host, problems };
    },
    { whenFailing: (claims, read, name) => ({ host: closedHostWithTls(name, claims, read, lookups), problems: [] }) },
  );
  const fleet = graph.single('ingressFleet', (read) => ingressFleetOf(read.require(settings), controller));
  const streams = graph.single('streams', (read) =>
    buildStreamPorts(read, objects, references, controller, read.require(settings)),
  );

  const defaultSecret = controller.defaultCertificate;
  const certificateOf = (id: string, read: Reader): ServedCertificate =>
    certificateOrDefault(id, read, references, defaultSecret);
  const handshakes = graph.derive('handshakes', hosts, ({ host }) => host.handshake);
  const ownServerNames = itemsIn(handshakes, (handshake, name) => [serverNameOf(name, handshake)]);
  const standIns = wildcardStandIns(graph, { handshakes, settings, certificateOf });

  const producer: Producer = {
    fleets: [itemsIn(fleet, (built) => [built.fleet])],
    ports: [itemsIn(fleet, ({ ports }) => ports), itemsIn(streams, ({ ports }) => ports)],
    serverNames: [ownServerNames, itemsIn(standIns, (standIn) => [standIn])],
    hosts: [itemsIn(hosts, ({ host }) => [modelHostOf(host)])],
    problems: [served, parsedSettings, ...canaryReporters, hosts, fleet, streams, routePolicies.checked],
    certificateOf,
  };
  return {
    producer,
    served,
    settings,
    claims: lookups.claims,
    users,
    routePolicies,
    defaultSecret,
    hostBuilders: hosts,
    handshakes,
    ownServerNames,
    standIns,
  };
}
