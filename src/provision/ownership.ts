// The names and marks by which an installation knows the objects that it has made for a Gateway.

import { type ApiObject, keyOf } from '../objects/api-resource.ts';
import { objectKey, splitKey } from '../objects/keys.ts';
import { shortHash } from '../support/hash.ts';

const INSTALLATION_LABEL = 'portico.dev/installation';
const ID_LABEL = 'portico.dev/gateway-id';
/** A Gateway's name may be too long for a label. */
const NAME_ANNOTATION = 'portico.dev/gateway';

/** With the id, this leaves room for the suffixes of a ReplicaSet and a pod within 63 characters. */
const READABLE_LENGTH = 30;

const idOf = (installation: string, gateway: string): string => shortHash(`${installation} ${gateway}`);

/** The name of all of a Gateway's objects. It suits a Service, whose rules are the strictest. */
export function provisionedName(installation: string, gateway: string): string {
  const name = splitKey(gateway)[1].replaceAll('.', '-');
  const readable = (/^[a-z]/.test(name) ? name : `gateway-${name}`).slice(0, READABLE_LENGTH);
  return `${readable}-${idOf(installation, gateway)}`;
}

export function installationSelector(installation: string): string {
  return `${INSTALLATION_LABEL}=${shortHash(installation)}`;
}

export function gatewayPodSelector(installation: string, gateway: string): Record<string, string> {
  return { [INSTALLATION_LABEL]: shortHash(installation), [ID_LABEL]: idOf(installation, gateway) };
}

export function ownershipAnnotations(gateway: string): Record<string, string> {
  return { [NAME_ANNOTATION]: splitKey(gateway)[1] };
}

/** The key of the Gateway that a labelled object was made for. A copy under another name is nobody's. */
export function gatewayOfProvisioned(installation: string, object: ApiObject): string | undefined {
  const { namespace = '', annotations } = object.metadata ?? {};
  const gateway = objectKey(namespace, annotations?.[NAME_ANNOTATION] ?? '');
  const hasItsName = keyOf(object) === objectKey(namespace, provisionedName(installation, gateway));
  return hasItsName && object.metadata?.labels?.[ID_LABEL] === idOf(installation, gateway) ? gateway : undefined;
}

/** Either mark is enough: an edit may remove the labels, and a restored backup gives the Gateway a new uid. */
export function isSameProvisioned({ metadata: found }: ApiObject, { metadata: wanted }: ApiObject): boolean {
  const ownerUid = wanted?.ownerReferences?.[0]?.uid;
  const isOwned = found?.ownerReferences?.some(({ uid, controller }) => controller && uid === ownerUid) ?? false;
  return isOwned || found?.labels?.[ID_LABEL] === wanted?.labels?.[ID_LABEL];
}
