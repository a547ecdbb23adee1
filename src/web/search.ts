import { setImmediate as nextTurn } from 'node:timers/promises';
import { parseQuestion, type Question } from '../answers/explain/question.ts';
import type { ObjectRef } from '../model/owner.ts';
import { UserError } from '../support/errors.ts';
import { inSlices } from '../support/slices.ts';

const MAX_WORDS = 10;
/** `ingress:team/app` asks for that very Ingress, and not also for `team/app-2`. */
const FILTER_KINDS = [
  'Ingress',
  'Gateway',
  'ListenerSet',
  'HTTPRoute',
  'GRPCRoute',
  'TLSRoute',
  'TCPRoute',
  'UDPRoute',
  'RoutePolicy',
];

/** How well an item fits a word. The lower comes first. */
const RANKS = { address: 0, wholeWord: 1, part: 2 };

/** A host or URL in a search. */
export interface SearchedAddress {
  question: Question;
  hasScheme: boolean;
  hasPath: boolean;
  /** Whether the scheme or a number says which port is meant. */
  hasPort: boolean;
}

export interface Searchable<Item> {
  items: Item[];
  /** Such an item is listed only for an address that it concerns. */
  isHidden?(item: Item): boolean;
  /** What a search looks through, with spaces between its words. */
  textOf(item: Item): string;
  /** Tells which items are about this object. */
  aboutObject?(object: ObjectRef): (item: Item) => boolean;
  /** Returns a test of whether an item concerns requests for an address. The test sees each item once, in order. */
  concerning?(address: SearchedAddress): (item: Item) => boolean;
}

/** Nothing if the item does not fit. `text` is in lower case, with a space at each end. */
type Ranker<Item> = (item: Item, text: string) => number | undefined;

function addressIn(word: string): SearchedAddress | undefined {
  try {
    const afterScheme = word.replace(/^\w+:\/\//, '');
    const question = parseQuestion({ url: word });
    const hasScheme = afterScheme !== word;
    const hasPort = hasScheme || /:\d+$/.test(question.authority);
    return { question, hasScheme, hasPath: afterScheme.includes('/'), hasPort };
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

function rankerFor<Item>(word: string, { aboutObject, concerning }: Searchable<Item>): Ranker<Item> {
  const lower = word.toLowerCase();
  const kind = FILTER_KINDS.find((known) => lower.startsWith(`${known.toLowerCase()}:`));
  if (aboutObject && kind) {
    const isAbout = aboutObject({ kind, key: lower.slice(kind.length + 1) });
    return (item) => (isAbout(item) ? RANKS.wholeWord : undefined);
  }
  const address = addressIn(word);
  const concerns = address && concerning?.(address);
  const whole = ` ${lower} `;
  return (item, text) => {
    if (concerns?.(item)) return RANKS.address;
    if (!text.includes(lower)) return undefined;
    return text.includes(whole) ? RANKS.wholeWord : RANKS.part;
  };
}

/** The items that fit every word, best first. It may look through every pod of every route, so it pauses now and then. */
export async function searchItems<Item>(searchable: Searchable<Item>, query: string): Promise<Item[]> {
  const { items, isHidden, textOf } = searchable;
  const rankers = (query.match(/\S+/g) ?? []).slice(0, MAX_WORDS).map((word) => rankerFor(word, searchable));
  if (rankers.length === 0) return items.filter((item) => !isHidden?.(item));
  const found: { item: Item; rank: number }[] = [];
  function* look(): Iterable<void> {
    for (const item of items) {
      const text = ` ${textOf(item).toLowerCase()} `;
      const ranks = rankers.map((rankOf) => rankOf(item, text));
      const isListed = !isHidden?.(item) || ranks.includes(RANKS.address);
      if (isListed && ranks.every((rank) => rank !== undefined)) {
        found.push({ item, rank: ranks.reduce((sum, rank) => sum + rank) });
      }
      yield;
    }
  }
  // Listing the items may have used up this turn.
  await nextTurn();
  await inSlices(look());
  return found.sort((left, right) => left.rank - right.rank).map(({ item }) => item);
}
