// Kubernetes objects from short descriptions.
import type { Manifest } from './api.ts';
import type { Family } from './network.ts';

const ANNOTATION_PREFIX = 'nginx.ingress.kubernetes.io/';

export interface ServiceReference {
  service?: string;
  /** A number, or a port's name. */
  port?: number | string;
}

export interface ShortIngress extends ServiceReference {
  name: string;
  namespace?: string;
  host?: string;
  hosts?: string[];
  /** A key without a slash gets ingress-nginx's prefix. */
  annotations?: Record<string, string | number | boolean>;
  paths?: (string | (ServiceReference & { path: string; type?: string }))[];
  /** A Secret's name. */
  tls?: string;
  defaultBackend?: string | ServiceReference;
}

export interface ShortService {
  name: string;
  namespace: string;
  portName: string;
  port: number;
  targetPort: number;
  transport?: 'TCP' | 'UDP';
  family?: Family;
}

export function namespaceObject(name: string): Manifest {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
}

function fullAnnotations(short: ShortIngress['annotations'] = {}): Record<string, string> {
  const fullKey = (key: string): string => (key.includes('/') ? key : ANNOTATION_PREFIX + key);
  return Object.fromEntries(Object.entries(short).map(([key, value]) => [fullKey(key), String(value)]));
}

/** An Ingress of class `nginx`. `portOf` gives a Service's port where none is named. */
export function ingressObject(short: ShortIngress, portOf = (_service: string): number => 80): Manifest {
  const { name, namespace = 'default', defaultBackend, tls } = short;
  const backendOf = ({ service = short.service, port = short.port }: ServiceReference): object => {
    if (!service) throw new Error(`Ingress ${name} names no service`);
    return {
      service: { name: service, port: typeof port === 'string' ? { name: port } : { number: port ?? portOf(service) } },
    };
  };

  const hosts = short.hosts ?? (short.host ? [short.host] : undefined);
  const onlyDefaultBackend = defaultBackend && !hosts && !short.paths;
  const paths = (short.paths ?? (onlyDefaultBackend ? [] : ['/'])).map((given) => {
    const entry = typeof given === 'string' ? { path: given } : given;
    return { path: entry.path, pathType: entry.type ?? 'Prefix', backend: backendOf(entry) };
  });
  const http = paths.length > 0 ? { paths } : undefined;
  const fallback = typeof defaultBackend === 'string' ? { service: defaultBackend } : defaultBackend;

  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { namespace, name, annotations: fullAnnotations(short.annotations) },
    spec: {
      ingressClassName: 'nginx',
      defaultBackend: fallback && backendOf(fallback),
      tls: tls ? [{ hosts, secretName: tls }] : undefined,
      rules: onlyDefaultBackend ? undefined : (hosts ?? [undefined]).map((host) => ({ host, http })),
    },
  };
}

export function tlsSecretObject(namespace: string, name: string, pair: { cert: string; key: string }): Manifest {
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'kubernetes.io/tls',
    metadata: { namespace, name },
    data: { 'tls.crt': btoa(pair.cert), 'tls.key': btoa(pair.key) },
  };
}

export function serviceObject(service: ShortService): Manifest {
  const { namespace, name, portName, port, targetPort, transport = 'TCP', family = 'IPv4' } = service;
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { namespace, name },
    spec: { ipFamilies: [family], ports: [{ name: portName, port, targetPort, protocol: transport }] },
  };
}

/** The Service's pods, of which the first `ready` are ready. */
export function endpointSliceObject(service: ShortService, addresses: string[], ready = addresses.length): Manifest {
  const { namespace, name, portName, targetPort, transport = 'TCP', family = 'IPv4' } = service;
  return {
    apiVersion: 'discovery.k8s.io/v1',
    kind: 'EndpointSlice',
    addressType: family,
    metadata: { namespace, name: `${name}-pods`, labels: { 'kubernetes.io/service-name': name } },
    ports: [{ name: portName, port: targetPort, protocol: transport }],
    endpoints: addresses.map((address, index) => ({
      addresses: [address],
      conditions: { ready: index < ready, serving: index < ready, terminating: false },
    })),
  };
}
