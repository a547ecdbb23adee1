// Which controller's Ingresses are converted, and which Gateway their routes attach to.

import { DEFAULT_GATEWAY_CONTROLLER } from '../../gateway/options.ts';
import { DEFAULT_INGRESS_CLASS } from '../../ingress/controller-options.ts';
import { classNameOf } from '../../ingress/parse/classes.ts';
import { objectKey } from '../../objects/keys.ts';
import type { ReadonlyObjects } from '../../objects/objects.ts';
import { DEFAULT_NAMESPACE } from '../../objects/trim.ts';
import { UserError } from '../../support/errors.ts';
import { isFromServiceList, serves } from '../survey/claims.ts';
import type { Inventory } from '../survey/inventory.ts';
import type { InstalledController, Survey } from '../survey/survey.ts';
import type { CommandLine } from '../survey/workload-flags.ts';
import { DNS_TARGET } from './objects/annotations.ts';
import type { TargetGateway } from './objects/listeners.ts';
import type { SourceHost } from './rules/draft.ts';

const USUAL_NAME = 'portico';

/**
 * In files, an Ingress without a class counts as served, so that it is checked. A route for it could publish what is
 * not served today, so here it counts only if none has a class.
 */
function withoutGuessedClass(
  controller: InstalledController,
  { objects, cluster }: Inventory,
  { given }: CommandLine,
): InstalledController {
  const { workload, options } = controller;
  const hasClasses = [...objects.ingresses.values()].some((ingress) => classNameOf(ingress) !== undefined);
  if (workload || cluster || given.watchIngressWithoutClass || !hasClasses) return controller;
  return { ...controller, options: { ...options, classes: { ...options.classes, withoutClass: false } } };
}

/** Each controller has an address of its own, and one Gateway for all would publish what is meant to be internal. */
export function chooseController({ chosen, inventory }: Survey, commandLine: CommandLine): InstalledController {
  const { objects } = inventory;
  const ingresses = [...objects.ingresses.values()].filter((ingress) => !isFromServiceList(ingress));
  const all = chosen.map((controller) => withoutGuessedClass(controller, inventory, commandLine));
  const busy = all.filter((controller) => ingresses.some((ingress) => serves(controller, ingress, objects)));
  const controller =
    busy.find(({ options }) => options.sharedGateway) ??
    busy.find(({ options }) => options.classes.ingressClass === DEFAULT_INGRESS_CLASS) ??
    busy[0] ??
    all[0];
  if (controller && ingresses.length > 0) return controller;
  throw new UserError(
    'There is no Ingress of Portico or ingress-nginx to convert. portico list says who serves which.',
  );
}

export function gatewayControllerNameOf({ gatewayControllers }: Survey, { workload }: InstalledController): string {
  const own = gatewayControllers.find((one) => one.workload === workload) ?? gatewayControllers[0];
  return own?.name ?? DEFAULT_GATEWAY_CONTROLLER;
}

/** external-dns reads a target only from the Gateway, so all the hosts must agree on it. */
function dnsTargetOf(
  hosts: readonly SourceHost[],
  objects: ReadonlyObjects,
): { annotations: Record<string, string>; notes: string[] } {
  const keys = hosts.flatMap(({ ingresses }) => ingresses.filter(({ isCanary }) => !isCanary).map(({ key }) => key));
  const [target, ...others] = new Set(keys.map((key) => objects.ingresses.get(key)?.annotations[DNS_TARGET]));
  if (others.length === 0) return { annotations: target ? { [DNS_TARGET]: target } : {}, notes: [] };
  return {
    annotations: {},
    notes: [`The Ingresses differ in ${DNS_TARGET}, and a Gateway has one for all its routes. It is left out.`],
  };
}

/** `named` is `NAMESPACE/NAME`, or a name alone for a Gateway beside the Ingresses. */
export function targetGatewayOf(
  named: string | undefined,
  hosts: readonly SourceHost[],
  objects: ReadonlyObjects,
  controllerName: string,
): { gateway: TargetGateway; notes: string[] } {
  const [only, ...others] = new Set(hosts.flatMap(({ ingresses }) => ingresses.map(({ namespace }) => namespace)));
  const namespace = only !== undefined && others.length === 0 ? only : DEFAULT_NAMESPACE;
  const key = named?.includes('/') ? named : objectKey(namespace, named ?? USUAL_NAME);
  const classes = [...objects.gatewayClasses.values()].filter(({ spec }) => spec.controllerName === controllerName);
  const className =
    objects.gateways.get(key)?.spec.gatewayClassName ?? classes.map(({ name }) => name).sort()[0] ?? USUAL_NAME;
  const { annotations, notes } = dnsTargetOf(hosts, objects);
  const isThere = objects.gateways.get(key) !== undefined;
  const reminder =
    isThere && annotations[DNS_TARGET] ? [`Make sure that the Gateway ${key} has the Ingresses' ${DNS_TARGET}.`] : [];
  return { gateway: { key, className, isOwn: named === undefined, annotations }, notes: [...notes, ...reminder] };
}
