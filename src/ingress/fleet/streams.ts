import type { Reader } from '../../incremental/reader.ts';
import { MAIN_FLEET } from '../../model/fleet.ts';
import type { StreamPort } from '../../model/port.ts';
import type { Problem } from '../../model/problem.ts';
import type { ReadonlyObjects } from '../../objects/objects.ts';
import type { References } from '../../references/references.ts';
import { resolveService } from '../../references/services.ts';
import { PLAIN_SETTINGS } from '../../references/targets.ts';
import { isUnreadable, unreadableConfigMap } from '../../references/unreadable.ts';
import { ValueError } from '../../references/value-error.ts';
import type { ControllerOptions } from '../controller-options.ts';
import { connectionOptions, streamAttemptsOf } from '../features/connections.ts';
import { withEjectionSetting } from '../features/ejection.ts';
import type { Values } from '../options/values.ts';
import { valueIn } from '../options/values.ts';
import { serviceBackend } from '../routes/backends.ts';

/** Each port is a listener of its own in Envoy. */
const MAX_PORTS = 2000;
/** `namespace/service:port[:PROXY[:PROXY]]`. The first PROXY expects that header, and the second sends it. */
const ENTRY = /^([a-z0-9-]+\/[a-z0-9-]+):([a-z0-9-]+)(?::(PROXY)?(?::(PROXY)?)?)?$/i;

export function streamPortName(protocol: StreamPort['kind'], port: number | ''): string {
  return `${protocol}-${port}`;
}

function parseStream(
  protocol: StreamPort['kind'],
  name: string,
  text: string,
  read: Reader,
  lookups: References,
  controller: ControllerOptions,
  settings: Values,
): Pick<StreamPort, 'kind' | 'name' | 'bind' | 'shares' | 'proxyProtocol'> {
  const port = /^[1-9]\d{0,4}$/.test(name) ? Number(name) : 0;
  if (port === 0 || port > 65_535) throw new ValueError('The key is not a port', 'Write a number from 1 to 65535.');
  const taken = [controller.httpPort, controller.httpsPort, ...controller.reservedPorts];
  if (protocol === 'tcp' && taken.includes(port)) {
    throw new ValueError('The proxy uses this port itself', 'Use another.');
  }
  const [, service, servicePort, expectsHeader, sendsHeader] = ENTRY.exec(text.trim()) ?? [];
  if (!service || !servicePort) throw new ValueError('The value names no Service', 'Write namespace/service:port.');

  const resolution = resolveService(read, lookups, {
    service,
    port: servicePort,
    protocol: protocol === 'tcp' ? 'TCP' : 'UDP',
  });
  if ('fault' in resolution) {
    const { clause, fix, reason } = resolution.fault;
    throw new ValueError(clause.replace(/^t/, 'T'), fix, reason);
  }
  const proxyProtocol = protocol === 'tcp' && sendsHeader ? true : undefined;
  const backend = serviceBackend(`${service}:${servicePort}`, resolution, {
    ...withEjectionSetting(PLAIN_SETTINGS, settings),
    protocol: 'stream',
    proxyProtocol,
  });
  const takesHeader = protocol === 'tcp' && expectsHeader !== undefined;
  const shares = [{ backend, weight: 1 }];
  return { kind: protocol, name: streamPortName(protocol, port), bind: port, shares, proxyProtocol: takesHeader };
}

/** The ports that `--tcp-services-configmap` and `--udp-services-configmap` open. */
export function buildStreamPorts(
  read: Reader,
  objects: ReadonlyObjects,
  lookups: References,
  controller: ControllerOptions,
  settings: Values,
): { ports: StreamPort[]; problems: Problem[] } {
  const common = {
    fleet: MAIN_FLEET,
    idleSeconds: valueIn(settings, connectionOptions.streamTimeout),
    attempts: streamAttemptsOf(settings),
  };
  const { tcpServicesConfigMap: tcp, udpServicesConfigMap: udp } = controller;
  const ports: StreamPort[] = [];
  const problems: Problem[] = [];
  for (const protocol of ['tcp', 'udp'] as const) {
    const key = protocol === 'tcp' ? tcp : udp;
    const data = key === undefined ? {} : (read.get(objects.configMaps, key)?.data ?? {});
    if (key !== undefined && isUnreadable(read, objects, 'ConfigMap', key)) {
      problems.push(unreadableConfigMap(key, 'A new Envoy does not open its ports.'));
    }
    const names = Object.keys(data).sort();
    const object = { kind: 'ConfigMap', key: key ?? '' } as const;
    if (names.length > MAX_PORTS) {
      const message = `It has more than ${MAX_PORTS} entries. The ports of the others stay closed.`;
      problems.push({ object, field: 'data', reason: 'TooLarge', message, fix: 'Remove some. See docs/limits.md.' });
    }
    for (const name of names.slice(0, MAX_PORTS)) {
      const origin = { object, field: `data[${name}]` };
      try {
        const stream = parseStream(protocol, name, data[name] ?? '', read, lookups, controller, settings);
        ports.push({ ...common, origin, ...stream });
      } catch (error) {
        if (!(error instanceof ValueError)) throw error;
        const message = `${error.message}. The port stays closed.`;
        problems.push({ ...origin, reason: error.reason, message, fix: error.fix });
      }
    }
  }
  return { ports, problems };
}
