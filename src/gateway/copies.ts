// A route for a wildcard, or for no hostname, is copied into each narrower host of its listener. This bounds the copies.

import type { Collection } from '../incremental/collection.ts';
import { feed } from '../incremental/feed.ts';
import type { Graph } from '../incremental/graph.ts';
import { isExactName } from '../model/host.ts';
import type { Problem } from '../model/problem.ts';
import { intersection, nameKey, splitNameKey, widening } from './hostnames.ts';
import { byRank } from './precedence.ts';
import type { RouteClaim, TranslatedRoute } from './routes/routes.ts';

/** What all the copies of one hostname's routes may weigh. Each host has room for some twenty plain rules anyway. */
const MAX_WEIGHT_OF_COPIES = 4_000_000;
const LEAST_ROOM_ON_HOST = 2500;

export interface Copies {
  claims: RouteClaim[];
  problems: Problem[];
}

interface WideClaim {
  claim: RouteClaim;
  /** The `nameKey` of what the route's hostname and the listener's have in common. */
  covered: string;
}

const isWide = (name: string): boolean => !isExactName(name);

function wideClaimsOf({ attachments }: TranslatedRoute): [string, WideClaim][] {
  return attachments.flatMap(({ listener, hostNames, claim }) =>
    hostNames.filter(isWide).map((own): [string, WideClaim] => {
      const covered = nameKey(listener.socket, intersection(own, listener.hostName) ?? own);
      return [`${listener.key} ${own}`, { claim, covered }];
    }),
  );
}

function notCopied({ object }: RouteClaim): Problem {
  return {
    object,
    field: 'spec.hostnames',
    reason: 'TooLarge',
    message: 'It covers too many hostnames that have routes of their own, so its rules do not apply to those.',
    fix: 'List the hostnames that it is meant for, or give it fewer rules.',
  };
}

/** By the listener's key and the routes' own hostname: the oldest routes that fit. `names` is by `nameKey`. */
export function limitCopies(
  graph: Graph,
  names: Collection<unknown>,
  routes: readonly Collection<TranslatedRoute>[],
): Collection<Copies> {
  const narrower = graph.count(
    'narrowerNames',
    feed(names, (_, key) => {
      const [socket, name] = splitNameKey(key);
      const [, ...wider] = widening(name);
      return wider.map((other) => [nameKey(socket, other), true] as const);
    }),
  );
  // In steps, so that one more host seldom changes anything for the others.
  const rooms = graph.derive('roomForCopies', narrower, (count) =>
    Math.max(LEAST_ROOM_ON_HOST, MAX_WEIGHT_OF_COPIES / 2 ** Math.ceil(Math.log2(count))),
  );
  const wide = graph.group('wideClaims', ...routes.map((ofKind) => feed(ofKind, wideClaimsOf)));
  return graph.derive('copiedClaims', wide, (all, read) => {
    let room = all[0] && read.get(rooms, all[0].covered);
    if (room === undefined) return undefined;
    const copies: Copies = { claims: [], problems: [] };
    for (const claim of all.map((one) => one.claim).sort(byRank)) {
      if (claim.weight > room) {
        copies.problems.push(notCopied(claim));
        continue;
      }
      room -= claim.weight;
      copies.claims.push(claim);
    }
    return copies;
  });
}
