// Which controller of the old side is compared with which of the new.

import type { Snapshot } from '../../translation/snapshot.ts';
import { usesGatewayApi } from '../gateways/objects.ts';
import type { Inventory } from '../survey/inventory.ts';
import {
  type ControllerTranslation,
  type GatewayController,
  type InstalledController,
  nameOfController,
  type Survey,
} from '../survey/survey.ts';
import { translate, translateGatewaysOf } from '../survey/take-survey.ts';
import { paired } from './change.ts';

type Pair<T> = [old: T, next: T];
type Translate = (inventory: Inventory, prepare?: (snapshot: Snapshot) => void) => Promise<ControllerTranslation>;

export interface ControllerPair {
  /** What the report calls it. */
  name: string;
  translateOld: Translate;
  translateNext: Translate;
}

/** A controller that only one side has is compared with what it would make of the other side's objects. */
function pairUp<T>(old: readonly T[], next: readonly T[], nameOf: (controller: T) => string): Pair<T>[] {
  const [onlyOld, onlyNew] = [old, next].map((all) => (all.length === 1 ? all[0] : undefined));
  if (onlyOld && onlyNew) return [[onlyOld, onlyNew]];
  const byName = (all: readonly T[]): Map<string, T> => new Map(all.map((one) => [nameOf(one), one]));
  return paired(byName(old), byName(next)).flatMap(([, before, after]): Pair<T>[] => {
    const either = before ?? after;
    return either ? [[before ?? either, after ?? either]] : [];
  });
}

/** Whether one model can hold both, as it does in a running controller. */
function isOneWith(gateways: GatewayController, ingresses: InstalledController, survey: Survey): boolean {
  const isSame =
    gateways.workload === ingresses.workload && (gateways.workload !== undefined || survey.chosen.length === 1);
  return isSame && gateways.options.watchNamespace === ingresses.options.watchNamespace && !survey.isNarrowed;
}

function withGateways(controller: InstalledController, gateways?: GatewayController): InstalledController {
  if (!gateways) return controller;
  return { ...controller, options: { ...controller.options, gatewayController: gateways.name, proxyPerGateway: true } };
}

export function pairControllers(old: Survey, next: Survey): ControllerPair[] {
  const hasGateways = [old, next].some(({ inventory }) => usesGatewayApi(inventory.objects));
  const ofGateways = hasGateways ? pairUp(old.gatewayControllers, next.gatewayControllers, ({ name }) => name) : [];
  const apart = new Set(ofGateways);
  const ofIngresses = pairUp(old.chosen, next.chosen, nameOfController).map(([before, after]): ControllerPair => {
    const joined = [...apart].find(
      ([was, is]) =>
        was.sharesWith === before ||
        is.sharesWith === after ||
        (isOneWith(was, before, old) && isOneWith(is, after, next)),
    );
    if (joined) apart.delete(joined);
    return {
      name: after.options.classes.ingressClass,
      translateOld: (inventory, prepare) => translate(inventory, withGateways(before, joined?.[0]), prepare),
      translateNext: (inventory, prepare) => translate(inventory, withGateways(after, joined?.[1]), prepare),
    };
  });
  const alone = [...apart].map(
    ([before, after]): ControllerPair => ({
      name: after.name,
      translateOld: (inventory, prepare) => translateGatewaysOf(inventory, before, prepare),
      translateNext: (inventory, prepare) => translateGatewaysOf(inventory, after, prepare),
    }),
  );
  return [...ofIngresses, ...alone];
}
