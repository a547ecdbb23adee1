import { sitesIn } from '../../ingress/parse/site.ts';
import { CATCH_ALL } from '../../model/host.ts';
import { ownerKey } from '../../model/problem.ts';
import { dateProblemsOf } from './certificate-problems.ts';
import type { ProblemSummary } from './explanation.ts';
import { namesFor } from './matching.ts';
import type { Routing } from './routing.ts';
import { summariseProblem } from './summaries.ts';

/** Those in the model, and those of its certificates' dates. */
export function problemsOfIngress(routing: Routing, key: string, now: number): ProblemSummary[] {
  const inModel = routing.model.problems.get(ownerKey({ kind: 'Ingress', key })) ?? [];
  const parsed = routing.served.get(key);
  return [...inModel.map(summariseProblem), ...(parsed ? dateProblemsOf(routing, parsed, now) : [])];
}

/** The Ingresses that have rules for this name, or for the wildcard above it. Canaries are among them. */
export function ingressesNaming({ claims }: Routing, name: string): string[] {
  const names = namesFor(name).filter((other) => other !== CATCH_ALL);
  return names.flatMap((other) => sitesIn(claims.get(other))).map(({ ingress }) => ingress.key);
}
