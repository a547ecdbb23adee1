import type { Collection } from '../incremental/collection.ts';
import type { Single } from '../incremental/computed.ts';
import { itemsIn } from '../incremental/feed.ts';
import type { Graph } from '../incremental/graph.ts';
import type { Reader } from '../incremental/reader.ts';
import type { Producer } from '../model/assemble.ts';
import type { Port } from '../model/port.ts';
import { GATEWAY_KINDS, ROUTE_COLLECTIONS, type RouteCollection } from '../objects/gateway-api/kinds.ts';
import type { ReadonlyObjects } from '../objects/objects.ts';
import type { RoutePolicies } from '../policy/policies.ts';
import type { FleetTraits } from '../policy/scope.ts';
import type { References } from '../references/references.ts';
import { indexBackendTlsPolicies } from './backend-tls.ts';
import { GATEWAY_CERTIFICATE } from './certificates.ts';
import { gatherClaims, type NameClaims } from './claims.ts';
import { type OwnClass, selectClasses } from './classes.ts';
import { gatewayFleetOf } from './fleet.ts';
import { type CheckedGateway, checkGateways, type Gateway, selectGateways } from './gateways.ts';
import { splitNameKey } from './hostnames.ts';
import { closedName, type ServedName, serveName } from './hosts.ts';
import { findIdleRoutes } from './idle-routes.ts';
import { type CheckedOwner, checkListeners } from './listeners/listeners.ts';
import { findListenerOwners } from './listeners/owners.ts';
import { assignSockets, type GatewaySocket, type OtherUser, opensPort } from './listeners/sockets.ts';
import type { GatewayOptions, SharedTelemetry } from './options.ts';
import { portOf } from './ports.ts';
import { indexTargetingPolicies } from './route-policies.ts';
import type { RouteLookups } from './routes/context.ts';
import { routeParentsOf } from './routes/parents.ts';
import { type TranslatedRoute, translateRoute } from './routes/routes.ts';
import { sharedSocketsOf } from './shared/hosts.ts';
import type { Neighbours } from './shared/neighbours.ts';
import { type SharedGateway, shareGateway } from './shared/share.ts';
import { judgePolicies, type PolicyVerdict } from './status/policies.ts';

/** The producer, and the collections behind it that statuses and the provisioner are derived from. */
export interface GatewayTranslation {
  producer: Producer;
  classes: Collection<OwnClass>;
  gateways: Collection<Gateway>;
  checkedGateways: Collection<CheckedGateway>;
  /** Gateways and ListenerSets, by `ownerKey`. */
  owners: Collection<CheckedOwner>;
  sockets: Collection<GatewaySocket>;
  ports: Collection<Port>;
  claims: NameClaims;
  routes: Record<RouteCollection, Collection<TranslatedRoute>>;
  policies: Collection<PolicyVerdict>;
  /** Its hosts are not the producer's, since they belong to the main fleet. */
  shared?: SharedGateway;
}

/** What Gateways must know of the rest of the controller. */
export interface GatewaySurroundings {
  telemetry: Single<SharedTelemetry>;
  otherUser: OtherUser;
  routePolicies: RoutePolicies;
  mainTraits: Single<FleetTraits>;
  /** Only where there is a shared Gateway. */
  neighbours?: Neighbours;
}

function translateRoutes(
  graph: Graph,
  lookups: RouteLookups,
  owners: Collection<CheckedOwner>,
): GatewayTranslation['routes'] {
  const parents = routeParentsOf(graph, owners);
  const entries = ROUTE_COLLECTIONS.map((collection) => {
    const { kind } = GATEWAY_KINDS[collection];
    const translated = graph.derive(`translated ${collection}`, lookups.objects[collection], (route, read, key) =>
      translateRoute({ read, lookups, object: { kind, key }, route }, parents),
    );
    return [collection, translated];
  });
  return Object.fromEntries(entries);
}

