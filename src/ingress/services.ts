import { isIP } from 'node:net';
import type { Collection } from '../incremental/collection.ts';
import type { Reader } from '../incremental/reader.ts';
import type { Endpoint, Target } from '../model/backend.ts';
import type { Reason } from '../model/problem.ts';
import type { EndpointSlice, Service, ServicePort } from '../sources/objects.ts';
import type { ControllerOptions } from './controller-options.ts';
import { ValueError } from './options/option.ts';
import { checkHost, checkPort } from './targets.ts';

/** Stands for a Service's first port, whichever that is. */
export const FIRST_PORT = '*';

export interface ServiceLookups {
  services: Collection<Service>;
  /** By the Service's key. */
  slices: Collection<readonly EndpointSlice[]>;
  controller: ControllerOptions;
}

export interface ServiceQuery {
  service: string;
  /** A number, a name or `FIRST_PORT`. */
  port: string;
  protocol?: 'TCP' | 'UDP';
  /** Go through the cluster IP, if there is one. */
  viaClusterIp?: boolean;
}

export interface ServiceFault {
  reason: Reason;
  /** A clause with no capital or full stop. */
  clause: string;
  fix: string;
}

/** `place` is the same for every way of naming the port. */
export type Resolution = { place: string; target: Target } | { fault: ServiceFault };

function findPort(service: Service, { port, protocol = 'TCP' }: ServiceQuery): ServicePort | undefined {
  const ports = service.ports.filter((candidate) => candidate.protocol === protocol);
  if (port === FIRST_PORT) return ports[0];
  return ports.find((candidate) => [candidate.port, candidate.targetPort, candidate.name].map(String).includes(port));
}

function missingPort(service: Service, query: ServiceQuery): Resolution {
  const offered = service.ports.map(({ name, port }) => (name ? `${port} (${name})` : port)).join(', ');
  const clause = `the Service ${query.service} has no ${query.protocol ?? 'TCP'} port ${query.port}`;
  return { fault: { reason: 'MissingPort', clause, fix: offered ? `Name one of: ${offered}.` : 'Give it a port.' } };
}

function servers(place: string, query: ServiceQuery, list: Endpoint[], controller: ControllerOptions): Resolution {
  try {
    for (const { address, port } of list) {
      checkHost(address, controller);
      checkPort(port, controller);
    }
    return { place, target: { kind: 'servers', servers: list } };
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return {
      fault: { reason: 'InvalidValue', clause: `the Service ${query.service} ${error.message}`, fix: error.fix },
    };
  }
}

function resolveExternalName(service: Service, query: ServiceQuery, controller: ControllerOptions): Resolution {
  if (controller.disableExternalName) {
    const clause = `the Service ${query.service} is an ExternalName, which --disable-svc-external-name forbids`;
    return { fault: { reason: 'InvalidValue', clause, fix: 'Use a Service with endpoints.' } };
  }
  const listed = findPort(service, query);
  const port = typeof listed?.targetPort === 'number' ? listed.targetPort : (listed?.port ?? Number(query.port));
  if (!(port > 0)) return missingPort(service, query);
  const address = (service.externalName ?? '').replace(/\.$/, '');
  return servers(`${query.service}:${port}/external`, query, [{ address, port }], controller);
}

export function resolveService(read: Reader, lookups: ServiceLookups, query: ServiceQuery): Resolution {
  const { controller } = lookups;
  const service = read.get(lookups.services, query.service);
  if (!service) {
    const clause = `the Service ${query.service} does not exist`;
    return { fault: { reason: 'MissingService', clause, fix: 'Create it, or correct the name.' } };
  }
  if (service.type === 'ExternalName') return resolveExternalName(service, query, controller);
  const port = findPort(service, query);
  if (!port) return missingPort(service, query);
  const place = `${query.service}:${port.port}${query.protocol === 'UDP' ? '/udp' : ''}`;
  if (query.viaClusterIp && service.clusterIP && !controller.fromFiles) {
    return {
      place: `${place}/cluster-ip`,
      target: { kind: 'servers', servers: [{ address: service.clusterIP, port: port.port }] },
    };
  }
  const key = `${query.service} ${port.protocol} ${port.name}`;
  if (controller.fromFiles) {
    const endpoints = endpointsOf(read, lookups.slices, key);
    const needsLookUp = ({ address, port }: Endpoint): boolean =>
      !isIP(address) || controller.reservedPorts.includes(port);
    if (endpoints.some(needsLookUp)) return servers(`${place}/named`, query, endpoints, controller);
  }
  return { place, target: { kind: 'pods', key } };
}

/** The ready addresses behind the key of a target of pods. A cluster's slices of DNS names are left out. */
export function podsOf(read: Reader, slices: ServiceLookups['slices'], key: string): Endpoint[] {
  return endpointsOf(read, slices, key).filter(({ address }) => isIP(address) !== 0);
}

/** A pod may stand in two slices while it moves. */
function endpointsOf(read: Reader, slices: ServiceLookups['slices'], key: string): Endpoint[] {
  const [service = '', protocol, portName] = key.split(' ');
  const found = new Map<string, Endpoint>();
  for (const slice of read.get(slices, service) ?? []) {
    const port = slice.ports.find((candidate) => candidate.name === portName && candidate.protocol === protocol)?.port;
    if (port === undefined) continue;
    for (const endpoint of slice.endpoints) found.set(`${endpoint.address} ${port}`, { ...endpoint, port });
  }
  return [...found.values()];
}
