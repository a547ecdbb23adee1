import type { RuntimeFractionalPercent } from './generated.ts';

const DENOMINATORS = { TEN_THOUSAND: 10_000, MILLION: 1_000_000 };

/** Envoy draws one number for each request, and holds its remainder by the denominator against the numerator. */
export function runtimeFraction(fraction: number, denominator: keyof typeof DENOMINATORS): RuntimeFractionalPercent {
  return { default_value: { numerator: Math.round(fraction * DENOMINATORS[denominator]), denominator } };
}
