// An annotation or key may use the variable of a `map` or `geo`. Which it uses shows only while its routes are built. So
// the first such variable ends the attempt, and the routes are built again for each value that it can have.
import type { Condition, Route } from '../../model/route.ts';
import { ValueError } from '../../references/value-error.ts';
import { onlyWhen } from '../../route-parts/conditions.ts';
import { RouteContext } from '../routes/route-context.ts';
import { type Branch, MAX_OUTCOMES, stepWeight } from '../snippets/branches.ts';
import { forkOnMaps } from '../snippets/fork-on-maps.ts';
import { faultOfDefinition, lookupOf } from '../snippets/lookups.ts';
import { unknowableBecause, type VariableScope } from './template.ts';

/** What an attempt that is given up costs. */
const ATTEMPT_WEIGHT = 100;

class NotLookedUp extends Error {
  readonly variable: string;

  constructor(variable: string) {
    super(`$${variable} has not been looked up`);
    this.variable = variable;
  }
}

/** The context in which a variable that could be looked up throws `NotLookedUp`. */
function watching(context: RouteContext): RouteContext {
  const onUnknownVariable = (name: string, { defined = {} }: VariableScope): void => {
    if (!Object.hasOwn(defined, name) && lookupOf(name, defined, context)) throw new NotLookedUp(name);
  };
  const { env, host, entry, scope, overlay } = context;
  return new RouteContext({ ...env, onUnknownVariable }, host, entry, scope.defined, overlay);
}

/** A branch for each value of the variable. If that fails it stays unknown, and the option that uses it reports why. */
function branchesFor(name: string, start: Branch, context: RouteContext, ways: number): Branch[] {
  try {
    const branches = forkOnMaps([`\${${name}}`], start, context);
    if (branches.length * ways <= MAX_OUTCOMES) return branches;
    throw new ValueError(`makes more than ${MAX_OUTCOMES} cases`, '');
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    const why = faultOfDefinition(name, error);
    return [{ ...start, defined: { ...start.defined, [name]: unknowableBecause(why) } }];
  }
}

/** A map's regexes must not replace the groups of the path, which `rewrite-target` uses. */
function withGroupsOf(before: VariableScope['defined'], after: VariableScope['defined']): VariableScope['defined'] {
  const named = Object.entries(after ?? {}).filter(([name]) => !/^\d$/.test(name));
  return { ...before, ...Object.fromEntries(named) };
}

/** The routes that `build` makes, for requests that are known to meet `assumed`. `ways` counts the cases so far. */
export function withMappedVariables(
  context: RouteContext,
  assumed: readonly Condition[],
  build: (context: RouteContext) => Route[],
  ways = 1,
): Route[] {
  try {
    return build(watching(context));
  } catch (error) {
    if (!(error instanceof NotLookedUp)) throw error;
    const { defined } = context.scope;
    const branches = branchesFor(error.variable, { when: assumed, defined, blocks: [], stopped: false }, context, ways);
    return branches.flatMap((branch) => {
      context.env.allowance.spend(ATTEMPT_WEIGHT + stepWeight(branch));
      const known = context.defining(withGroupsOf(defined, branch.defined));
      const routes = withMappedVariables(known, branch.when, build, ways * branches.length);
      return onlyWhen(branch.when.slice(assumed.length), routes);
    });
  }
}
