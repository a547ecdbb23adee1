import type { Problem } from '../../model/problem.ts';
import { ROUTE_WEIGHT, weightOf } from '../../model/weight.ts';
import type { Values } from '../options/values.ts';
import type { HostRule, IngressInfo } from '../parse/host-rule.ts';
import type { Environment } from '../routes/context.ts';
import { Allowance } from './allowance.ts';
import { weightLimitFor } from './limits.ts';
import { TOO_LARGE, tooLarge } from './shape.ts';

/** Below this, an annotation is not what makes an Ingress heavy. */
const NOTABLE_WEIGHT = ROUTE_WEIGHT;

function tooHeavy(values: Values): Problem {
  const weights = Object.entries(values.byName).map(([name, value]) => ({ name, weight: weightOf(value) }));
  const [heaviest] = weights.sort((left, right) => right.weight - left.weight);
  const hint = heaviest && heaviest.weight > NOTABLE_WEIGHT ? ` Its largest annotation is ${heaviest.name}.` : '';
  const what = "Its paths, with the regexes, lists, headers and snippets that each carries, exceed one Ingress's limit";
  return tooLarge(values, 'spec.rules', what, `Shorten those, or split the Ingress.${hint} See docs/limits.md.`);
}

/** An allowance for each Ingress of one host, so that one that is too large is refused alone. */
export class IngressAllowances {
  readonly #env: Environment;
  readonly #hostRules: readonly HostRule[];
  readonly #byKey = new Map<string, Environment>();

  constructor(env: Environment, hostRules: readonly HostRule[]) {
    this.#env = env;
    this.#hostRules = hostRules;
    for (const { ingress, weightShare } of hostRules) {
      const limit = ingress.tooLarge ? undefined : weightLimitFor(weightShare);
      this.#byKey.set(ingress.key, { ...env, allowance: new Allowance(limit, env.allowance) });
    }
  }

  /** Does work at the expense of an Ingress. It gives nothing once that Ingress has spent its allowance. */
  charging<T>(ingress: IngressInfo, work: (env: Environment) => T[]): T[] {
    const env = this.#byKey.get(ingress.key) ?? this.#env;
    return env.allowance.attempt(() => work(env)) ?? [];
  }

  get isAnyExhausted(): boolean {
    return this.#hostRules.some((hostRule) => this.#isExhausted(hostRule));
  }

  /** Reports the Ingresses that have run out, and returns the host's rules with those Ingresses marked as too large. */
  refuseExhausted(): HostRule[] {
    return this.#hostRules.map((hostRule) => {
      if (!this.#isExhausted(hostRule)) return hostRule;
      this.#env.problems.push(tooHeavy(hostRule.ingress.values));
      return { ...hostRule, ingress: { ...hostRule.ingress, tooLarge: true, closedBecause: TOO_LARGE } };
    });
  }

  #isExhausted({ ingress }: HostRule): boolean {
    return this.#byKey.get(ingress.key)?.allowance.isExhausted === true;
  }
}
