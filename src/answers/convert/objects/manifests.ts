// The objects that a conversion prints.

import { dump } from 'js-yaml';
import type { ApiObject } from '../../../objects/api-resource.ts';
import { GATEWAY_GROUP } from '../../../objects/gateway-api/types.ts';
import { objectKey, splitKey } from '../../../objects/keys.ts';
import { POLICY_VERSION, ROUTE_POLICY } from '../../../objects/route-policy/schema.ts';
import { shortHash } from '../../../support/hash.ts';
import { inTextOrder } from '../../equivalence/spelling.ts';
import { DOTTED_NAME, withoutUndefined } from '../rules/values.ts';

/** In the order of applying, so that no route is ever without what it names. */
const KIND_ORDER = ['Gateway', 'ListenerSet', 'ReferenceGrant', 'BackendTLSPolicy', ROUTE_POLICY, 'HTTPRoute'] as const;

export interface Converted<Spec = unknown> extends ApiObject {
  apiVersion: string;
  kind: (typeof KIND_ORDER)[number];
  metadata: { name: string; namespace: string; annotations?: Record<string, string> };
  spec: Spec;
}

export function convertedObject<Spec>(
  kind: Converted['kind'],
  key: string,
  spec: Spec,
  annotations: Record<string, string> = {},
): Converted<Spec> {
  const [namespace, name] = splitKey(key);
  const apiVersion = kind === ROUTE_POLICY ? POLICY_VERSION : `${GATEWAY_GROUP}/v1`;
  const metadata = { name, namespace, annotations: Object.keys(annotations).length > 0 ? annotations : undefined };
  return withoutUndefined({ apiVersion, kind, metadata, spec });
}

export const keyOfConverted = ({ metadata }: Converted): string => objectKey(metadata.namespace, metadata.name);

/** It leaves room for a suffix. */
const MAX_STEM_LENGTH = 230;

/** A host's name, or any other, as the name of an object or a listener. */
export function nameFrom(text: string): string {
  const name = text.replace(/^\*\./, 'wildcard.');
  if (DOTTED_NAME.test(name) && name.length <= MAX_STEM_LENGTH) return name;
  return `x${name.replace(/[^a-z0-9]+/g, '-').slice(0, MAX_STEM_LENGTH - 20)}-${shortHash(text).slice(0, 8)}`;
}

/** Each object once. */
export function inApplyOrder(objects: readonly Converted[]): Converted[] {
  const distinct = new Map(objects.map((object) => [`${object.kind} ${keyOfConverted(object)}`, object]));
  return [...distinct.values()].sort(
    (left, right) =>
      KIND_ORDER.indexOf(left.kind) - KIND_ORDER.indexOf(right.kind) ||
      inTextOrder(keyOfConverted(left), keyOfConverted(right)),
  );
}

export function yamlOfConverted(objects: readonly Converted[]): string {
  return objects.map((object) => dump(object, { lineWidth: -1, noRefs: true })).join('---\n');
}
