import type { Steps } from '../../incremental/steps.ts';
import type { Option } from '../options/option.ts';
import type { HostRule } from '../parse/host-rule.ts';
import { Closed, type Context, type Environment } from '../routes/context.ts';
import { Allowance } from './allowance.ts';
import { weightLimitFor } from './limits.ts';

/** No search for further faults follows this one, since that would repeat the work that was too much. */
export class ClosedForSize extends Closed {}

/**
 * Does work for a guard that holds for a whole host, and so multiplies with the paths of all its Ingresses. Its owner
 * pays. Without the guard the host cannot be served, so the host closes if the allowance runs out.
 */
export function* withHostWideAllowance<T>(
  owner: Context,
  option: Option<unknown>,
  hostRules: readonly HostRule[],
  work: (env: Environment) => Steps<T[]>,
): Steps<T[]> {
  const weightShare = hostRules.find(({ ingress }) => ingress.key === owner.ingress?.key)?.weightShare ?? 1;
  const allowance = new Allowance(weightLimitFor(weightShare), owner.env.allowance);
  const result = yield* allowance.attemptInSteps(work({ ...owner.env, allowance }));
  if (result) return result;
  const message = "What it adds to each of a host's paths exceeds the limit for one host. The host is closed.";
  owner.reportClosing(option, 'TooLarge', message, 'Shorten it, or use fewer tests in it. See docs/limits.md.');
  if (owner.env.isFaultSearch) return [];
  const closed = owner.closedBy(option, 'adds too much to the host');
  throw new ClosedForSize(closed.message, closed.culprit);
}
