import type { Collection } from '../incremental/collection.ts';
import { feed } from '../incremental/feed.ts';
import type { Graph } from '../incremental/graph.ts';
import { ownerKey } from './owner.ts';
import type { Problem } from './problem.ts';

export type ProblemSource = Collection<readonly Problem[] | { problems: readonly Problem[] }>;

function byOwner(problems: readonly Problem[]): Map<string, Problem[]> {
  const owners = new Map<string, Problem[]>();
  for (const problem of problems) {
    const key = ownerKey(problem.object);
    const list = owners.get(key) ?? [];
    list.push(problem);
    owners.set(key, list);
  }
  return owners;
}

/** One fault is often met on several paths and hosts. */
function distinct(lists: readonly Problem[][]): Problem[] {
  return [...new Map(lists.flat().map((problem) => [`${problem.field} ${problem.message}`, problem])).values()];
}

/** By `ownerKey`: the problems that any of the sources holds. */
export function gatherProblems(graph: Graph, name: string, sources: readonly ProblemSource[]): Collection<Problem[]> {
  const feeds = sources.map((source) => feed(source, (value) => byOwner('problems' in value ? value.problems : value)));
  return graph.derive(name, graph.group(`${name}BySource`, ...feeds), distinct);
}
