import type { Reader } from '../incremental/reader.ts';
import type { AllowedNamespaces, SelectorSpec } from '../objects/gateway-api/types.ts';
import type { ReadonlyObjects } from '../objects/objects.ts';
import { ownEntry } from '../support/own-entry.ts';
import type { GatewayLookups } from './lookups.ts';
import type { GatewayOptions } from './options.ts';

/** The API server gives every namespace this label. Files seldom hold the namespace at all. */
const NAME_LABEL = 'kubernetes.io/metadata.name';

function labelsOfNamespace(read: Reader, objects: ReadonlyObjects, namespace: string): Record<string, string> {
  return { ...read.get(objects.namespaces, namespace)?.labels, [NAME_LABEL]: namespace };
}

function meetsExpression(value: string | undefined, operator: string, values: readonly string[]): boolean {
  switch (operator) {
    case 'In':
      return value !== undefined && values.includes(value);
    case 'NotIn':
      return values.length > 0 && (value === undefined || !values.includes(value));
    case 'Exists':
      return value !== undefined;
    default:
      return operator === 'DoesNotExist' && value === undefined;
  }
}

function selects({ matchLabels = {}, matchExpressions = [] }: SelectorSpec, labels: Record<string, string>): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => ownEntry(labels, key) === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => meetsExpression(ownEntry(labels, key), operator, values))
  );
}

/** Whether an object in `home` that has this rule lets one in `namespace` attach to it. */
export function allowsNamespace(
  read: Reader,
  { objects, options }: GatewayLookups,
  { from, selector }: AllowedNamespaces,
  home: string,
  namespace: string,
): boolean {
  if (from === 'Same') return namespace === home;
  if (from !== 'Selector') return from === 'All';
  // Its labels may be on their way, and could be ones that the selector shuts out.
  if (!options.fromFiles && !read.get(objects.namespaces, namespace)) return false;
  return selector !== undefined && selects(selector, labelsOfNamespace(read, objects, namespace));
}

export function isWatchedNamespace(
  read: Reader,
  objects: ReadonlyObjects,
  { watchNamespace = '', selectsNamespace }: GatewayOptions,
  namespace: string,
): boolean {
  if (watchNamespace !== '' && namespace !== watchNamespace) return false;
  return !selectsNamespace || selectsNamespace(labelsOfNamespace(read, objects, namespace));
}
