// From objects as the API spells them to the fields in use. A manifest may lack the API server's defaults, so they
// are applied here.
import type {
  V1ConfigMap,
  V1Endpoint,
  V1EndpointSlice,
  V1Ingress,
  V1IngressBackend,
  V1IngressClass,
  V1IngressRule,
  V1IngressTLS,
  V1Namespace,
  V1Secret,
  V1Service,
  V1ServicePort,
} from '@kubernetes/client-node';
import type { ApiObject } from './api-resource.ts';
import { objectKey } from './keys.ts';
import type {
  ConfigMap,
  EndpointSlice,
  HeldStatus,
  Ingress,
  IngressBackend,
  IngressClass,
  IngressRule,
  IngressTls,
  LoadBalancerStatus,
  Namespace,
  PathType,
  Secret,
  Service,
  ServicePort,
  SliceEndpoint,
} from './types.ts';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const DEFAULT_CLASS = 'ingressclass.kubernetes.io/is-default-class';
const SERVICE_NAME = 'kubernetes.io/service-name';
export const DEFAULT_NAMESPACE = 'default';

/** Kubernetes gives the last the zone's hints too, for a node without a pod. Portico goes by those alone. */
export const TRAFFIC_DISTRIBUTIONS = ['PreferClose', 'PreferSameZone', 'PreferSameNode'] as const;

// Shared by every object that has none, and frozen because of it.
const NO_ITEMS = Object.freeze([]) as never[];
const NO_ENTRIES: Record<string, string> = Object.freeze({});
const NO_ADDRESSES: LoadBalancerStatus = Object.freeze({ loadBalancer: { ingress: null } });

export function trimIngress({ metadata, spec }: V1Ingress): Ingress {
  const ingress: Ingress = {
    namespace: metadata?.namespace || DEFAULT_NAMESPACE,
    name: metadata?.name ?? '',
    created: timestamp(metadata?.creationTimestamp),
    annotations: trimAnnotations(metadata?.annotations),
    tls: mapItems(spec?.tls, trimTls),
    rules: mapItems(spec?.rules, trimRule),
  };
  if (spec?.ingressClassName) ingress.className = spec.ingressClassName;
  if (spec?.defaultBackend) ingress.defaultBackend = trimBackend(spec.defaultBackend);
  return ingress;
}

export function trimIngressStatus({ status }: V1Ingress): LoadBalancerStatus {
  const ingress = status?.loadBalancer?.ingress;
  return ingress?.length ? { loadBalancer: { ingress } } : NO_ADDRESSES;
}

export function heldStatusOf<S>({ metadata }: ApiObject, status: S): HeldStatus<S> {
  const statusOwners = metadata?.managedFields?.filter((entry) => entry.subresource === 'status');
  return {
    uid: metadata?.uid ?? '',
    resourceVersion: metadata?.resourceVersion ?? '',
    managers: mapItems(statusOwners, (entry) => entry.manager ?? ''),
    status,
  };
}

export function trimIngressClass({ metadata, spec }: V1IngressClass): IngressClass {
  const ingressClass: IngressClass = {
    name: metadata?.name ?? '',
    controller: spec?.controller ?? '',
    isDefault: metadata?.annotations?.[DEFAULT_CLASS] === 'true',
  };
  const parameters = spec?.parameters;
  if (parameters?.kind === 'ConfigMap' && !parameters.apiGroup && parameters.namespace) {
    ingressClass.parametersConfigMap = objectKey(parameters.namespace, parameters.name);
  }
  return ingressClass;
}

export function trimService({ spec, status }: V1Service): Service {
  const service: Service = { type: spec?.type || 'ClusterIP', ports: mapItems(spec?.ports, trimServicePort) };
  if (spec?.clusterIP && spec.clusterIP !== 'None') service.clusterIP = spec.clusterIP;
  if (spec?.externalName) service.externalName = spec.externalName;
  if (spec?.externalIPs?.length) service.externalIPs = spec.externalIPs;
  if (TRAFFIC_DISTRIBUTIONS.some((known) => known === spec?.trafficDistribution)) service.prefersClose = true;
  const loadBalancerAddresses = addressesIn(status?.loadBalancer?.ingress);
  if (loadBalancerAddresses.length > 0) service.loadBalancerAddresses = loadBalancerAddresses;
  return service;
}

