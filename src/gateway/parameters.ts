// The ConfigMap that a `parametersRef` names. Each of its values is YAML.

import { load } from 'js-yaml';
import type * as z from 'zod';
import type { Reader } from '../incremental/reader.ts';
import type { Reference } from '../objects/gateway-api/types.ts';
import { objectKey } from '../objects/keys.ts';
import type { ReadonlyObjects } from '../objects/objects.ts';
import type { GatewayFault } from './faults.ts';
import { gatewayParametersSchema } from './parameters-schema.ts';

/** What a `parametersRef` may choose of a Gateway's pods and Service. */
export type GatewayParameters = z.infer<typeof gatewayParametersSchema>;

export type ReadParameters = { parameters: GatewayParameters } | { fault: GatewayFault };

type Complaint = Pick<GatewayFault, 'message' | 'fix'>;

const KEYS = Object.keys(gatewayParametersSchema.shape);
const MAX_VALUE_LENGTH = 8192;

/** `source` names the ConfigMap, as the start of a sentence. */
function parseParameters(source: string, data: Record<string, string>): { parameters: GatewayParameters } | Complaint {
  const values: Record<string, unknown> = {};
  for (const [key, text] of Object.entries(data)) {
    if (!KEYS.includes(key)) {
      return { message: `${source} has the unknown key ${key}.`, fix: `Use only ${KEYS.join(', ')}.` };
    }
    if (text.length > MAX_VALUE_LENGTH) {
      return { message: `${source} has too long a ${key}.`, fix: `Keep it within ${MAX_VALUE_LENGTH} characters.` };
    }
    try {
      values[key] = load(text, { maxAliases: 0 });
    } catch {
      return { message: `${source} has a ${key} that cannot be read.`, fix: 'Write it as YAML, without aliases.' };
    }
  }
  const { data: parameters, error } = gatewayParametersSchema.safeParse(values);
  if (parameters) return { parameters };
  const faults = error.issues.slice(0, 1).map(({ path, message }) => `${path.join('.')}: ${message.slice(0, 200)}`);
  return { message: `${source} has an invalid ${faults.join()}.`, fix: 'Correct that value, or remove it.' };
}

/** `field` is where the reference stands. A Gateway's is given the Gateway's namespace. */
export function readParameters(
  read: Reader,
  objects: ReadonlyObjects,
  { group, kind, namespace, name }: Reference,
  field: string,
): ReadParameters {
  const refuse = (why: Complaint): ReadParameters => ({ fault: { reason: 'InvalidParameters', field, ...why } });
  if (group !== '' || kind !== 'ConfigMap') {
    return refuse({ message: `A ${kind} cannot hold parameters.`, fix: 'Name a ConfigMap, with the group "".' });
  }
  if (!namespace) return refuse({ message: 'It names no namespace.', fix: "Add the ConfigMap's." });
  const key = objectKey(namespace, name);
  const found = read.get(objects.configMaps, key);
  if (!found) return refuse({ message: `The ConfigMap ${key} is missing or cannot be read.`, fix: 'Create it.' });
  const parsed = parseParameters(`The ConfigMap ${key}`, found.data);
  return 'parameters' in parsed ? parsed : refuse(parsed);
}
