import type { Collection } from '../../incremental/collection.ts';
import { feed } from '../../incremental/feed.ts';
import type { Graph } from '../../incremental/graph.ts';
import { wildcardOver } from '../../model/match.ts';
import type { Model } from '../../model/model.ts';
import { portKey } from '../../model/port.ts';
import { NAMES_FOR_A_WILDCARD, serverNameKey } from '../../model/server-name.ts';
import { chainNameOf } from './chains.ts';
import type { ChainChoice } from './tls-listener.ts';

/** The names under one wildcard, with that wildcard if it is listed. */
interface Siblings {
  port: string;
  choices: ChainChoice[];
}

/** Without the names that the wildcard would give the same chain, if they are many. No connection's chain changes. */
function withoutRedundant(choices: ChainChoice[]): ChainChoice[] {
  const wildcard = choices.find(([name]) => name.startsWith('*.'));
  if (!wildcard) return choices;
  const others = choices.filter(([, chain]) => chain !== wildcard[1]);
  return choices.length - others.length > NAMES_FOR_A_WILDCARD ? [wildcard, ...others] : choices;
}

/** By `portKey`: which names get which filter chain, in lists. */
export function chooseChains(graph: Graph, { serverNames }: Model): Collection<readonly ChainChoice[][]> {
  const families = graph.group(
    'siblingNames',
    feed(serverNames, ({ fleet, port, name, handshake }) => {
      const key = serverNameKey({ fleet, port, name: wildcardOver(name) ?? name });
      const choice: ChainChoice = [name, chainNameOf(handshake, port)];
      return [[key, { port: portKey({ fleet, name: port }), choice }] as const];
    }),
  );
  const siblings = graph.derive(
    'siblingChoices',
    families,
    (all): Siblings | undefined =>
      all[0] && { port: all[0].port, choices: withoutRedundant(all.map(({ choice }) => choice)) },
  );
  return graph.group(
    'chainChoices',
    feed(siblings, ({ port, choices }) => [[port, choices] as const]),
  );
}
