import { certificateSecret } from '../envoy/names.ts';
import type { ControllerOptions } from '../ingress/controller-options.ts';
import { streamPortName } from '../ingress/fleet/streams.ts';
import { MAIN_FLEET } from '../model/fleet.ts';
import type { Objects } from '../objects/objects.ts';
import type { Translation } from '../translation/build-model.ts';
import type { IsWaiting } from '../xds/waiting.ts';

/** The resources that depend on a Secret or ConfigMap that cannot be read. */
export function whatWaits(
  objects: Objects,
  { model, hostBuilders }: Translation,
  options: ControllerOptions,
): ((fleet: string) => IsWaiting) | undefined {
  const unreadable = [...objects.unreadable.values()];
  if (unreadable.length === 0) return undefined;
  const [hosts, secrets] = [new Set<string>(), new Set<string>()];
  const listenerPrefixes: string[] = [];
  for (const { kind, key } of unreadable) {
    for (const cell of (kind === 'Secret' ? objects.secrets : objects.configMaps).dependents(key)) {
      if (cell.owner === hostBuilders) hosts.add(cell.key);
      if (cell.owner === model.certificates) secrets.add(certificateSecret(cell.key));
    }
    if (kind === 'ConfigMap' && key === options.tcpServicesConfigMap) listenerPrefixes.push(streamPortName('tcp', ''));
    if (kind === 'ConfigMap' && key === options.udpServicesConfigMap) listenerPrefixes.push(streamPortName('udp', ''));
  }
  return (fleet) => (kind, name) => {
    if (kind === 'secrets') return secrets.has(name);
    if (fleet !== MAIN_FLEET) return false;
    if (kind === 'scopes') return hosts.has(name);
    return kind === 'listeners' && listenerPrefixes.some((prefix) => name.startsWith(prefix));
  };
}
