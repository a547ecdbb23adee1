import { Closed, type Context, type Environment } from '../context.ts';
import type { Option } from '../options/option.ts';
import { Allowance } from './allowance.ts';
import { MAX_HOST_WEIGHT } from './limits.ts';

export class ClosedForSize extends Closed {}

/**
 * Does work for a guard that holds for a whole host, and so multiplies with the paths of all its Ingresses. Its owner
 * pays. Without the guard the host cannot be served, so the host closes if the allowance runs out.
 */
export function withHostWideAllowance<T>(
  owner: Context,
  option: Option<unknown>,
  work: (env: Environment) => T[],
): T[] {
  const allowance = new Allowance(MAX_HOST_WEIGHT, owner.env.allowance);
  const result = allowance.attempt(() => work({ ...owner.env, allowance }));
  if (result) return result;
  const message = "What it adds to each of a host's paths exceeds the limit for one host. The host is closed.";
  owner.reportClosing(option, 'TooLarge', message, 'Shorten it, or use fewer tests in it. See docs/limits.md.');
  const closure = owner.closure(option, 'adds too much to the host');
  throw new ClosedForSize(closure.message, closure.culprit);
}
