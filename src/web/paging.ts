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

/** The items that hold every word of `q`, on the page that `page` names or the nearest that exists. */
export function pageOf<Item, Row>({ items, textOf, rowOf }: Listing<Item, Row>, query: URLSearchParams): Page<Row> {
  const words = (query.get('q')?.toLowerCase().match(/\S+/g) ?? []).slice(0, MAX_WORDS);
  const holdsAll = (item: Item): boolean => {
    const text = textOf(item).toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const found = words.length > 0 ? items.filter(holdsAll) : items;
  const asked = Number.parseInt(query.get('page') ?? '', 10) || 1;
  const page = Math.max(1, Math.min(asked, Math.ceil(found.length / PAGE_SIZE)));
  const rows = found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(rowOf);
  return { total: found.length, page, pageSize: PAGE_SIZE, rows };
}

export function byText(left: string, right: string): number {
  return Number(left > right) - Number(left < right);
}
