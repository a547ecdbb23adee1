import { classDisagreement } from '../../ingress/parse/classes.ts';
import { addressesOfIngress } from '../../objects/objects.ts';
import type { Ingress } from '../../objects/types.ts';
import { claimsOn, defaultClassesIn, isContested } from '../survey/claims.ts';
import { classFaultOf } from '../survey/class-faults.ts';
import { nameOfController, type Survey } from '../survey/survey.ts';
import type { Findings } from './findings.ts';

export function checkDefaultClasses({ inventory }: Survey, findings: Findings): void {
  const names = defaultClassesIn(inventory.objects).map(({ name }) => name);
  for (const name of names.length > 1 ? names : []) {
    findings.add('IngressClass', name, {
      severity: 'warning',
      reason: 'SeveralDefaultClasses',
      field: 'metadata.annotations[ingressclass.kubernetes.io/is-default-class]',
      message: `The classes ${names.join(', ')} are all default. A new Ingress without a class gets the newest.`,
      fix: 'Keep the annotation on one of them.',
    });
  }
}

/** Returns whether nobody serves the Ingress. */
export function checkClass(key: string, ingress: Ingress, survey: Survey, findings: Findings): boolean {
  const { cluster, objects } = survey.inventory;
  const claims = claimsOn(ingress, survey);
  const disagreement = classDisagreement(key, ingress);
  if (disagreement) {
    const { reason, field, message, fix } = disagreement;
    findings.add('Ingress', key, { severity: 'warning', reason, field, message, fix });
  }
  if (isContested(claims)) {
    const names = [...claims.controllers.map(nameOfController), ...claims.others].join(', ');
    findings.add('Ingress', key, {
      severity: 'warning',
      reason: 'SeveralControllers',
      field: 'spec.ingressClassName',
      message: `Several controllers claim it, so its address may flap: ${names}.`,
      fix: 'Name one class that has one controller, or let only one of them write status.',
    });
  }
  const isLeftBehind = claims.controllers.length > 0 && claims.controllers.every(({ isSuperseded }) => isSuperseded);
  if (isLeftBehind && !survey.isNarrowed) {
    findings.add('Ingress', key, {
      severity: 'warning',
      reason: 'LeftBehind',
      field: 'spec.ingressClassName',
      message: 'ingress-nginx serves it, but the Portico beside it does not.',
      fix: "Give Portico ingress-nginx's flags for classes and namespaces, or give the Ingress Portico's class.",
    });
  }
  const fault = classFaultOf(ingress, claims, survey);
  if (!fault) return false;
  // An address suggests a controller that was not recognised, such as a cloud's own.
  const hasAddress = addressesOfIngress(objects, key).length > 0;
  const isCertain = cluster !== undefined && !hasAddress && !survey.inventory.isPartial;
  findings.add('Ingress', key, { severity: isCertain ? 'error' : 'warning', ...fault });
  return claims.controllers.length === 0;
}
