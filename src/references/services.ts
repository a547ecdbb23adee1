// Resolves a Service and port to what Envoy connects to: pods from EndpointSlices, the cluster IP, or an ExternalName.
import { isIP } from 'node:net';
import type { Reader } from '../incremental/reader.ts';
import type { Endpoint, PodsTarget, Target } from '../model/backend.ts';
import type { Reason } from '../model/problem.ts';
import type { EndpointSlice, Service, ServicePort } from '../objects/types.ts';
import { oncePerObject } from '../support/once-per-object.ts';
import type { ReferenceOptions, References } from './references.ts';
import { checkHost, checkPort } from './targets.ts';
import { ValueError } from './value-error.ts';

/** Stands for a Service's first port, whichever that is. */
export const FIRST_PORT = '*';

export interface ServiceQuery {
  service: string;
  /** A number, a name or `FIRST_PORT`. */
  port: string;
  protocol?: 'TCP' | 'UDP';
  /** Go through the cluster IP, if there is one. */
  viaClusterIp?: boolean;
  /** `port` is the Service's own number, and never that of a `targetPort`. */
  onlyByNumber?: true;
}

type PortQuery = Pick<ServiceQuery, 'port' | 'protocol' | 'onlyByNumber'>;

export interface ServiceFault {
  reason: Reason;
  /** A clause with no capital or full stop. */
  clause: string;
  fix: string;
}

/** `place` names the Service port, and is the same whether a rule gives its name or its number. */
export type Resolution = { place: string; target: Target } | { fault: ServiceFault };

const FEW_PORTS = 8;

/** Keeps an index only where that pays: most objects have a port or two, and there may be very many objects. */
function indexOfPorts<O extends { ports: unknown[] }, T>(index: (object: O) => T): (object: O) => T {
  const kept = oncePerObject(index);
  return (object) => (object.ports.length > FEW_PORTS ? kept(object) : index(object));
}

/** A Service's ports, by protocol and each way of naming them. Of two ports with one name, the first has it. */
const portsOf = indexOfPorts(({ ports }: Service) => {
  const byName = new Map<string, ServicePort>();
  for (const port of ports.toReversed()) {
    for (const name of [FIRST_PORT, port.port, port.targetPort, port.name])
      byName.set(`${port.protocol} ${name}`, port);
  }
  return byName;
});

/** Which port of a Service a target of pods stands for. */
interface PodsKey {
  service: string;
  protocol: string;
  portName: string;
  /** The `targetPort`, if that is a number. */
  targetPort?: number;
}

function podsKey(service: string, { protocol, name, targetPort }: ServicePort): string {
  return `${service} ${protocol} ${name} ${typeof targetPort === 'number' ? targetPort : ''}`;
}

function parsePodsKey(key: string): PodsKey {
  const [service = '', protocol = '', portName = '', targetPort] = key.split(' ');
  return { service, protocol, portName, targetPort: Number(targetPort) || undefined };
}

/** A slice's port numbers, by protocol and then by name. */
const numbersOf = indexOfPorts(({ ports }: EndpointSlice) => {
  const byProtocol = new Map<string, Map<string, number>>();
  for (const { protocol, name, port } of ports) {
    byProtocol.set(protocol, (byProtocol.get(protocol) ?? new Map()).set(name, port));
  }
  return byProtocol;
});

/** Where a slice's pods listen. A slice made by hand often lacks the port's name, which ingress-nginx forgives. */
function portsIn(slice: EndpointSlice, { protocol, portName, targetPort }: PodsKey): number[] {
  const onTargetPort = targetPort === undefined ? [] : [targetPort];
  if (slice.ports.length === 0) return onTargetPort;
  const numbers = numbersOf(slice).get(protocol);
  if (!numbers) return [];
  const named = numbers.get(portName);
  if (named !== undefined) return [named];
  return portName === '' ? [...numbers.values()].slice(0, FEW_PORTS) : onTargetPort;
}

export function portNumbered(service: Service, { port, protocol = 'TCP' }: PortQuery): ServicePort | undefined {
  return service.ports.find((one) => one.port === Number(port) && one.protocol === protocol);
}

function findPort(service: Service, query: PortQuery): ServicePort | undefined {
  if (query.onlyByNumber) return portNumbered(service, query);
  return portsOf(service).get(`${query.protocol ?? 'TCP'} ${query.port}`);
}

/** Every way in which a rule can name the port that it names as `written`. */
export function spellingsOfPort(service: Service | undefined, written: string): string[] {
  const port = service && findPort(service, { port: written });
  if (!port) return [written];
  const spellings = [port.port, port.targetPort, port.name].map(String);
  return spellings.filter((spelling) => findPort(service, { port: spelling }) === port);
}

const MAX_OFFERED_PORTS = 20;

function missingPort(service: Service, query: ServiceQuery): Resolution {
  const first = service.ports.slice(0, MAX_OFFERED_PORTS);
  const offered = first.map(({ name, port }) => (name ? `${port} (${name})` : port)).join(', ');
  const clause = `the Service ${query.service} has no ${query.protocol ?? 'TCP'} port ${query.port}`;
  return { fault: { reason: 'MissingPort', clause, fix: offered ? `Name one of: ${offered}.` : 'Give it a port.' } };
}

