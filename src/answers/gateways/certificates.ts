// What has become of each Secret that a listener names.

import { keyOfReferent } from '../../gateway/grants.ts';
import type { CheckedListener, CheckedOwner } from '../../gateway/listeners/listeners.ts';
import { type Origin, ownerKey } from '../../model/owner.ts';
import type { ListenerSpec } from '../../objects/gateway-api/types.ts';
import { dateProblemOf } from '../explain/certificate-problems.ts';
import { type SecretUse, useOfSecret } from '../explain/certificates.ts';
import type { ProblemSummary } from '../explain/explanation.ts';
import type { Routing } from '../explain/routing.ts';

export interface ListenerSecret extends Origin {
  gateway: string;
  /** The listener's, as the model spells it. */
  hostName: string;
  use: SecretUse;
}

function listenerSpecsOf({ objects }: Routing, { object }: CheckedOwner): ListenerSpec[] {
  const owners = object.kind === 'Gateway' ? objects?.gateways : objects?.listenerSets;
  return owners?.get(object.key)?.spec.listeners ?? [];
}

/** Nothing is told of a Secret that the listener has no grant for, even if another listener has. */
function useBy(routing: Routing, { unresolved }: CheckedListener, secret: string, field: string): SecretUse {
  const refusal = unresolved.find((fault) => fault.field === field && fault.reason === 'RefNotPermitted');
  if (!refusal) return useOfSecret(routing, secret);
  return { secret, fault: { state: 'unusable', clause: 'is not granted to the listener', fix: refusal.fix } };
}

function secretsOfOwner(routing: Routing, owner: CheckedOwner): ListenerSecret[] {
  const { object, gateway, listeners } = owner;
  const specs = listenerSpecsOf(routing, owner);
  return listeners.flatMap((listener, at) => {
    const { hostName, passesThrough } = listener.attachable;
    const references = passesThrough ? [] : (specs[at]?.tls?.certificateRefs ?? []);
    return references.flatMap((reference, index) => {
      if (reference.group !== '' || reference.kind !== 'Secret') return [];
      const field = `spec.listeners[${at}].tls.certificateRefs[${index}]`;
      return {
        object,
        field,
        gateway,
        hostName,
        use: useBy(routing, listener, keyOfReferent(object, reference), field),
      };
    });
  });
}

export function listenerSecretsOf(routing: Routing): ListenerSecret[] {
  return [...(routing.gatewayApi?.owners.values() ?? [])].flatMap((owner) => secretsOfOwner(routing, owner));
}

/** The model does not know today's date. */
export function listenerDateProblems(secrets: readonly ListenerSecret[], now: number): ProblemSummary[] {
  return secrets.flatMap(({ object, field, use: { secret, certificate } }) => {
    const problem = certificate && dateProblemOf(secret, certificate, now);
    return problem ? { object: ownerKey(object), field, ...problem } : [];
  });
}
