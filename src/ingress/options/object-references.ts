// Annotations and keys whose value names a Secret or ConfigMap.

import { objectKey, splitKey } from '../../objects/keys.ts';
import { equal } from '../../support/equal.ts';
import { policyOptions } from '../features/policy.ts';
import type { Option } from './option.ts';
import type { Values } from './values.ts';
import { valueIn } from './values.ts';

/** A bare name is in the namespace of the object that `source` belongs to. */
export function referenceKey(source: Values, reference: string): string {
  return reference.includes('/') ? reference : objectKey(splitKey(source.owner.key)[0], reference);
}

/** Whether two Ingresses agree on an annotation. One bare name in two namespaces is two objects. */
export function meansTheSame(option: Option<unknown>, left: Values, right: Values): boolean {
  const meaningIn = (values: Values): unknown => {
    const value = valueIn(values, option);
    return option.names && typeof value === 'string' ? referenceKey(values, value) : value;
  };
  return equal(meaningIn(left), meaningIn(right));
}

/** An Ingress may name objects of other namespaces only with `allow-cross-namespace-resources`. */
export function mayRefer(source: Values, key: string, settings: Values): boolean {
  const isOwn = splitKey(key)[0] === splitKey(source.owner.key)[0];
  return isOwn || source === settings || valueIn(settings, policyOptions.crossNamespace);
}
