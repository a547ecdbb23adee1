import { objectKey } from '../../objects/keys.ts';
import type { Objects } from '../../objects/objects.ts';
import type { Service } from '../../objects/types.ts';
import { routesIn, servicesOfRoute } from '../gateways/objects.ts';

/**
 * Services for the backends that Ingresses and routes name and the objects lack. Files often hold those alone, and a
 * route without a Service is only an error, which hides what its annotations or filters would do.
 */
export function standInServices(objects: Objects): Map<string, Service> {
  const { ingresses, services } = objects;
  const standIns = new Map<string, Service>();
  for (const { namespace, defaultBackend, rules } of ingresses.values()) {
    for (const backend of [defaultBackend, ...rules.flatMap(({ paths }) => paths.map((path) => path.backend))]) {
      if (backend === undefined || backend === 'resource') continue;
      const key = objectKey(namespace, backend.service);
      if (services.get(key)) continue;
      const service = standIns.get(key) ?? { type: 'ClusterIP', ports: [] };
      const [name, port] = typeof backend.port === 'string' ? [backend.port, 0] : ['', backend.port];
      service.ports.push({ name, port, targetPort: port, protocol: 'TCP' });
      standIns.set(key, service);
    }
  }
  for (const route of routesIn(objects)) {
    const protocol = route.object.kind === 'UDPRoute' ? 'UDP' : 'TCP';
    for (const { key, port } of servicesOfRoute(route).filter((named) => !services.get(named.key))) {
      const service = standIns.get(key) ?? { type: 'ClusterIP', ports: [] };
      service.ports.push({ name: `${protocol}-${port}`, port, targetPort: port, protocol });
      standIns.set(key, service);
    }
  }
  return standIns;
}
