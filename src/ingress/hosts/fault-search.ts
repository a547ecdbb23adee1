// Building a route stops at its first faulty guard. A second, lenient pass finds the rest, so that all are reported at once.
import type { Problem } from '../../model/problem.ts';
import type { IngressInfo } from '../parse/host-rule.ts';
import type { Environment } from '../routes/context.ts';

const OPTION_NAME = /([^/[]*)\]$/;

/**
 * Building stops at the first guard that fails. Building again in the environment that this returns passes over every
 * such guard. Its routes are of no use, but `finish` reports the faults that it met.
 */
export function startFaultSearch(
  env: Environment,
  ingresses: readonly IngressInfo[],
): { env: Environment; finish(): void } {
  const found: Problem[] = [];
  return {
    env: { ...env, problems: found, isFaultSearch: true },
    finish() {
      for (const problem of independentFaults(found, ingresses)) env.problems.push(problem);
    },
  };
}

/** Without those that mention a faulty annotation, which merely follow from its absence. */
function independentFaults(found: Problem[], ingresses: readonly IngressInfo[]): Problem[] {
  const faulty = new Map(ingresses.map(({ key, closingAnnotations }) => [key, new Set(closingAnnotations)]));
  for (const { object, field, closes } of found) {
    const name = closes && OPTION_NAME.exec(field)?.[1];
    if (name) faulty.get(object.key)?.add(name);
  }
  const follows = ({ object, field, message, fix }: Problem): boolean =>
    [...(faulty.get(object.key) ?? [])].some((name) => !field.endsWith(`/${name}]`) && (message + fix).includes(name));
  return found.filter((problem) => !follows(problem));
}
