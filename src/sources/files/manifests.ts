import { distance } from 'fastest-levenshtein';
import type { ApiObject } from '../../objects/api-resource.ts';
import type { FieldPath } from '../../objects/field-path.ts';
import { GATEWAY_GROUP } from '../../objects/gateway-api/types.ts';
import { objectKey } from '../../objects/keys.ts';
import type { Kind } from '../../objects/kinds.ts';
import { ALL_KINDS, kindNamed } from '../../objects/kinds.ts';
import { trimObject } from '../../objects/objects.ts';
import { type RefusedPolicy, refusedPolicyIn } from '../../objects/route-policy/kind.ts';
import { POLICY_VERSION, ROUTE_POLICY } from '../../objects/route-policy/schema.ts';
import { type FieldFault, isMapping, quoteValue, validate } from '../../objects/schemas/validate.ts';
import type { DefinedObject } from './definition-index.ts';

export interface DocumentContents {
  entries: DefinedObject[];
  faults: FieldFault[];
  /** For the RoutePolicies with targets, whether sound or not. */
  standIns: RefusedPolicy[];
}

type Mapping = Record<string, unknown>;

const INGRESS_CONVERSION =
  'Use networking.k8s.io/v1: give each path a pathType, write a backend as ' +
  '"service: {name: NAME, port: {number: PORT}}", and rename spec.backend to spec.defaultBackend. ' +
  '"kubectl convert -f FILE" does all this.';

/** Adds the objects in a manifest or a list of them. The items of a typed list take their type from `implied`. */
export function readManifest(value: unknown, path: FieldPath, found: DocumentContents, implied?: Mapping): void {
  if (Array.isArray(value)) {
    for (const [at, item] of value.entries()) readManifest(item, [...path, at], found, implied);
    return;
  }
  if (!isMapping(value)) return;
  const manifest = implied ? { ...implied, ...value } : value;
  const { kind, apiVersion } = manifest;
  const fault = (field: string, reason: string | undefined): void => {
    if (reason) found.faults.push({ path: [...path, field], message: `${field}: ${reason}` });
  };
  const itemKind = typeof kind === 'string' && kind.endsWith('List') ? kind.slice(0, -'List'.length) : undefined;

  const standIn = kind === ROUTE_POLICY && !isForeign(apiVersion, POLICY_VERSION) && refusedPolicyIn(manifest);
  if (standIn) found.standIns.push(standIn);

  const known = kindNamed(kind);
  if (itemKind === '' || kindNamed(itemKind)) {
    if (manifest.items !== null && !Array.isArray(manifest.items)) fault('items', 'must be a list. Add the objects.');
    else readManifest(manifest.items, [...path, 'items'], found, itemKind ? { kind: itemKind, apiVersion } : undefined);
  } else if (!known) {
    fault('kind', kindFault(manifest));
  } else if (isReadAt(known, apiVersion)) {
    readObject(known, manifest, path, found);
  } else {
    fault('apiVersion', versionFault(known, manifest));
  }
}

function isReadAt({ apiVersion, aliasVersion = apiVersion }: Kind, version: unknown): boolean {
  return version === apiVersion || version === aliasVersion;
}

function readObject(kind: Kind, manifest: Mapping, path: FieldPath, found: DocumentContents): void {
  const checked = validate(kind.schema, manifest, path, found.faults);
  const trimmed = checked && trimObject(kind, checked as ApiObject);
  if (!checked || !trimmed) return;
  const { name, namespace } = checked.metadata;
  const key = kind.clusterWide ? name : objectKey(namespace || 'default', name);
  found.entries.push({ kind: kind.kind, key, path, ...trimmed });
}

/** Other kinds are ignored, but one of ours that is misspelt or cut short must not vanish in silence. */
function kindFault({ kind, apiVersion, metadata, items }: Mapping): string | undefined {
  const candidates = ALL_KINDS.filter((known) => isReadAt(known, apiVersion));
  if (candidates.length === 0) return undefined;
  if (typeof kind !== 'string') {
    // A Helm chart's description also says `apiVersion: v1`.
    const isManifest = apiVersion !== 'v1' || metadata !== undefined || items !== undefined;
    return isManifest ? 'is missing. Add it, and check that the file is complete.' : undefined;
  }
  const isLike = (name: string): boolean =>
    name.startsWith(kind) || distance(name.toLowerCase(), kind.normalize('NFKC').toLowerCase()) <= 2;
  const likely = candidates.map((known) => known.kind).find(isLike);
  return likely && `${quoteValue(kind)} is not a kind. Did you mean "${likely}"?`;
}

/** Whether a kind that has the name of one of ours is another project's, such as Knative's Service or Istio's Gateway. */
function isForeign(apiVersion: unknown, expected: string): boolean {
  if (typeof apiVersion !== 'string' || !apiVersion.includes('.')) return false;
  if (!expected.startsWith(GATEWAY_GROUP)) return distance(apiVersion, expected) > 6;
  const [group = ''] = apiVersion.split('/');
  if (group.endsWith('.x-k8s.io')) return true;
  // Ingress's group is an easy slip in a file that was converted by hand.
  return group !== 'networking.k8s.io' && distance(group, GATEWAY_GROUP) > 3;
}

function versionFault(known: Kind, { apiVersion, metadata }: Mapping): string | undefined {
  const { kind, apiVersion: expected, olderVersions = [] } = known;
  // Helm values may have a `kind` too.
  if (apiVersion == null) return metadata === undefined ? undefined : `is missing. Add "apiVersion: ${expected}".`;
  if (kind === 'Ingress' && (apiVersion === 'extensions/v1beta1' || apiVersion === 'networking.k8s.io/v1beta1')) {
    return `${apiVersion} was removed in Kubernetes 1.22. ${INGRESS_CONVERSION}`;
  }
  if (olderVersions.some((version) => version === apiVersion)) {
    return `${kind} is no longer served at ${apiVersion}. Use ${expected}.`;
  }
  return isForeign(apiVersion, expected) ? undefined : `${quoteValue(apiVersion)} has no ${kind}. Use ${expected}.`;
}
