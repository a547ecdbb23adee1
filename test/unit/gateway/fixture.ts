// The translation of Gateway API's objects, as a controller in a cluster makes it.

import { wantedStatuses } from '../../../src/gateway/status/wanted.ts';
import type { ControllerOptions } from '../../../src/ingress/controller-options.ts';
import { kindNamed } from '../../../src/objects/kinds.ts';
import { inputOf } from '../../../src/objects/objects.ts';
import { CONTROLLER_NAME, gatewayClass } from '../../rig/gateway-objects.ts';
import { World } from '../ingress/fixture.ts';

/** Such as `Accepted` for one that holds with its usual reason, and `!Accepted:NotAllowed` for one that does not. */
export function spellConditions(conditions = []): string[] {
  return conditions.map(
    ({ type, status, reason }) => `${status === 'True' ? '' : '!'}${type}${reason === type ? '' : `:${reason}`}`,
  );
}

/** It begins with the GatewayClass `portico`, and the Service `app`. */
export class GatewayWorld extends World {
  readonly wanted = wantedStatuses(this.graph, this.translation.gatewayApi);

  constructor(controller: Partial<ControllerOptions> = {}) {
    super({ gatewayController: CONTROLLER_NAME, ...controller });
    this.apply(gatewayClass()).service('app');
  }

  remove({ kind, metadata: { namespace, name } }): this {
    inputOf(this.objects, kindNamed(kind)).set(namespace ? `${namespace}/${name}` : name, undefined);
    return this;
  }

  status(collection: string, key: string) {
    this.graph.settle();
    return this.wanted[collection].get(key);
  }

  /** For each of its parents. */
  routeConditions(key: string, collection = 'httpRoutes'): string[][] | undefined {
    return this.status(collection, key)?.parents.map(({ conditions }) => spellConditions(conditions));
  }

  /** By the listeners' names: the conditions that tell of a fault. */
  listenerFaults(key: string, collection = 'gateways'): Record<string, string[]> {
    const isFault = (spelt: string) => spelt.includes(':') && spelt !== '!Conflicted:NoConflicts';
    const { listeners } = this.status(collection, key);
    return Object.fromEntries(
      listeners.map(({ name, conditions }) => [name, spellConditions(conditions).filter(isFault)]),
    );
  }

  /** The Services that a Gateway's Envoys get a cluster for. */
  backendsOf(fleet: string): string[] {
    return [...this.model.backends.values()]
      .filter(({ fleets }) => fleets.includes(fleet))
      .map(({ label }) => label)
      .sort();
  }
}
