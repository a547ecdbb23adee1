// Routes are written for the day when all that the Ingresses name exists and has pods, whatever is lacking today.

import { ANNOTATIONS } from '../../ingress/catalog.ts';
import { referenceKey } from '../../ingress/options/object-references.ts';
import { GATEWAY_KINDS } from '../../objects/gateway-api/kinds.ts';
import { objectKey } from '../../objects/keys.ts';
import { assumeBackends, assumePodsIfNoneAreListed } from '../explain/assumed-pods.ts';
import { assumedCertificateData } from '../gateways/assumed-certificates.ts';
import { copyOfInventory, type Inventory } from '../survey/inventory.ts';
import type { ControllerTranslation } from '../survey/survey.ts';
import { someOf } from '../terminal.ts';

/** Those that annotations name, and not those of `spec.tls`, for which the default certificate stands in. */
function lackingSecrets({ translation, objects }: ControllerTranslation): string[] {
  const named = [...translation.served.values()].flatMap(({ info: { values } }) =>
    Object.entries(values.byName)
      .filter(([name]) => ANNOTATIONS.get(name)?.names === 'Secret')
      .map(([, reference]) => referenceKey(values, String(reference))),
  );
  return [...new Set(named)].filter((key) => !objects.secrets.get(key)).sort();
}

function assumeSecrets({ objects }: Inventory, keys: readonly string[]): void {
  for (const key of keys) objects.secrets.set(key, { data: { ...assumedCertificateData(), auth: '' } });
}

/** Gives the Services that exist the numbered ports that rules name and they lack. */
function assumePorts({ objects }: Inventory, { translation }: ControllerTranslation): void {
  for (const { info, hostRules } of translation.served.values()) {
    for (const { backend } of hostRules.flatMap(({ paths }) => paths)) {
      const [key, port] = [objectKey(info.namespace, backend.service), backend.port];
      const service = objects.services.get(key);
      if (!service || service.type === 'ExternalName' || typeof port !== 'number') continue;
      if (service.ports.some((one) => one.port === port || one.targetPort === port)) continue;
      const added = { name: `port-${port}`, port, targetPort: port, protocol: 'TCP' };
      objects.services.set(key, { ...service, ports: [...service.ports, added] });
    }
  }
}

/** A move is judged as if Gateway API were installed and could be read, and had a class of this name. */
export function assumeGatewayApi({ objects, graph }: Inventory, name: string, controllerName = ''): void {
  for (const collection of [...Object.keys(GATEWAY_KINDS), 'routePolicies'])
    objects.unlisted.set(collection, undefined);
  if (!objects.gatewayClasses.get(name)) {
    objects.gatewayClasses.set(name, { namespace: '', name, created: '', generation: 1, spec: { controllerName } });
  }
  graph.settle();
}

/** So that hosts which have moved already are served on both sides of the proof. */
function assumeClassOfShared(inventory: Inventory, { controller: { options } }: ControllerTranslation): void {
  const className = inventory.objects.gateways.get(options.sharedGateway ?? '')?.spec.gatewayClassName;
  if (className) assumeGatewayApi(inventory, className, options.gatewayController);
}

export interface AssumedInventories {
  /** All that the Ingresses name exists, and has a pod. */
  complete: Inventory;
  /** As it is, where that can be told. Routes must answer as the Ingresses do now, too. */
  present?: Inventory;
  notes: string[];
}

export function assumedInventoriesOf(inventory: Inventory, side: ControllerTranslation): AssumedInventories {
  const lacking = lackingSecrets(side);
  const complete = copyOfInventory(inventory, side.objects);
  assumeSecrets(complete, lacking);
  assumePorts(complete, side);
  assumeClassOfShared(complete, side);
  complete.graph.settle();
  assumeBackends(complete.objects);
  complete.graph.settle();

  const holds = (name: 'secrets' | 'services' | 'endpointSlices'): boolean =>
    inventory.cluster !== undefined || !side.objects[name].values().next().done;
  // Files that list Secrets or even pods are taken at their word.
  const isWhole = holds('secrets') || holds('endpointSlices');
  const unseen = lacking.filter((key) => !isWhole || inventory.refused.has(`Secret ${key}`));
  const notes =
    unseen.length > 0 ? [`The Secret ${someOf(unseen)} could not be seen, and is assumed to be sound.`] : [];
  if (!holds('services')) {
    return {
      complete,
      notes: ['The files hold no Service, so those that the Ingresses name are assumed to have those ports.', ...notes],
    };
  }
  const present = copyOfInventory(inventory, side.objects);
  assumeSecrets(present, unseen);
  assumeClassOfShared(present, side);
  if (!holds('endpointSlices')) assumePodsIfNoneAreListed(present.objects);
  present.graph.settle();
  return { complete, present, notes };
}
