import { latestOnly, Refusal } from './api.js';
import { byId, element, show } from './dom.js';

const askLatest = latestOnly();
let question;

/** The controller words its refusals for the command line. */
const inOwnWords = (message) => message.replace('with --gateway', 'in the field Gateway');

function sectionOf({ title, lines }) {
  return element(
    'div',
    element('dt', title),
    lines.map((line) => element('dd', line)),
  );
}

/** Answers the last question again, since the routing may have changed. */
export async function refreshExplanation() {
  if (!question) return;
  try {
    const sections = await askLatest('explain', question);
    if (sections) show(byId('explanation'), element('dl', sections.map(sectionOf)));
  } catch (error) {
    const message = error instanceof Refusal ? inOwnWords(error.message) : 'The controller gave no explanation.';
    show(byId('explanation'), element('p.refusal', message));
  }
}

/** The field stays while it has a value, which would otherwise be sent unseen. */
export function offerGateways(names) {
  byId('gateway').hidden = names.length === 0 && byId('gateway').value === '';
  const options = names.map((name) => element('option', name));
  show(byId('gateways'), options);
}

export function startExplainBox() {
  byId('explain').addEventListener('submit', async (event) => {
    event.preventDefault();
    question = Object.fromEntries(new FormData(event.target));
    await refreshExplanation();
  });
}
