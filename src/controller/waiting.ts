import { certificateSecret } from '../envoy/names.ts';
import type { ControllerOptions } from '../ingress/controller-options.ts';
import type { Translation } from '../ingress/translate.ts';
import type { Objects } from '../objects/types.ts';
import type { IsWaiting } from '../xds/waiting.ts';

/** The resources that depend on a Secret or ConfigMap that cannot be read. */
export function whatWaits(
  objects: Objects,
  { model, hostBuilders }: Translation,
  options: ControllerOptions,
): IsWaiting | undefined {
  const unreadable = [...objects.unreadable.values()];
  if (unreadable.length === 0) return undefined;
  const [hosts, secrets, protocols] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const { kind, key } of unreadable) {
    for (const cell of (kind === 'Secret' ? objects.secrets : objects.configMaps).dependents(key)) {
      if (cell.owner === hostBuilders) hosts.add(cell.key);
      if (cell.owner === model.certificates) secrets.add(certificateSecret(cell.key));
    }
    if (kind === 'ConfigMap' && key === options.tcpServicesConfigMap) protocols.add('tcp');
    if (kind === 'ConfigMap' && key === options.udpServicesConfigMap) protocols.add('udp');
  }
  return (kind, name) => {
    if (kind === 'scopes') return hosts.has(name);
    if (kind === 'secrets') return secrets.has(name);
    return kind === 'listeners' && [...protocols].some((protocol) => name.startsWith(`${protocol}-`));
  };
}
