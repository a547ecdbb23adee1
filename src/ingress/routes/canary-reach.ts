// Which canary splits which route. A wide one splits every route to its main backend, as in ingress-nginx.
// A confined one, whose Service port also serves an ordinary rule, splits only the routes that it names.
import type { Collection } from '../../incremental/collection.ts';
import { feed } from '../../incremental/feed.ts';
import type { Graph } from '../../incremental/graph.ts';
import type { Problem } from '../../model/problem.ts';
import { equal } from '../../support/equal.ts';
import { canaryOptions } from '../features/canary.ts';
import { problemWith, valueIn } from '../options/values.ts';
import { backendKey, byAge } from '../parse/host-rule.ts';
import type { Canary, CanaryPairs, Pair } from './canary-pairs.ts';

export interface WideCanary extends Canary {
  /**
   * The main Ingresses whose paths the canary names, by key. Others with the same backend are split too, and told so.
   */
  meantFor: Readonly<Record<string, true>>;
}

interface Chosen<T> {
  canary?: T;
  problems: Problem[];
}

export interface CanaryReach {
  /** By the key of the main backend. */
  wide: Collection<Chosen<WideCanary>>;
  /** By `hostRouteKey`. */
  confined: Collection<Chosen<Canary>>;
}

const ownBackend = ({ ingress, rule }: Canary): string => backendKey(ingress.namespace, rule.backend);
const oldestFirst = (pairs: readonly Pair[]): Pair[] =>
  pairs.toSorted((left, right) => byAge(left.ingress, right.ingress));

function splitsAlike(left: Canary, right: Canary): boolean {
  return Object.values(canaryOptions).every((option) =>
    equal(valueIn<unknown>(left.ingress.values, option), valueIn<unknown>(right.ingress.values, option)),
  );
}

/** The problem of a canary whose main backend another canary has won. */
function lostBackend(loser: Pair, winner: Pair): Problem[] {
  const tell = (reason: Problem['reason'], message: string, fix: string): Problem[] => [
    problemWith(loser.ingress.values, canaryOptions.canary, reason, message, fix),
  ];
  if (ownBackend(loser) === ownBackend(winner)) {
    if (splitsAlike(loser, winner)) return [];
    const message = `The older canary ${winner.ingress.key} has the same two backends, so its weight and rules hold here too.`;
    return tell('Overridden', message, 'Give both the same canary annotations.');
  }
  if (loser.ingress.key === winner.ingress.key) {
    const message = `An earlier path has the same main backend, ${loser.mainBackend}, so ${ownBackend(loser)} gets no traffic.`;
    return tell('Conflict', message, 'Give each main backend one canary Service.');
  }
  const message = `The older canary ${winner.ingress.key} has the same main backend, so this one gets no traffic.`;
  return tell('Conflict', message, 'Remove one of them.');
}

function chooseForBackend(pairs: readonly Pair[]): Chosen<WideCanary> | undefined {
  const [winner, ...losers] = oldestFirst(pairs);
  if (!winner) return undefined;
  const toSameBackend = pairs.filter((pair) => ownBackend(pair) === ownBackend(winner));
  const meantFor = Object.fromEntries(toSameBackend.map(({ mainIngress }) => [mainIngress, true as const]));
  return {
    canary: { ingress: winner.ingress, rule: winner.rule, meantFor },
    problems: losers.flatMap((loser) => lostBackend(loser, winner)),
  };
}

function chooseForRoute(pairs: readonly Pair[]): Chosen<Canary> | undefined {
  const [winner, ...losers] = oldestFirst(pairs);
  if (!winner || !pairs.some(({ isConfined }) => isConfined)) return undefined;
  // Two wide canaries are told of their conflict by backend.
  const problems = losers
    .filter(({ isConfined }) => isConfined || winner.isConfined)
    .map(({ ingress, rule }): Problem => {
      const message = `The canary ${winner.ingress.key} already splits this host and path, so this one gets no traffic there.`;
      const fix = 'Remove the path from one of them.';
      return { object: ingress.values.owner, field: rule.field, reason: 'Conflict', message, fix };
    });
  return { canary: winner.isConfined ? { ingress: winner.ingress, rule: winner.rule } : undefined, problems };
}

export function deriveCanaryReach(graph: Graph, paired: Collection<CanaryPairs>): CanaryReach {
  const byBackend = graph.group(
    'canariesByBackend',
    feed(paired, ({ pairs }) => pairs.flatMap((pair) => (pair.isConfined ? [] : [[pair.mainBackend, pair] as const]))),
  );
  const byRoute = graph.group(
    'canariesByRoute',
    feed(paired, ({ pairs }) => pairs.map((pair) => [pair.route, pair] as const)),
  );
  return {
    wide: graph.derive('wideCanaries', byBackend, chooseForBackend),
    confined: graph.derive('confinedCanaries', byRoute, chooseForRoute),
  };
}