function servers(place: string, query: ServiceQuery, list: Endpoint[], options: ReferenceOptions): Resolution {
  try {
    for (const { address, port } of list) {
      checkHost(address, options);
      checkPort(port, options);
    }
    return { place, target: { kind: 'servers', servers: list } };
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return {
      fault: { reason: 'InvalidValue', clause: `the Service ${query.service} ${error.message}`, fix: error.fix },
    };
  }
}

function resolveExternalName(service: Service, query: ServiceQuery, options: ReferenceOptions): Resolution {
  if (options.disableExternalName) {
    const clause = `the Service ${query.service} is an ExternalName, which --disable-svc-external-name forbids`;
    return { fault: { reason: 'InvalidValue', clause, fix: 'Use a Service with endpoints.' } };
  }
  const listed = findPort(service, query);
  const port = typeof listed?.targetPort === 'number' ? listed.targetPort : (listed?.port ?? Number(query.port));
  if (!(port > 0)) return missingPort(service, query);
  // A final dot is how a name is kept from the search list. An IP address needs none.
  const { externalName = '' } = service;
  const address =
    isIP(externalName.slice(0, -1)) && externalName.endsWith('.') ? externalName.slice(0, -1) : externalName;
  return servers(`${query.service}:${port}/external`, query, [{ address, port }], options);
}

export function resolveService(read: Reader, references: References, query: ServiceQuery): Resolution {
  const { options } = references;
  const service = read.get(references.services, query.service);
  if (!service) {
    const clause = `the Service ${query.service} does not exist`;
    return { fault: { reason: 'MissingService', clause, fix: 'Create it, or correct the name.' } };
  }
  if (service.type === 'ExternalName') return resolveExternalName(service, query, options);
  const port = findPort(service, query);
  if (!port) return missingPort(service, query);
  const place = `${query.service}:${port.port}${query.protocol === 'UDP' ? '/udp' : ''}`;
  if (query.viaClusterIp && service.clusterIP && !options.fromFiles) {
    return {
      place: `${place}/cluster-ip`,
      target: { kind: 'servers', servers: [{ address: service.clusterIP, port: port.port }] },
    };
  }
  const key = podsKey(query.service, port);
  if (options.fromFiles) {
    const endpoints = endpointsOf(read, references.slices, { key });
    const needsLookUp = ({ address, port }: Endpoint): boolean =>
      !isIP(address) || options.reservedPorts.includes(port);
    if (endpoints.some(needsLookUp)) return servers(`${place}/named`, query, endpoints, options);
  }
  if (service.prefersClose) return { place, target: { kind: 'pods', key, prefersZone: 'own' } };
  return { place, target: options.obeysHints ? { kind: 'pods', key, prefersZone: 'hinted' } : { kind: 'pods', key } };
}

/** The addresses in use behind a target of pods. A cluster's slices of DNS names are left out. */
export function podsOf(read: Reader, slices: References['slices'], target: PodsTarget): Endpoint[] {
  return endpointsOf(read, slices, target).filter(({ address }) => isIP(address) !== 0);
}

/** Whether `podsOf` would give any, without listing them. */
export function hasPods(read: Reader, slices: References['slices'], key: string): boolean {
  return slicesBehind(read, slices, key).some(({ slice }) =>
    slice.endpoints.some(({ address }) => isIP(address) !== 0),
  );
}

function slicesBehind(
  read: Reader,
  slices: References['slices'],
  key: string,
): { slice: EndpointSlice; port: number }[] {
  const wanted = parsePodsKey(key);
  return (read.get(slices, wanted.service) ?? []).flatMap((slice) =>
    portsIn(slice, wanted).map((port) => ({ slice, port })),
  );
}

/**
 * The endpoints of all slices, each once: a pod may stand in two slices while it moves. As in kube-proxy, those that are
 * terminating count only when none is ready.
 */
function endpointsOf(
  read: Reader,
  slices: References['slices'],
  { key, prefersZone }: Omit<PodsTarget, 'kind'>,
): Endpoint[] {
  const [ready, terminating] = [new Map<string, Endpoint>(), new Map<string, Endpoint>()];
  for (const { slice, port } of slicesBehind(read, slices, key)) {
    for (const endpoint of endpointsIn(slice, port, prefersZone)) {
      (endpoint.terminating ? terminating : ready).set(`${endpoint.address} ${port}`, endpoint);
    }
  }
  return [...(ready.size > 0 ? ready : terminating).values()];
}

/** As in ingress-nginx, a slice's hints count only if each of its ready endpoints has one. */
function endpointsIn({ endpoints }: EndpointSlice, port: number, prefersZone: PodsTarget['prefersZone']): Endpoint[] {
  const isHinted = prefersZone && endpoints.every(({ forZones, terminating }) => forZones ?? terminating);
  return endpoints.map(({ zone, forZones, ...endpoint }) => {
    const own = prefersZone === 'own' && zone ? [zone] : undefined;
    const zones = isHinted ? forZones : own;
    return zones ? { ...endpoint, port, zones } : { ...endpoint, port };
  });
}
