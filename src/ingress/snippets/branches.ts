// A branch is one way through a snippet: the conditions that lead along it, and what the directives have done so far.
import type { Condition, Reply } from '../../model/route.ts';
import type { Text } from '../../model/text.ts';
import { weightOf } from '../../model/weight.ts';
import { equal } from '../../support/equal.ts';
import type { Overlay } from '../routes/context.ts';
import type { VariableScope } from '../variables/template.ts';
import { type Case, contradicts } from './if-conditions.ts';
import { type Directive, translating, untranslatable } from './syntax.ts';

export const MAX_OUTCOMES = 64;
/** What following one directive on one branch costs, besides the texts and variables that it handles. */
export const STEP_WEIGHT = 10;
/** A step may copy all the variables that are set so far. */
const COPYING_FACTOR = 3;

/** What a snippet has done so far to the requests that meet `when`. */
export interface Progress {
  when: readonly Condition[];
  defined: VariableScope['defined'];
  overlay?: Overlay;
  reply?: Reply;
  /** `restart` has the new path choose its own route. */
  rewrite?: { to: Text; restart: boolean };
  /** The request has entered a nested `location`, which does not inherit the rule's backend. */
  unserved?: true;
  /** What `try_files` turns to, once the request has passed the location's guards. */
  fallback?: { reply: Reply } | { to: Text } | { named: string };
}

export interface Branch extends Progress {
  /** The `proxy_pass` in force, and the path of its location if that is plain text. */
  passing?: { directive: Directive; prefix?: string };
  /** The blocks entered, outermost first. */
  blocks: (readonly Directive[])[];
  /** A `return`, `break` or the like has ended the run of directives. */
  stopped: boolean;
  /** The last `if` that held, and what was in force before it. */
  lastIf?: { block: readonly Directive[] } & Pick<Branch, 'overlay' | 'passing'>;
}

export function stepWeight({ when, defined }: Branch): number {
  return STEP_WEIGHT + weightOf(when) + COPYING_FACTOR * weightOf(defined);
}

/** Takes a step on each branch, and names the directive in any fault. */
export function stepEach(branches: Branch[], directive: Directive, step: (branch: Branch) => Branch[]): Branch[] {
  const next = translating(directive, () => branches.flatMap(step));
  if (next.length > MAX_OUTCOMES) throw untranslatable(directive, `makes more than ${MAX_OUTCOMES} cases`);
  return next;
}

export function defining(branch: Branch, more: VariableScope['defined']): Branch {
  return { ...branch, defined: { ...branch.defined, ...more } };
}

/**
 * Splits a branch by the cases of a test, leaving out impossible ones. `take` continues those in which the test holds.
 */
export function fork<C extends Case>(
  branch: Branch,
  cases: C[],
  take: (taken: Branch, which: C) => Branch[],
): Branch[] {
  const branches: Branch[] = [];
  for (const which of cases) {
    const { when, holds, captures } = which;
    if (when.some((condition) => contradicts(branch.when, condition))) continue;
    const added = when.filter((condition) => !branch.when.some((other) => equal(other, condition)));
    const narrowed = { ...branch, when: [...branch.when, ...added] };
    branches.push(...(holds ? take(defining(narrowed, captures), which) : [narrowed]));
    if (added.length === 0) break;
  }
  return branches;
}
