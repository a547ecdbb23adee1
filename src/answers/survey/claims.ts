// Which controllers claim an Ingress, by its class and their flags.

import { settledReader } from '../../incremental/reader.ts';
import type { ClassOptions } from '../../ingress/controller-options.ts';
import { CLASS_ANNOTATION, ownsClass } from '../../ingress/parse/classes.ts';
import { isOurs } from '../../ingress/parse/selection.ts';
import type { Objects } from '../../objects/objects.ts';
import { SERVICES_MARK } from '../../objects/services-mark.ts';
import type { Ingress, IngressClass } from '../../objects/types.ts';
import type { InstalledController, Survey } from './survey.ts';

const OTHER_PRODUCTS =
  /(^|[^a-z])(alb|gce|traefik|haproxy|kong|contour|istio|cilium|apisix|tailscale|azure|openshift|nginx\.org)([^a-z]|$)/;

/** Whether the name of a class or of its controller is that of a well-known other product. */
export function isOtherProduct(name: string): boolean {
  return OTHER_PRODUCTS.test(name);
}

export function isFromServiceList(ingress: Ingress): boolean {
  return ingress.annotations[SERVICES_MARK.annotation] === SERVICES_MARK.value;
}

export function defaultClassesIn(objects: Objects): IngressClass[] {
  return [...objects.ingressClasses.values()].filter(({ isDefault }) => isDefault);
}

/** By the IngressClass of that name, or by the name alone if there is none. */
export function takesClass(classes: ClassOptions, name: string, { ingressClasses }: Objects): boolean {
  const found = ingressClasses.get(name);
  return found ? ownsClass(classes, found) : classes.ingressClass === name;
}

export function serves({ options }: InstalledController, ingress: Ingress, objects: Objects): boolean {
  return isOurs(ingress, settledReader, objects, options);
}

export interface ControllerClaims {
  /** The installations of ingress-nginx and Portico that serve the Ingress. */
  controllers: InstalledController[];
  /** The other controllers that it names, whose flags are unknown. */
  others: string[];
}

/** Most other controllers obey the annotation even beside the field, and their default class takes what has neither. */
function othersNamedBy(ingress: Ingress, { inventory: { objects }, controllers }: Survey): string[] {
  const names = [ingress.className, ingress.annotations[CLASS_ANNOTATION]].filter((name) => name !== undefined);
  if (names.length === 0) names.push(...defaultClassesIn(objects).map(({ name }) => name));
  const others = names.flatMap((name) => {
    const found = objects.ingressClasses.get(name);
    const isKnown = controllers.some(({ options }) => takesClass(options.classes, name, objects));
    if (isKnown) return [];
    if (found) return [found.controller];
    return isOtherProduct(name) ? [name] : [];
  });
  return [...new Set(others)];
}

export function claimsOn(ingress: Ingress, survey: Survey): ControllerClaims {
  const controllers = survey.controllers.filter((controller) => serves(controller, ingress, survey.inventory.objects));
  if (isFromServiceList(ingress)) return { controllers: controllers.slice(0, 1), others: [] };
  return { controllers, others: othersNamedBy(ingress, survey) };
}

/** A controller that writes no status, as Portico beside ingress-nginx, disputes nothing. */
export function isContested({ controllers, others }: ControllerClaims): boolean {
  return controllers.filter(({ writesStatus }) => writesStatus).length + others.length > 1;
}
