// A BackendTLSPolicy holds for every route to its Service's port. So one is written only where all of those agree with it.

import type { Backend } from '../../../model/backend.ts';
import { GATEWAY_SCHEMAS } from '../../../objects/gateway-api/schemas.ts';
import { objectKey, splitKey } from '../../../objects/keys.ts';
import type { ReadonlyObjects } from '../../../objects/objects.ts';
import { placeOf } from '../../../references/targets.ts';
import { equal } from '../../../support/equal.ts';
import { backendEffect } from '../../equivalence/backend-effects.ts';
import { evenData } from '../../equivalence/spelling.ts';
import { routesIn, servicesOfRoute } from '../../gateways/objects.ts';
import { backendSecretOf, servicePortOf } from '../rules/backends.ts';
import type { SourceHost } from '../rules/draft.ts';
import { type Converted, convertedObject, nameFrom } from './manifests.ts';

function tlsPolicyFor(objects: ReadonlyObjects, backend: Backend, secret: string | undefined): Converted | undefined {
  const [verify, found] = [backend.settings.tls?.verify, servicePortOf(objects, backend)];
  if (!verify || !found || !secret) return undefined;
  const standard = { ...backend, settings: { ...backend.settings, tls: { serverName: verify.name, verify } } };
  const [[namespace, name], [secretNamespace, secretName]] = [splitKey(found.service), splitKey(secret)];
  if (namespace !== secretNamespace || !equal(evenData(backendEffect(backend)), evenData(backendEffect(standard))))
    return undefined;
  const sectionName = found.port.name || undefined;
  const policy = convertedObject(
    'BackendTLSPolicy',
    objectKey(namespace, nameFrom(sectionName ? `${name}-${sectionName}` : name)),
    {
      targetRefs: [{ group: '', kind: 'Service', name, sectionName }],
      validation: { hostname: verify.name, caCertificateRefs: [{ group: '', kind: 'Secret', name: secretName }] },
    },
  );
  return GATEWAY_SCHEMAS.BackendTLSPolicy.safeParse(policy).success ? policy : undefined;
}

/** By `placeOf`. `hosts` are all that there are, since those left out now may follow. */
export function backendTlsPoliciesFor(hosts: readonly SourceHost[], objects: ReadonlyObjects): Map<string, Converted> {
  const wishes = new Map<string, Converted | undefined>();
  const ofRoutes = routesIn(objects).flatMap(servicesOfRoute);
  const inUse = new Set(ofRoutes.map(({ key, port }) => `${key}:${port}`));
  for (const { host, ingresses } of hosts) {
    for (const { action, origin } of host.routes) {
      const ingress = ingresses.find(({ key }) => key === origin?.object.key) ?? ingresses[0];
      for (const { backend } of action.kind === 'forward' ? action.shares : []) {
        const place = placeOf(backend);
        const wish = backend.settings.tls && tlsPolicyFor(objects, backend, backendSecretOf({ ingress, ingresses }));
        const isAgreed = !inUse.has(place) && (!wishes.has(place) || equal(wishes.get(place), wish));
        wishes.set(place, isAgreed ? wish : undefined);
      }
    }
  }
  return new Map([...wishes].flatMap(([place, policy]) => (policy ? [[place, policy]] : [])));
}
