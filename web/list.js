import { latestOnly } from './api.js';
import { byId, element, show } from './dom.js';
import { TABLES, tableOf } from './tables.js';

// The list, the search and the page number live in the address, as in `#routes?q=shop&page=2`, so that links work.

const TYPING_PAUSE_MS = 150;
const askLatest = latestOnly();
let shownPage = 1;

export function place() {
  const [name, ...query] = location.hash.slice(1).split('?');
  const parameters = new URLSearchParams(query.join('?'));
  const view = Object.hasOwn(TABLES, name) ? name : 'routes';
  return { view, q: parameters.get('q') ?? '', page: parameters.get('page') ?? '1' };
}

function goTo(q, page) {
  location.replace(`#${place().view}?${new URLSearchParams({ q, page })}`);
}

function showPager({ total, page, pageSize, rows }) {
  const before = (page - 1) * pageSize;
  const [first, last, all] = [before + 1, before + rows.length, total].map((number) => number.toLocaleString('en'));
  shownPage = page;
  show(byId('range'), total === 0 ? 'None' : `${first}–${last} of ${all}`);
  // A disabled button would drop the keyboard's focus.
  byId('previous').ariaDisabled = String(page === 1);
  byId('next').ariaDisabled = String(before + rows.length === total);
}

export async function refreshList() {
  const { view, q, page } = place();
  const answer = await askLatest(view, { q, page });
  if (!answer) return;
  const table = TABLES[view];
  for (const link of document.querySelectorAll('nav a')) link.ariaCurrent = link.hash === `#${view}` ? 'page' : null;
  show(byId('list-title'), table.title);
  byId('search').placeholder = table.hint;
  showPager(answer);
  const nothing = element('p.empty', q ? 'Nothing matches the search.' : table.empty);
  show(byId('list'), answer.total === 0 ? nothing : tableOf(table, answer.rows));
}

/** `refresh` is called whenever the reader asks for other rows. */
export function startList(refresh) {
  const search = byId('search');
  let typing;
  search.value = place().q;
  search.addEventListener('input', () => {
    clearTimeout(typing);
    typing = setTimeout(() => goTo(search.value, 1), TYPING_PAUSE_MS);
  });
  for (const [id, step] of Object.entries({ previous: -1, next: 1 })) {
    byId(id).addEventListener('click', () => {
      if (byId(id).ariaDisabled !== 'true') goTo(place().q, shownPage + step);
    });
  }
  window.addEventListener('hashchange', () => {
    if (document.activeElement !== search) search.value = place().q;
    refresh();
  });
}
