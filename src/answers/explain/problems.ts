import { ownerKey } from '../../model/owner.ts';
import { dateProblemsOf } from './certificate-problems.ts';
import type { ProblemSummary } from './explanation.ts';
import type { Routing } from './routing.ts';
import { summariseProblem } from './summaries.ts';

/** An Ingress's problems in the model, and those of its certificates' dates. */
export function problemsOfIngress(routing: Routing, key: string, now: number): ProblemSummary[] {
  const inModel = routing.model.problems.get(ownerKey({ kind: 'Ingress', key })) ?? [];

  return [...inModel.map(summariseProblem), ...dateProblemsOf(routing, key, now)];
}
