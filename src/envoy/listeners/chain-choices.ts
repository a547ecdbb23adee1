// Which server name gets which filter chain. Each new name has the whole listener sent again, so the names are kept in
// parts, and only one part is encoded anew.
import type { Collection } from '../../incremental/collection.ts';
import { feed } from '../../incremental/feed.ts';
import type { Graph } from '../../incremental/graph.ts';
import type { Reader } from '../../incremental/reader.ts';
import { isExactName } from '../../model/host.ts';
import { wildcardOver } from '../../model/match.ts';
import type { Model } from '../../model/model.ts';
import { portKey } from '../../model/port.ts';
import { NAMES_FOR_A_WILDCARD, type ServerName, serverNameKey } from '../../model/server-name.ts';
import { shortHash } from '../../support/hash.ts';
import type { XdsOnMatch } from '../api/generated.ts';
import { chainNameOf } from './chains.ts';

export interface ChainChoice {
  /** A `portKey`. */
  port: string;
  serverName: string;
  onMatch: XdsOnMatch;
}

export interface PortChoices {
  /** The exact names, divided into parts by their hash. */
  exact: readonly { map: Record<string, XdsOnMatch> }[];
  /** The wildcards and the catch-all. */
  inexact: readonly ChainChoice[];
}

/** The action that picks a fleet's chain, by the name that `chainNameOf` gives. */
export type Choosing = (fleet: string, chain: string, read: Reader) => XdsOnMatch;

/** Two hex digits of a name's hash give up to 256 parts. */
const PART_DIGITS = 2;

/** The names under one wildcard share this key with it. */
function siblingsKey({ fleet, port, name }: ServerName): string {
  return serverNameKey({ fleet, port, name: wildcardOver(name) ?? name });
}

/** The wildcard's chain, if many names under it have that too. They need not be listed: no connection's chain changes. */
function impliedChainOf(siblings: readonly { name: string; chain: string }[]): string | undefined {
  const wildcard = siblings.find(({ name }) => name.startsWith('*.'));
  if (!wildcard) return undefined;
  const alike = siblings.filter(({ chain }) => chain === wildcard.chain);
  return alike.length > NAMES_FOR_A_WILDCARD ? wildcard.chain : undefined;
}

function listedChoices(graph: Graph, { serverNames }: Model, choosing: Choosing): Collection<ChainChoice> {
  const siblings = graph.group(
    'siblingNames',
    feed(serverNames, (serverName) => {
      const { name, handshake, port } = serverName;
      return [[siblingsKey(serverName), { name, chain: chainNameOf(handshake, port) }] as const];
    }),
  );
  const impliedChains = graph.derive('impliedChains', siblings, impliedChainOf);
  return graph.derive('chainChoices', serverNames, (serverName, read) => {
    const { fleet, port, name, handshake } = serverName;
    const chain = chainNameOf(handshake, port);
    if (isExactName(name) && read.get(impliedChains, siblingsKey(serverName)) === chain) return undefined;
    return { port: portKey({ fleet, name: port }), serverName: name, onMatch: choosing(fleet, chain, read) };
  });
}

/** Returns a function that gives the choices of the port with this `portKey`. */
export function chooseChains(
  graph: Graph,
  model: Model,
  choosing: Choosing,
): (port: string, read: Reader) => PortChoices {
  const choices = listedChoices(graph, model, choosing);
  const partKeyOf = ({ port, serverName }: ChainChoice): string =>
    `${port} ${shortHash(serverName).slice(0, PART_DIGITS)}`;
  const parts = graph.group(
    'exactChoices',
    feed(choices, (choice) => (isExactName(choice.serverName) ? [[partKeyOf(choice), choice] as const] : [])),
  );
  const maps = graph.derive('exactMaps', parts, (part) => {
    const map = Object.fromEntries(part.map(({ serverName, onMatch }) => [serverName, onMatch]));
    return part[0] && { port: part[0].port, message: { map } };
  });
  const exact = graph.group(
    'exactMapsByPort',
    feed(maps, ({ port, message }) => [[port, message] as const]),
  );
  const inexact = graph.group(
    'inexactChoicesByPort',
    feed(choices, (choice) => (isExactName(choice.serverName) ? [] : [[choice.port, choice] as const])),
  );
  return (port, read) => ({ exact: read.get(exact, port) ?? [], inexact: read.get(inexact, port) ?? [] });
}
