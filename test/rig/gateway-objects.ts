// Gateway API's objects in short form, complete with the API server's defaults. They are in `default` unless named
// as `NAMESPACE/NAME`.

const GROUP = 'gateway.networking.k8s.io';

export const CONTROLLER_NAME = 'portico.dev/gateway-controller';

function named(key: string) {
  const [name, namespace] = key.split('/').reverse();
  return { name, ...(namespace && { namespace }) };
}

export function gatewayApiObject(kind: string, key: string, spec: object, metadata = {}) {
  const place = kind === 'GatewayClass' ? {} : { namespace: 'default' };
  return { apiVersion: `${GROUP}/v1`, kind, metadata: { ...place, ...named(key), ...metadata }, spec };
}

export const coreRef = (kind: string, key: string) => ({ group: '', kind, ...named(key) });
export const parentRef = (key: string, more = {}) => ({ group: GROUP, kind: 'Gateway', ...named(key), ...more });
export const backendRef = (key: string, more = {}) => ({ ...coreRef('Service', key), port: 80, weight: 1, ...more });

export const gatewayClass = (name = 'portico', controllerName = CONTROLLER_NAME) =>
  gatewayApiObject('GatewayClass', name, { controllerName });

export const gateway = (key: string, listeners: object[], more = {}) =>
  gatewayApiObject('Gateway', key, { gatewayClassName: 'portico', listeners, ...more });

export const listenerSet = (key: string, parent: string, listeners: object[], metadata = {}) =>
  gatewayApiObject('ListenerSet', key, { parentRef: parentRef(parent), listeners }, metadata);

export const listener = (name: string, protocol: string, port: number, more = {}) => ({
  name,
  protocol,
  port,
  ...more,
});

export const terminating = (...secrets: string[]) => ({
  tls: { mode: 'Terminate', certificateRefs: secrets.map((key) => coreRef('Secret', key)) },
});

export const orDefaultCertificate = (...secrets: string[]) => ({
  tls: { ...terminating(...secrets).tls, options: { 'portico.dev/default-certificate': 'true' } },
});

export const PASSING_THROUGH = { tls: { mode: 'Passthrough' } };
export const FROM_ALL = { allowedRoutes: { namespaces: { from: 'All' } } };

interface ShortRoute {
  /** The key of a Gateway, or whole references. */
  parents: string | object[];
  hostnames?: string[];
  rules: object[];
  created?: string;
}

export function routeObject(kind: string, key: string, { parents, created, ...rest }: ShortRoute) {
  const parentRefs = typeof parents === 'string' ? [parentRef(parents)] : parents;
  return gatewayApiObject(kind, key, { parentRefs, ...rest }, created ? { creationTimestamp: created } : {});
}

export const prefix = (value: string, more = {}) => ({ path: { type: 'PathPrefix', value }, ...more });

/** A rule that sends all below a path to a Service. */
export const ruleTo = (service: string, path = '/', more = {}) => ({
  matches: [prefix(path)],
  backendRefs: [backendRef(service)],
  ...more,
});

export function filter(type: string, settings: object) {
  const field = { CORS: 'cors', URLRewrite: 'urlRewrite' }[type] ?? type[0].toLowerCase() + type.slice(1);
  return { type, [field]: settings };
}

export const referenceGrant = (key: string, fromKind: string, fromNamespace: string, to: object) =>
  gatewayApiObject('ReferenceGrant', key, {
    from: [{ group: GROUP, kind: fromKind, namespace: fromNamespace }],
    to: [{ group: '', ...to }],
  });

export const caConfigMap = (name: string, pem: string) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace: 'default', name },
  data: { 'ca.crt': pem },
});

export const backendTlsPolicy = (name: string, service: string, validation: object, metadata = {}) =>
  gatewayApiObject('BackendTLSPolicy', name, { targetRefs: [coreRef('Service', service)], validation }, metadata);
