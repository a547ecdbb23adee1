import { type Searchable, searchItems } from './search.ts';

const PAGE_SIZE = 50;

export interface Page<Row> {
  /** How many match the search. */
  total: number;
  /** Counted from 1. */
  page: number;
  pageSize: number;
  rows: Row[];
}

export interface Listing<Item, Row> extends Searchable<Item> {
  /** Only the items of one page are turned into rows. */
  rowOf(item: Item): Row;
}

/** The items that fit `q`, on the page that `page` names or the nearest that exists. */
export async function pageOf<Item, Row>(listing: Listing<Item, Row>, query: URLSearchParams): Promise<Page<Row>> {
  const found = await searchItems(listing, query.get('q') ?? '');
  const asked = Number.parseInt(query.get('page') ?? '', 10) || 1;
  const page = Math.max(1, Math.min(asked, Math.ceil(found.length / PAGE_SIZE)));
  const rows = found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(listing.rowOf);
  return { total: found.length, page, pageSize: PAGE_SIZE, rows };
}

export function byText(left: string, right: string): number {
  return Number(left > right) - Number(left < right);
}
