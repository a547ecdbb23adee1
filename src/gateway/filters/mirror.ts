import type { Mirror } from '../../model/route.ts';
import type { RequestMirror } from '../../objects/gateway-api/types.ts';
import { resolveBackend, type Traffic } from '../routes/backends.ts';
import type { RuleContext } from '../routes/context.ts';

/** A mirror that cannot be reached is left out, and the rule's requests are served all the same. */
export function mirrorOf(context: RuleContext, mirror: RequestMirror, traffic: Traffic, field: string): Mirror[] {
  const {
    backendRef,
    percent = 100,
    fraction: { numerator, denominator } = { numerator: percent, denominator: 100 },
  } = mirror;
  const backend = resolveBackend(context, backendRef, `${field}.backendRef`, traffic, 'mirror');
  if (!('id' in backend) || numerator <= 0) return [];
  return [{ backend, withBody: true, fraction: numerator < denominator ? numerator / denominator : undefined }];
}
