// Splits a branch by the values of the `map` and `geo` variables that it uses. As in nginx, each is looked up only
// where it is first used.
import type { Text } from '../../model/text.ts';
import { ValueError } from '../../references/value-error.ts';
import { headerValue } from '../options/parsers.ts';
import { resolve, splitTemplate } from '../variables/template.ts';
import { type Branch, defining, fork, MAX_OUTCOMES, stepEach, stepWeight } from './branches.ts';
import { type LookupContext, lookupOf } from './lookups.ts';
import type { Directive } from './syntax.ts';

const MAX_DEPTH = 8;
/** Of finding out, on one branch, whether a variable is a map's. */
const LOOKUP_WEIGHT = 2;

export function textOn(branch: Branch, written: string, { scope }: LookupContext): Text {
  return resolve(splitTemplate(headerValue(written)), { ...scope, defined: branch.defined });
}

function variablesIn(texts: string[]): string[] {
  const names = texts.flatMap(splitTemplate).flatMap((part) => (typeof part === 'string' ? [] : part.name));
  return [...new Set(names)];
}

/** The branches in which each looked-up variable of the texts has its value. */
export function forkOnMaps(texts: string[], start: Branch, context: LookupContext, depth = 0): Branch[] {
  return forkOnVariables(variablesIn(texts), start, context, depth);
}

function forkOnVariables(names: string[], start: Branch, context: LookupContext, depth: number): Branch[] {
  if (depth > MAX_DEPTH) throw new ValueError(`uses maps more than ${MAX_DEPTH} deep`, '');
  let branches = [start];
  for (const name of names) {
    context.env.allowance.spend(branches.length * LOOKUP_WEIGHT);
    branches = branches.flatMap((branch) => lookUp(name, branch, context, depth));
    if (branches.length > MAX_OUTCOMES) throw new ValueError(`makes more than ${MAX_OUTCOMES} cases`, '');
  }
  return branches;
}

function lookUp(name: string, start: Branch, context: LookupContext, depth: number): Branch[] {
  const lookup = Object.hasOwn(start.defined ?? {}, name) ? undefined : lookupOf(name, start.defined, context);
  if (!lookup) return [start];
  const withValue = (taken: Branch, { value }: { value: string }): Branch[] => {
    context.env.allowance.spend(stepWeight(taken));
    const known = forkOnMaps([value], taken, context, depth + 1);
    return known.map((branch) => defining(branch, { [name]: textOn(branch, value, context) }));
  };
  return forkOnMaps([lookup.source], start, context, depth + 1).flatMap((branch) =>
    fork(branch, lookup.casesFor(textOn(branch, lookup.source, context)), withValue),
  );
}

/** As `forkOnMaps`, for directives that hold wherever they stand. A variable that cannot be looked up stays unknown. */
export function forkOnMapsOutsideFlow(
  start: Branch[],
  context: LookupContext,
  textsOf: (directive: Directive) => string[],
): Branch[] {
  const attempt = (names: string[], branch: Branch): Branch[] => {
    try {
      return forkOnVariables(names, branch, context, 0);
    } catch (error) {
      if (error instanceof ValueError) return [branch];
      throw error;
    }
  };
  let branches = start;
  for (const block of new Set(start.flatMap(({ blocks }) => blocks))) {
    for (const directive of block) {
      const names = variablesIn(textsOf(directive));
      if (names.length === 0) continue;
      const step = (branch: Branch): Branch[] => (branch.blocks.includes(block) ? attempt(names, branch) : [branch]);
      branches = stepEach(branches, directive, step);
    }
  }
  return branches;
}
