// The changes to each Gateway.

import type { Translation } from '../../translation/build-model.ts';
import { type GatewayPort, gatewayPortsOf } from '../gateways/ports.ts';
import { type Change, paired, typeOf } from './change.ts';
import { detailsOf } from './details.ts';
import { handshakeChanges, hostChangesOnPort, nameOfPort, streamPortChanges } from './gateway-ports.ts';
import { describeNamespaces, listenerChanges, listenersByGateway, type NamedListeners } from './listeners.ts';

interface ServedGateway {
  /** What the model does not hold, such as what it asks of its pods and its Service. */
  view: object;
  listeners?: NamedListeners;
  ports: Map<string, GatewayPort>;
}

function gatewaysOf(translation: Translation): Map<string, ServedGateway> {
  const { gatewayApi } = translation;
  const gateways = new Map<string, ServedGateway>();
  if (!gatewayApi) return gateways;
  const listeners = listenersByGateway(gatewayApi);
  for (const [key, { spec }] of gatewayApi.gateways.entries()) {
    const { addresses = [], infrastructure: { labels = {}, annotations = {} } = {} } = spec;
    const parameters = (gatewayApi.checkedGateways.get(key)?.parameters ?? []).flatMap((one) => Object.entries(one));
    const view = {
      class: spec.gatewayClassName,
      addresses: addresses.map(({ type, value }) => value ?? `any ${type}`),
      allowedListeners: describeNamespaces(spec.allowedListeners?.namespaces ?? { from: 'None' }),
      labels,
      annotations,
      parameters: Object.fromEntries(parameters.map(([name, value]) => [name, JSON.stringify(value)])),
    };
    gateways.set(key, { view, listeners: listeners.get(key), ports: new Map() });
  }
  for (const port of gatewayPortsOf(translation)) gateways.get(port.port.fleet)?.ports.set(nameOfPort(port), port);
  return gateways;
}

/** A route usually attaches to both HTTP and HTTPS, and is then told once. */
function joinPorts(byPort: readonly [port: number, changes: Change[]][]): Change[] {
  const joined = new Map<string, Change & { ports: number[] }>();
  for (const [port, changes] of byPort) {
    const repeats = new Map<string, number>();
    for (const change of changes) {
      // Two routes read alike if they differ only in a value that is not shown.
      const words = JSON.stringify(change);
      repeats.set(words, (repeats.get(words) ?? 0) + 1);
      const key = `${repeats.get(words)} ${words}`;
      joined.set(key, { ...change, ports: [...(joined.get(key)?.ports ?? []), port] });
    }
  }
  const byPorts = new Map<string, Change[]>();
  for (const change of joined.values()) {
    const alike = byPorts.get(change.ports.join()) ?? [];
    alike.push(change);
    byPorts.set(change.ports.join(), alike);
  }
  return [...byPorts.values()].flat();
}

function changesOfGateway(old: ServedGateway | undefined, next: ServedGateway | undefined): Change[] {
  const details = old && next ? detailsOf(old.view, next.view) : [];
  const own: Change = { type: typeOf(old, next), subject: 'gateway', details };
  const ports = paired(old?.ports ?? new Map<string, GatewayPort>(), next?.ports ?? new Map());
  const onPorts = ports.map(([, before, after]): [number, Change[]] => [
    (after ?? before)?.number ?? 0,
    [...handshakeChanges(before, after), ...hostChangesOnPort(before, after)],
  ]);
  return [
    ...(own.type === 'changed' && details.length === 0 ? [] : [own]),
    ...listenerChanges(old?.listeners, next?.listeners),
    ...ports.flatMap(([, before, after]) => streamPortChanges(before, after)),
    ...joinPorts(onPorts),
  ];
}

export function gatewayChanges(old: Translation, next: Translation): Change[] {
  const gateways = paired(gatewaysOf(old), gatewaysOf(next)).sort(([left], [right]) => (left < right ? -1 : 1));
  return gateways.flatMap(([gateway, before, after]) =>
    changesOfGateway(before, after).map((change) => ({ ...change, gateway })),
  );
}
