import { certificateSecret } from '../envoy/names.ts';
import { sharedNamesOf } from '../gateway/shared/names.ts';
import type { GatewayTranslation } from '../gateway/translate.ts';
import type { Cell } from '../incremental/cell.ts';
import type { ControllerOptions } from '../ingress/controller-options.ts';
import { streamPortName } from '../ingress/fleet/streams.ts';
import { MAIN_FLEET } from '../model/fleet.ts';
import type { Objects } from '../objects/objects.ts';
import type { Translation } from '../translation/build-model.ts';
import { hostScopeOf } from '../xds/shards.ts';
import type { IsWaiting } from '../xds/waiting.ts';

/** The Gateways that the cell's value is a part of. */
function gatewaysOf({ owner, key }: Cell<unknown>, { owners, routes }: GatewayTranslation): string[] {
  if (owner === owners) return [owners.get(key)?.gateway ?? []].flat();
  const ofKind = Object.values(routes).find((collection) => collection === owner);
  return ofKind?.get(key)?.policyUses.map(({ gateway }) => gateway) ?? [];
}

/** The shared Gateway's hosts that the cell's route is attached for. Only they wait, since the Ingresses must not. */
function sharedHostsOf({ owner, key }: Cell<unknown>, { routes, shared }: GatewayTranslation): string[] {
  const ofKind = Object.values(routes).find((collection) => collection === owner);
  const names = ofKind?.get(key)?.attachments.flatMap(sharedNamesOf) ?? [];
  return names.flatMap((name) => shared?.served.get(name)?.host?.name ?? []);
}

/** The resources that depend on a Secret or ConfigMap that cannot be read. */
export function whatWaits(
  objects: Objects,
  { model, hostBuilders, gatewayApi }: Translation,
  options: ControllerOptions,
): ((fleet: string) => IsWaiting) | undefined {
  const unreadable = [...objects.unreadable.values()];
  if (unreadable.length === 0) return undefined;
  const [hosts, secrets, gateways] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const listenerPrefixes: string[] = [];
  for (const { kind, key } of unreadable) {
    for (const cell of (kind === 'Secret' ? objects.secrets : objects.configMaps).dependents(key)) {
      if (cell.owner === hostBuilders) hosts.add(cell.key);
      for (const gateway of gatewayApi ? gatewaysOf(cell, gatewayApi) : []) gateways.add(gateway);
      for (const host of gatewayApi ? sharedHostsOf(cell, gatewayApi) : []) hosts.add(host);
      if (cell.owner === model.certificates) secrets.add(certificateSecret(cell.key));
    }
    if (kind === 'ConfigMap' && key === options.tcpServicesConfigMap) listenerPrefixes.push(streamPortName('tcp', ''));
    if (kind === 'ConfigMap' && key === options.udpServicesConfigMap) listenerPrefixes.push(streamPortName('udp', ''));
  }
  return (fleet) => (kind, name) => {
    // Its chains, hosts and clusters all change with one listener or backend. Only its pods are still kept current.
    if (gateways.has(fleet)) return kind !== 'endpoints';
    if (kind === 'secrets') return secrets.has(name);
    if (fleet !== MAIN_FLEET) return false;
    if (kind === 'scopes') return hosts.has(hostScopeOf(name));
    return kind === 'listeners' && listenerPrefixes.some((prefix) => name.startsWith(prefix));
  };
}
