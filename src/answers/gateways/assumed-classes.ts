import type { Snapshot } from '../../translation/snapshot.ts';
import type { Inventory } from '../survey/inventory.ts';

/** A tenant often may not list GatewayClasses. Those that are named after Portico are then taken to be its own. */
export function assumeGatewayClasses({ controller, objects }: Snapshot, { objects: seen }: Inventory): void {
  const { gatewayController: controllerName } = controller;
  if (controllerName === undefined || seen.unlisted.get('gatewayClasses') !== 'forbidden') return;
  for (const { spec } of seen.gateways.values()) {
    const name = spec.gatewayClassName;
    if (!name.includes('portico')) continue;
    objects.gatewayClasses.set(name, { namespace: '', name, created: '', generation: 1, spec: { controllerName } });
  }
}
