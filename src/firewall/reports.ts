// What the owner of a text of rules is told.

import type { Reason } from '../model/problem.ts';
import { ValueError } from '../references/value-error.ts';
import { groupBy } from '../support/group-by.ts';
import { oncePerObject } from '../support/once-per-object.ts';
import type { RuleFinding } from './findings.ts';

const MAX_TOLD = 5;

export interface RuleReport {
  reason: Reason;
  message: string;
  fix: string;
}

// The same findings are told for each path that has the rules.
const byKind = oncePerObject((findings: readonly RuleFinding[]) => groupBy(findings, ({ kind }) => kind));

const ofKind = (findings: readonly RuleFinding[], kind: RuleFinding['kind']): RuleFinding[] =>
  byKind(findings).get(kind) ?? [];

/** For rules that may block, which are never run with a part missing. */
export function closingFaultsIn(findings: readonly RuleFinding[]): ValueError[] {
  const faults = ofKind(findings, 'fault').slice(0, MAX_TOLD);
  return faults.map(({ line, clause, fix }) => new ValueError(`cannot be compiled: line ${line} ${clause}`, fix));
}

function reportsOfKind(findings: readonly RuleFinding[], reason: Reason, effect: string, most: number): RuleReport[] {
  const untold = findings.length - most;
  return findings.slice(0, most).map(({ line, clause, fix }, at) => {
    const more = untold > 0 && at === most - 1 ? ` So are ${untold} more.` : '';
    return { reason, message: `Line ${line} ${clause}. ${effect}${more}`, fix };
  });
}

/** All that does not close the routes. */
export function reportsOf(findings: readonly RuleFinding[], blocks: boolean): RuleReport[] {
  const faults = blocks ? [] : ofKind(findings, 'fault');
  return [
    ...reportsOfKind(faults, 'InvalidValue', 'It is left out, since these rules block nothing.', MAX_TOLD),
    ...reportsOfKind(ofKind(findings, 'ignored'), 'Unsupported', 'That is ignored.', MAX_TOLD),
    ...reportsOfKind(ofKind(findings, 'needless'), 'NoEffect', 'It is left out.', 1),
  ];
}
