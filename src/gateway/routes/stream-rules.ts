// The one rule of a TLSRoute, a TCPRoute or a UDPRoute.

import type { StreamShare } from '../../model/port.ts';
import type { RouteRule } from '../../objects/gateway-api/types.ts';
import type { AttachableListener } from '../listeners/listeners.ts';
import { resolveBackend, type Traffic } from './backends.ts';
import type { RuleContext } from './context.ts';

export function streamTrafficOf(kind: string, listener: AttachableListener | undefined): Traffic {
  if (kind === 'UDPRoute') return 'udp';
  return kind === 'TLSRoute' && listener?.passesThrough === false ? 'decrypted' : 'tcp';
}

/** Older versions of the API allow several rules. Nothing tells them apart, so their backends are pooled. */
export function buildStreamShares(context: RuleContext, rules: readonly RouteRule[], traffic: Traffic): StreamShare[] {
  return rules.flatMap(({ backendRefs = [] }, ruleAt) =>
    backendRefs.flatMap((reference, at) => {
      const found = resolveBackend(context, reference, `spec.rules[${ruleAt}].backendRefs[${at}]`, traffic);
      const { weight } = reference;
      return weight > 0 ? { weight, backend: 'id' in found ? found : undefined } : [];
    }),
  );
}
