import type { Reader } from '../incremental/reader.ts';
import type { Reference } from '../objects/gateway-api/types.ts';
import { objectKey } from '../objects/keys.ts';
import type { ReadonlyObjects } from '../objects/objects.ts';
import type { GatewayFault } from './faults.ts';

/** What a `parametersRef` may choose of a Gateway's pods and Service. */
export type GatewayParameters = Record<string, string>;

export type ReadParameters = { parameters: GatewayParameters } | { fault: GatewayFault };

/** `field` is where the reference stands. A Gateway's is given the Gateway's namespace. */
export function readParameters(
  read: Reader,
  objects: ReadonlyObjects,
  { group, kind, namespace, name }: Reference,
  field: string,
): ReadParameters {
  const isConfigMap = group === '' && kind === 'ConfigMap' && namespace;
  const found = isConfigMap ? read.get(objects.configMaps, objectKey(namespace, name)) : undefined;
  if (found) return { parameters: found.data };
  return { fault: { reason: 'InvalidParameters', field, message: 'It names no ConfigMap.', fix: 'Create it.' } };
}
