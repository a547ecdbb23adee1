import { inSlices } from '../support/slices.ts';

const PAGE_SIZE = 50;
const MAX_WORDS = 10;

export interface Page<Row> {
  /** How many match the search. */
  total: number;
  /** Counted from 1. */
  page: number;
  pageSize: number;
  rows: Row[];
}

export interface Listing<Item, Row> {
  items: Item[];
  /** What a search looks through. */
  textOf(item: Item): string;
  /** Only the items of one page are turned into rows. */
  rowOf(item: Item): Row;
}

/** A search may look through every pod of every route, so it pauses now and then. */
async function holdingAll<Item>(words: string[], { items, textOf }: Listing<Item, unknown>): Promise<Item[]> {
  const found: Item[] = [];
  function* search(): Iterable<void> {
    for (const item of items) {
      const text = textOf(item).toLowerCase();
      if (words.every((word) => text.includes(word))) found.push(item);
      yield;
    }
  }
  await inSlices(search());
  return found;
}

/** The items that hold every word of `q`, on the page that `page` names or the nearest that exists. */
export async function pageOf<Item, Row>(listing: Listing<Item, Row>, query: URLSearchParams): Promise<Page<Row>> {
  const { items, rowOf } = listing;
  const words = (query.get('q')?.toLowerCase().match(/\S+/g) ?? []).slice(0, MAX_WORDS);
  const found = words.length > 0 ? await holdingAll(words, listing) : items;
  const asked = Number.parseInt(query.get('page') ?? '', 10) || 1;
  const page = Math.max(1, Math.min(asked, Math.ceil(found.length / PAGE_SIZE)));
  const rows = found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(rowOf);
  return { total: found.length, page, pageSize: PAGE_SIZE, rows };
}

export function byText(left: string, right: string): number {
  return Number(left > right) - Number(left < right);
}
