import { objectKey } from '../../objects/keys.ts';
import type { Objects } from '../../objects/objects.ts';
import type { Service } from '../../objects/types.ts';

/**
 * Services for the backends that Ingresses name and the objects lack. Files often hold Ingresses alone, and a route
 * without a Service is only a 503, which hides what its annotations would do.
 */
export function standInServices({ ingresses, services }: Objects): Map<string, Service> {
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
  return standIns;
}
