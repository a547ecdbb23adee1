// Building a route stops at its first faulty guard. A second, lenient pass finds the rest, so that all are reported at once.
import type { Problem } from '../../model/problem.ts';
import type { IngressInfo } from '../parse/host-rule.ts';
import type { Environment } from '../routes/context.ts';

/** The annotation's or key's name in a problem's `field`. */
const OPTION_NAME = /([^/[]*)\]$/;

/**
 * A build in the returned environment skips each guard that fails. Its routes are of no use; `finish` reports its
 * faults.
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

/** Drops the problems that mention another, faulty annotation: they merely follow from its being skipped. */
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
