// Where Ingresses and Gateways meet: the operator's settings, and from files the ports of the one proxy.

import type { OtherUser } from '../gateway/listeners/sockets.ts';
import type { GatewayOptions } from '../gateway/options.ts';
import type { GatewaySurroundings, GatewayTranslation } from '../gateway/translate.ts';
import type { Collection } from '../incremental/collection.ts';
import { feed, itemsIn } from '../incremental/feed.ts';
import type { Graph } from '../incremental/graph.ts';
import { ONLY } from '../incremental/reader.ts';
import { hasAccessLog, hasErrorLog } from '../ingress/features/access-log.ts';
import { ingressTraitsOf } from '../ingress/features/route-policies.ts';
import { traceExportOf } from '../ingress/features/tracing.ts';
import type { IngressTranslation } from '../ingress/translate.ts';
import type { Producer } from '../model/assemble.ts';
import { isWebPort, type Port } from '../model/port.ts';
import { neighboursOf } from './shared-fleet.ts';

const socketOf = ({ kind, bind }: Port): string => `${bind}/${kind === 'udp' ? 'UDP' : 'TCP'}`;

function portsBySocket(graph: Graph, name: string, { ports }: Producer): Collection<Port> {
  return graph.merge(name, ...ports.map((items) => items.feed((port) => [[socketOf(port), port]])));
}

/** Without a shared Gateway, the two usual ports are the Ingresses' only while there is one. */
function ingressesAsOtherUser(
  graph: Graph,
  { served, producer }: IngressTranslation,
  sharedGateway?: string,
): OtherUser {
  const ports = portsBySocket(graph, 'ingressSockets', producer);
  const count = graph.count(
    'servedIngresses',
    feed(served, () => [[ONLY, true]]),
  );
  const hasIngresses = graph.derive('hasIngresses', count, () => true);
  return (transport, bind, read) => {
    const port = read.get(ports, `${bind}/${transport}`);
    if (!port) return undefined;
    if (!isWebPort(port)) return `the ConfigMap ${port.origin.object.key}`;
    if (sharedGateway) return `the shared Gateway ${sharedGateway}`;
    return read.get(hasIngresses, ONLY) ? 'the Ingresses' : undefined;
  };
}

export function surroundingsOf(
  graph: Graph,
  ingresses: IngressTranslation,
  { sharesProxy, sharedGateway }: GatewayOptions,
): GatewaySurroundings {
  const telemetry = graph.single('sharedTelemetry', (read) => {
    const settings = read.require(ingresses.settings);
    const traceExport = traceExportOf(settings);
    const tracing = traceExport?.byDefault ? traceExport : undefined;
    return { logsRequests: hasAccessLog(settings), errorLog: hasErrorLog(settings), tracing };
  });
  return {
    telemetry,
    routePolicies: ingresses.routePolicies,
    mainTraits: graph.single('mainTraits', (read) => ingressTraitsOf(read.require(ingresses.settings))),
    otherUser: sharesProxy ? ingressesAsOtherUser(graph, ingresses, sharedGateway) : () => undefined,
    neighbours: sharedGateway ? neighboursOf(graph, ingresses) : undefined,
  };
}

/** The Ingresses' producer, without the ports that Gateways have taken. */
export function withoutTakenPorts(graph: Graph, producer: Producer, gateways: GatewayTranslation): Producer {
  const taken = portsBySocket(graph, 'takenSockets', gateways.producer);
  const left = graph.derive(
    'leftPorts',
    portsBySocket(graph, 'wantedIngressSockets', producer),
    (port, read, socket) => (read.get(taken, socket) ? undefined : port),
  );
  return { ...producer, ports: [itemsIn(left, (port) => [port])] };
}
