// The result of `portico list`. It is also its JSON output, so a field may be added but not changed.

import { CLASS_ANNOTATION, classNameOf } from '../../ingress/parse/classes.ts';
import { addressesOfIngress } from '../../objects/objects.ts';
import type { Ingress } from '../../objects/types.ts';
import { type ControllerClaims, claimsOn, isContested, isFromServiceList } from '../survey/claims.ts';
import { classFaultOf } from '../survey/class-faults.ts';
import { byKey, type Survey } from '../survey/survey.ts';
import type { GatewayRow } from './gateways.ts';
import type { PolicyRow } from './policies.ts';
import type { ListedRoute } from './routes.ts';

export interface Claimant {
  /** The `spec.controller` of its IngressClasses or, where that is unknown, its class. */
  id: string;
  workload?: string;
  /** Known only from a workload's flags. */
  writesStatus?: boolean;
}

export interface Row {
  name: string;
  class?: string;
  decidedBy: 'field' | 'annotation' | 'default' | 'services.json' | 'none';
  controllers: Claimant[];
  hosts: string[];
  addresses: string[];
  state: 'served' | 'unserved' | 'contested' | 'unknown';
  /** Why it is not simply served, and what to do. */
  remark?: string;
  file?: string;
  line?: number;
}

export interface IngressListing {
  cluster?: string;
  notes: string[];
  ingresses: Row[];
  /** These two are absent where there is neither a Gateway nor a route. */
  gateways?: GatewayRow[];
  routes?: ListedRoute[];
  /** Absent where there is no RoutePolicy. */
  policies?: PolicyRow[];
}

function decisionOf(key: string, ingress: Ingress, { inventory }: Survey): Row['decidedBy'] {
  if (isFromServiceList(ingress)) return 'services.json';
  if (inventory.defaulted.has(key)) return 'default';
  if (ingress.className !== undefined) return 'field';
  return ingress.annotations[CLASS_ANNOTATION] === undefined ? 'none' : 'annotation';
}

function claimantsOf({ controllers, others }: ControllerClaims): Claimant[] {
  const known = controllers.map(({ workload, options, writesStatus }) => {
    const id = options.classes.controllerClass;
    return workload ? { id, workload, writesStatus } : { id };
  });
  return [...known, ...others.map((id) => ({ id }))];
}

function judge(ingress: Ingress, addresses: string[], survey: Survey): Pick<Row, 'controllers' | 'state' | 'remark'> {
  if (isFromServiceList(ingress)) return { controllers: [{ id: 'portico up' }], state: 'served' };
  const claims = claimsOn(ingress, survey);
  const fault = classFaultOf(ingress, claims, survey);
  if (fault) {
    const remark = `${fault.message} ${fault.fix}`;
    if (addresses.length === 0)
      return { controllers: [], state: survey.inventory.isPartial ? 'unknown' : 'unserved', remark };
    const doubt = 'Its address is stale, or comes from a controller that was not recognised.';
    return { controllers: [], state: 'unknown', remark: `${remark} ${doubt}` };
  }
  const controllers = claimantsOf(claims);
  if (isContested(claims)) {
    const remark = 'Several controllers claim it, so its address may flap. Name one class that has one controller.';
    return { controllers, state: 'contested', remark };
  }
  return { controllers, state: controllers.length > 0 ? 'served' : 'unknown' };
}

export function listIngresses(survey: Survey, namespace?: string): IngressListing {
  const { cluster, objects, locate } = survey.inventory;
  const wanted = [...objects.ingresses.entries()].filter(
    ([, ingress]) => !namespace || ingress.namespace === namespace,
  );
  const ingresses = wanted.sort(byKey).map(([key, ingress]): Row => {
    const addresses = addressesOfIngress(objects, key);
    const hosts = new Set(ingress.rules.map(({ host }) => host || '*'));
    return {
      name: key,
      class: classNameOf(ingress),
      decidedBy: decisionOf(key, ingress, survey),
      hosts: hosts.size > 0 ? [...hosts] : ['*'],
      addresses,
      ...judge(ingress, addresses, survey),
      ...locate('Ingress', key),
    };
  });
  return { cluster, notes: survey.notes, ingresses };
}
