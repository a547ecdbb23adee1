import { latestOnly, Refusal } from './api.js';
import { byId, element, show } from './dom.js';
import { TABLES, tableOf } from './tables.js';

// The list, the search and the page number live in the address, as in `#routes?q=shop&page=2`, so that links work.

const TYPING_PAUSE_MS = 150;
const NO_ROWS = { total: 0, page: 1, pageSize: 0, rows: [] };
const askLatest = latestOnly();
/** The last answer, and the place that it is for. */
let shown;

export function place() {
  const [name, ...query] = location.hash.slice(1).split('?');
  const parameters = new URLSearchParams(query.join('?'));
  const view = Object.hasOwn(TABLES, name) ? name : 'routes';
  return { view, q: parameters.get('q') ?? '', page: parameters.get('page') ?? '1' };
}

function showFrame({ view }) {
  for (const link of document.querySelectorAll('nav a')) link.ariaCurrent = link.hash === `#${view}` ? 'page' : null;
  show(byId('list-title'), TABLES[view].title);
  byId('search').placeholder = TABLES[view].hint;
}

function showPager({ total, page, pageSize, rows }) {
  const before = (page - 1) * pageSize;
  const [first, last, all] = [before + 1, before + rows.length, total].map((number) => number.toLocaleString('en'));
  show(byId('range'), total === 0 ? 'None' : `${first}–${last} of ${all}`);
  // A disabled button would drop the keyboard's focus.
  byId('previous').ariaDisabled = String(page === 1);
  byId('next').ariaDisabled = String(before + rows.length === total);
}

function showRows({ at: { view, q }, answer }, isLive) {
  const table = TABLES[view];
  const nothing = element('p.empty', q ? 'Nothing matches the search.' : table.empty);
  showPager(answer);
  show(byId('list'), answer.total === 0 ? nothing : tableOf(table, answer.rows, isLive));
}

/** Keeps the last rows, unless the reader has asked for others since. */
export function showListAfter(error) {
  if (shown && JSON.stringify(shown.at) === JSON.stringify(place())) {
    showRows(shown, false);
    return;
  }
  const why = error instanceof Refusal ? error.message : 'This cannot be shown while the controller does not answer.';
  showPager(NO_ROWS);
  show(byId('list'), element('p.empty', why));
}

export async function refreshList() {
  const at = place();
  const answer = await askLatest(at.view, { q: at.q, page: at.page });
  if (!answer) return;
  shown = { at, answer };
  showRows(shown, true);
}

/** `refresh` is called whenever the reader asks for other rows. */
export function startList(refresh) {
  const search = byId('search');
  let typing;
  // This makes no `hashchange`, so that event always means a link or the browser's history, which the box must follow.
  const goTo = (page) => {
    history.replaceState(null, '', `#${place().view}?${new URLSearchParams({ q: search.value, page })}`);
    refresh();
  };
  const followAddress = () => {
    clearTimeout(typing);
    search.value = place().q;
    showFrame(place());
  };

  followAddress();
  search.addEventListener('input', () => {
    clearTimeout(typing);
    typing = setTimeout(() => goTo(1), TYPING_PAUSE_MS);
  });
  for (const [id, step] of Object.entries({ previous: -1, next: 1 })) {
    byId(id).addEventListener('click', () => {
      if (byId(id).ariaDisabled !== 'true') goTo(shown.answer.page + step);
    });
  }
  window.addEventListener('hashchange', () => {
    followAddress();
    // The link may have been far from the top of the list.
    byId('list-title').scrollIntoView({ block: 'nearest' });
    refresh();
  });
}
