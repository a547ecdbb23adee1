// A test of `$request_uri` sees the normalised URI, while nginx's sees it as sent. Either spelling can get round a
// guard that looks only at the other, so a request is refused if one of them leads to a refusal.
import type { Condition } from '../../model/route.ts';
import type { Variable } from '../../model/text.ts';
import { equal } from '../../support/equal.ts';
import type { Progress } from './branches.ts';

function asSent(variable: Variable): Variable {
  if (variable.fact === 'uri') return { fact: 'rawUri' };
  if (variable.fact !== 'joinedValue') return variable;
  return { ...variable, parts: variable.parts.map((part) => (typeof part === 'string' ? part : asSent(part))) };
}

const onSentUri = (condition: Condition): Condition =>
  'subject' in condition ? { ...condition, subject: asSent(condition.subject) } : condition;

const testsUri = (condition: Condition): boolean => !equal(condition, onSentUri(condition));

const refuses = (outcome: Progress | undefined): boolean => (outcome?.reply?.status ?? 0) >= 400;

/** Whether a request that meets all the outcome's other conditions, and no test of the URI, is refused. */
function isWayPastRefusal({ when }: Progress, later: readonly Progress[]): boolean {
  const others = when.filter((condition) => !testsUri(condition));
  return refuses(later.find((next) => next.when.every((condition) => others.some((one) => equal(one, condition)))));
}

/** Makes each refusal that tests the URI hold for either spelling, and each exemption from one need both. */
export function refusingBothSpellings<T extends Progress>(outcomes: T[]): T[] {
  return outcomes.flatMap((outcome, at) => {
    const { when } = outcome;
    if (!when.some(testsUri)) return [outcome];
    if (refuses(outcome)) return [outcome, { ...outcome, when: when.map(onSentUri) }];
    if (!isWayPastRefusal(outcome, outcomes.slice(at + 1))) return [outcome];
    return [{ ...outcome, when: [...when, ...when.filter(testsUri).map(onSentUri)] }];
  });
}
