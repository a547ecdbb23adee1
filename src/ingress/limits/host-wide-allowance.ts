import type { Steps } from '../../incremental/steps.ts';
import type { Option } from '../options/option.ts';
import type { Site } from '../parse/site.ts';
import { Closed, type Context, type Environment } from '../routes/context.ts';
import { Allowance } from './allowance.ts';
import { weightLimitFor } from './limits.ts';

export class ClosedForSize extends Closed {}

/**
 * Does work for a guard that holds for a whole host, and so multiplies with the paths of all its Ingresses. Its owner
 * pays. Without the guard the host cannot be served, so the host closes if the allowance runs out.
 */
export function* withHostWideAllowance<T>(
  owner: Context,
  option: Option<unknown>,
  sites: readonly Site[],
  work: (env: Environment) => Steps<T[]>,
): Steps<T[]> {
  const portion = sites.find(({ ingress }) => ingress.key === owner.ingress?.key)?.portion ?? 1;
  const allowance = new Allowance(weightLimitFor(portion), owner.env.allowance);
  const result = yield* allowance.attemptInSteps(work({ ...owner.env, allowance }));
  if (result) return result;
  const message = "What it adds to each of a host's paths exceeds the limit for one host. The host is closed.";
  owner.reportClosing(option, 'TooLarge', message, 'Shorten it, or use fewer tests in it. See docs/limits.md.');
  if (owner.env.isSurvey) return [];
  const closure = owner.closure(option, 'adds too much to the host');
  throw new ClosedForSize(closure.message, closure.culprit);
}