function serveNames(graph: Graph, claims: NameClaims, sockets: Collection<GatewaySocket>): Collection<ServedName> {
  const onWebPort =
    (build: (read: Reader, socket: GatewaySocket, socketKey: string, name: string) => ServedName) =>
    (_: number, read: Reader, key: string): ServedName | undefined => {
      const [socketKey, name] = splitNameKey(key);
      const socket = read.get(sockets, socketKey);
      const hasHosts = socket && opensPort(socket) && (socket.family === 'http' || socket.family === 'tls');
      return hasHosts ? build(read, socket, socketKey, name) : undefined;
    };
  return graph.derive(
    'servedNames',
    claims.names,
    onWebPort((read, socket, socketKey, name) => serveName(read, claims, socket, socketKey, name)),
    { whenFailing: onWebPort((_read, socket, _socketKey, name) => closedName(socket, name)) },
  );
}

/** Gateway API's part of the model. */
export function translateGateways(
  graph: Graph,
  objects: ReadonlyObjects,
  references: References,
  options: GatewayOptions,
  { telemetry, otherUser, neighbours, routePolicies, mainTraits }: GatewaySurroundings,
): GatewayTranslation {
  const lookups = { objects, references, options, grants: references.grants };
  const classes = selectClasses(graph, lookups);
  const gateways = selectGateways(graph, lookups, classes);
  const checkedGateways = checkGateways(graph, lookups, classes, gateways);
  const declared = findListenerOwners(graph, lookups, gateways);
  const sockets = assignSockets(graph, options, gateways, declared, otherUser);
  const owners = checkListeners(graph, lookups, gateways, declared, sockets);

  const backendTls = indexBackendTlsPolicies(graph, lookups);
  const clientCertificates = graph.derive('clientCertificates', checkedGateways, ({ clientCertificate }) =>
    typeof clientCertificate === 'object' ? false : clientCertificate,
  );
  const targetingPolicies = indexTargetingPolicies(graph, objects);
  const routeLookups = { ...lookups, backendTls, clientCertificates, routePolicies, targetingPolicies, mainTraits };
  const routes = translateRoutes(graph, routeLookups, owners);
  const allRoutes = Object.values(routes);
  const policies = judgePolicies(graph, routeLookups, allRoutes);

  const { sharedGateway: gateway } = options;
  const claims = gatherClaims(graph, sockets, owners, allRoutes, gateway ? sharedSocketsOf(gateway) : []);
  const names = serveNames(graph, claims, sockets);
  const idle = allRoutes.map((ofKind) => findIdleRoutes(graph, claims, ofKind));
  const shared =
    gateway && neighbours ? shareGateway(graph, { gateway, objects, claims, neighbours }, routes) : undefined;
  const held = Object.values(shared?.held ?? {});
  const ports = graph.derive('gatewayPorts', sockets, (socket, read, key) => portOf(read, claims, socket, key));
  const fleets = graph.derive('gatewayFleets', gateways, (_, read, key) =>
    key === gateway ? undefined : gatewayFleetOf(key, read.require(telemetry), options),
  );
  const producer: Producer = {
    fleets: [itemsIn(fleets, (fleet) => [fleet])],
    ports: [itemsIn(ports, (port) => [port])],
    serverNames: [itemsIn(names, ({ serverName }) => (serverName ? [serverName] : []))],
    hosts: [itemsIn(names, ({ host }) => (host ? [host] : []))],
    problems: [classes, checkedGateways, owners, ...allRoutes, ...idle, ...held, claims.copies, policies],
    certificateOf(id, read) {
      const pair = read.get(references.keyPairs, id.slice(GATEWAY_CERTIFICATE.length));
      // A listener names only usable pairs, but keeps its earlier ones while another Secret of its object loads.
      return pair && 'certificate' in pair ? pair.certificate : 'self-signed';
    },
  };
  return { producer, classes, gateways, checkedGateways, owners, sockets, ports, claims, routes, policies, shared };
}
