import type { Problem } from '../../model/problem.ts';
import type { Ingress, IngressClass } from '../../objects/types.ts';
import type { ClassOptions } from '../controller-options.ts';

export const CLASS_ANNOTATION = 'kubernetes.io/ingress.class';

/** `unknowable` where IngressClasses cannot be listed, or need not exist: the name alone then decides. */
export type ClassLookup = (name: string) => IngressClass | undefined | 'unknowable';

export function ownsClass(options: ClassOptions, ingressClass: IngressClass): boolean {
  if (options.names?.includes(ingressClass.name)) return true;
  const isNamed = ingressClass.name === options.ingressClass;
  if (options.only && !isNamed) return false;
  return ingressClass.controller === options.controllerClass || (options.byName && isNamed);
}

function isNamedByFlags(options: ClassOptions, name: string): boolean {
  return name === options.ingressClass || options.names?.includes(name) === true;
}

/** `spec.ingressClassName` decides if it is set, then the class annotation, then `--watch-ingress-without-class`. */
export function servesIngress(options: ClassOptions, ingress: Ingress, lookUp: ClassLookup): boolean {
  if (ingress.className !== undefined) {
    const ingressClass = lookUp(ingress.className);
    if (ingressClass === 'unknowable') return isNamedByFlags(options, ingress.className);
    return ingressClass !== undefined && ownsClass(options, ingressClass);
  }
  const legacy = ingress.annotations[CLASS_ANNOTATION];
  return legacy === undefined ? options.withoutClass : legacy === options.ingressClass;
}

export function classDisagreement(key: string, ingress: Ingress): Problem | undefined {
  const legacy = ingress.annotations[CLASS_ANNOTATION];
  if (legacy === undefined || ingress.className === undefined || legacy === ingress.className) return undefined;
  return {
    object: { kind: 'Ingress', key },
    field: `metadata.annotations[${CLASS_ANNOTATION}]`,
    reason: 'ClassDisagreement',
    message: `The annotation says ${JSON.stringify(legacy)}, but spec.ingressClassName says "${ingress.className}" and decides.`,
    fix: 'Remove the annotation.',
  };
}

/** Warns of IngressClasses that are served only because they share a `spec.controller` with ours. */
export function severalClasses(options: ClassOptions, owned: readonly IngressClass[]): Problem[] {
  if (owned.length < 2) return [];
  const names = owned.map(({ name }) => name).join(', ');
  return owned
    .filter(({ name }) => !isNamedByFlags(options, name))
    .map(({ name }) => ({
      object: { kind: 'IngressClass', key: name },
      field: 'spec.controller',
      reason: 'SeveralClasses',
      message: `The controller of class "${options.ingressClass}" serves all of these classes: ${names}.`,
      fix: 'If that is meant, list them in --ingress-class-names. If not, start each controller with --ingress-class-only.',
    }));
}

export function classNameOf(ingress: Ingress): string | undefined {
  return ingress.className ?? ingress.annotations[CLASS_ANNOTATION];
}
