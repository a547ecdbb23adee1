// What ingress-nginx does without being asked. One policy in each namespace has it, and a rule's own only the rest.

import { bodyOptions } from '../../../ingress/features/body.ts';
import { timeoutOptions } from '../../../ingress/features/timeouts.ts';
import { hstsOf } from '../../../ingress/features/tls.ts';
import { type Values, valueIn } from '../../../ingress/options/values.ts';
import type { RoutePolicySpec } from '../../../objects/route-policy/schema.ts';
import { equal } from '../../../support/equal.ts';
import { asDuration, asSize, withoutUndefined } from './values.ts';

export const DEFAULTS_POLICY = 'ingress-defaults';

export function defaultsPolicyOf(settings: Values): RoutePolicySpec {
  return withoutUndefined({
    requestBody: { maxSize: asSize(valueIn(settings, bodyOptions.maxSize)), buffering: 'WithoutLength' },
    timeouts: {
      readIdle: asDuration(valueIn(settings, timeoutOptions.read)),
      sendIdle: asDuration(valueIn(settings, timeoutOptions.send)),
    },
    retries: { attempts: 2, onError: true, onTimeout: true },
    fallback: {},
    strictTransportSecurity: hstsOf(settings),
    responseHeaders: [{ action: 'Remove', name: 'server' }],
    redirectsDropFinalSlash: true,
    wildcardDepth: 'OneLabel',
  });
}

/**
 * What a rule's own policy must say besides the defaults. A nearer policy cannot take a field away, so a rule that
 * changes no response header goes without the defaults, and has the rest of them as its own.
 */
export function beyondDefaults(
  policy: RoutePolicySpec,
  defaults: RoutePolicySpec,
  forwards: boolean,
): { usesDefaults: boolean; own: RoutePolicySpec } {
  const { responseHeaders, ...others } = defaults;
  if (forwards && !policy.responseHeaders) return { usesDefaults: false, own: { ...others, ...policy } };
  const differing = Object.entries(policy).filter(
    ([name, value]) => !equal(value, defaults[name as keyof RoutePolicySpec]),
  );
  return { usesDefaults: true, own: Object.fromEntries(differing) };
}
