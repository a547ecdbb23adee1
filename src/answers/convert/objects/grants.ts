// The ReferenceGrants for what a rule names in other namespaces. Each is for one object, so none allows more.

import { GATEWAY_GROUP } from '../../../objects/gateway-api/types.ts';
import { objectKey } from '../../../objects/keys.ts';
import { POLICY_GROUP, ROUTE_POLICY } from '../../../objects/route-policy/schema.ts';
import { serviceInHostName } from '../../../policy/urls.ts';
import type { ConversionSource, DraftRule } from '../rules/draft.ts';
import { type Converted, convertedObject, nameFrom } from './manifests.ts';

type Named = { name: string; namespace?: string } | undefined;

const FROM_ROUTES = { group: GATEWAY_GROUP, kind: 'HTTPRoute' };
const FROM_POLICIES = { group: POLICY_GROUP, kind: ROUTE_POLICY };

function grantsFor(from: typeof FROM_ROUTES, namespace: string, kind: string, targets: readonly Named[]): Converted[] {
  return targets.flatMap((target) => {
    if (!target?.namespace || target.namespace === namespace) return [];
    const name = nameFrom(`${namespace}-${from.kind}-to-${kind}-${target.name}`.toLowerCase());
    const spec = { from: [{ ...from, namespace }], to: [{ group: '', kind, name: target.name }] };
    return convertedObject('ReferenceGrant', objectKey(target.namespace, name), spec);
  });
}

export function grantsOfRule({ objects, controller }: ConversionSource, rule: DraftRule): Converted[] {
  const { namespace, backendRefs, filters, policy } = rule;
  const serviceAt = (host = ''): Named => serviceInHostName(host.toLowerCase(), controller.clusterDomain);
  const serviceOfUrl = (url = ''): Named => serviceAt(/:\/\/([\w.-]+)/.exec(url)?.[1]);
  const behind = backendRefs.map((named) => {
    const externalName = objects.services.get(objectKey(named.namespace ?? namespace, named.name))?.externalName;
    const [, name = '', other = ''] = /^([^.]+)\.([^.]+)$/.exec(externalName ?? '') ?? [];
    return objects.services.get(objectKey(other, name)) ? { name, namespace: other } : serviceAt(externalName);
  });
  const mirrored = filters.map(({ requestMirror }) => requestMirror?.backendRef);
  const secrets = [policy.basicAuth?.secretRef, policy.clientCertificate?.caSecretRef, policy.backendTLS?.secretRef];
  const asked = [policy.externalAuth?.url, policy.mirror?.url].map(serviceOfUrl);
  return [
    ...grantsFor(FROM_ROUTES, namespace, 'Service', [...backendRefs, ...behind, ...mirrored]),
    ...grantsFor(FROM_POLICIES, namespace, 'Secret', secrets),
    ...grantsFor(FROM_POLICIES, namespace, 'Service', [
      ...asked,
      policy.errorPages?.backendRef,
      policy.fallback?.backendRef,
    ]),
  ];
}