/** `undefined` for a slice that belongs to no Service. */
export function trimEndpointSlice({ metadata, ports, endpoints }: V1EndpointSlice): EndpointSlice | undefined {
  const service = metadata?.labels?.[SERVICE_NAME];
  if (!service) return undefined;
  const numbered = ports?.filter(({ port }) => typeof port === 'number');
  const usable = endpoints?.flatMap(trimEndpoint);
  return {
    service: objectKey(metadata?.namespace || DEFAULT_NAMESPACE, service),
    ports: mapItems(numbered, ({ name, port, protocol }) => ({
      name: name ?? '',
      port: port as number,
      protocol: protocol || 'TCP',
    })),
    endpoints: mapItems(usable, (endpoint) => endpoint),
  };
}

/** kube-proxy takes only an endpoint's first address, but ingress-nginx takes all, and slices made by hand rely on it. */
function trimEndpoint({ addresses, conditions, zone, hints }: V1Endpoint): SliceEndpoint[] {
  const isReady = conditions?.ready !== false;
  const stillServes = conditions?.terminating === true && conditions.serving !== false;
  if (!isReady && !stillServes) return [];
  // As in kube-proxy, zones do not count among the pods of last resort.
  if (!isReady) return mapItems(addresses, (address) => ({ address, terminating: true }));
  const forZones = mapItems(hints?.forZones, ({ name }) => name);
  return mapItems(addresses, (address) => {
    const endpoint: SliceEndpoint = zone ? { address, zone } : { address };
    return forZones.length > 0 ? { ...endpoint, forZones } : endpoint;
  });
}

export function trimSecret({ metadata, data, stringData }: V1Secret): Secret {
  const decoded = Object.entries(data ?? NO_ENTRIES).map(([key, value]) => [key, fromBase64(value)]);
  return { ...(metadata?.uid && { uid: metadata.uid }), data: { ...Object.fromEntries(decoded), ...stringData } };
}

export function trimConfigMap({ data }: V1ConfigMap): ConfigMap {
  return { data: data ?? NO_ENTRIES };
}

export function trimNamespace({ metadata }: V1Namespace): Namespace {
  return { labels: metadata?.labels ?? NO_ENTRIES };
}

function mapItems<S, T>(items: readonly S[] | undefined, trim: (item: S) => T): T[] {
  return items?.length ? items.map(trim) : NO_ITEMS;
}

/** client-node's types say `Date`, where raw JSON has text. */
export function timestamp(time: Date | string | undefined): string {
  return time instanceof Date ? time.toISOString().replace('.000Z', 'Z') : (time ?? '');
}

function trimAnnotations(annotations: Record<string, string> | undefined): Record<string, string> {
  const kept = Object.entries(annotations ?? NO_ENTRIES).filter(([name]) => name !== LAST_APPLIED);
  return kept.length === 0 ? NO_ENTRIES : Object.fromEntries(kept);
}

function trimTls({ hosts, secretName }: V1IngressTLS): IngressTls {
  return secretName ? { hosts: hosts ?? NO_ITEMS, secretName } : { hosts: hosts ?? NO_ITEMS };
}

function trimRule({ host, http }: V1IngressRule): IngressRule {
  return {
    host: host ?? '',
    paths: mapItems(http?.paths, ({ path, pathType, backend }) => ({
      path: path ?? '',
      pathType: trimPathType(pathType),
      backend: trimBackend(backend),
    })),
  };
}

function trimPathType(pathType: string | undefined): PathType {
  if (pathType === 'Exact') return 'Exact';
  return pathType === 'Prefix' ? 'Prefix' : 'ImplementationSpecific';
}

function trimBackend({ service }: V1IngressBackend): IngressBackend {
  if (!service) return 'resource';
  return { service: service.name, port: service.port?.name || (service.port?.number ?? 0) };
}

function trimServicePort({ name, port, targetPort, protocol, appProtocol }: V1ServicePort): ServicePort {
  const trimmed = { name: name ?? '', port, targetPort: targetPort || port, protocol: protocol || 'TCP' };
  return appProtocol ? { ...trimmed, appProtocol } : trimmed;
}

/** The IPs and names in `status.loadBalancer.ingress`. */
export function addressesIn(entries: LoadBalancerStatus['loadBalancer']['ingress'] | undefined): string[] {
  const addresses = entries?.flatMap(({ ip, hostname }) => [ip, hostname]);
  return mapItems(addresses?.filter(Boolean), String);
}

function fromBase64(value: string | null): string {
  return Buffer.from(value ?? '', 'base64').toString('utf8');
}
