import { ask, Refusal } from './api.js';
import { byId, count, element, show } from './dom.js';
import { refreshExplanation, startExplainBox } from './explain.js';
import { place, refreshList, startList } from './list.js';

const POLL_MS = 2000;

/** The revision of the model that the page shows. */
let shown;

function say(id, text, tone) {
  show(byId(id), element(tone ? `span.${tone}` : 'span', text));
}

async function refreshTotals() {
  const { ingresses, hosts, errors, warnings, certificates, ailingCertificates } = await ask('totals');
  say('routes-note', `${count(ingresses, 'Ingress', 'Ingresses')}, ${count(hosts, 'host')}`);
  if (errors + warnings === 0) say('problems-note', 'No errors or warnings', 'good');
  else say('problems-note', `${count(errors, 'error')}, ${count(warnings, 'warning')}`, errors > 0 ? 'bad' : 'warn');
  if (ailingCertificates === 0) say('certificates-note', `${certificates.toLocaleString('en')} valid`);
  else say('certificates-note', `${ailingCertificates} expiring or unusable`, 'warn');
}

async function catchUp() {
  const { revision, proxies, inSync } = await ask('status');
  say('proxies-note', `${inSync} of ${proxies} in sync`, proxies > 0 && inSync === proxies ? 'good' : 'warn');
  if (revision !== shown) await Promise.all([refreshTotals(), refreshList(), refreshExplanation()]);
  else if (place().view === 'proxies') await refreshList();
  shown = revision;
}

async function reporting(work) {
  try {
    await work();
    say('connection', 'Live', 'good');
  } catch (error) {
    shown = undefined;
    const lost = 'The controller does not answer, so this may be out of date.';
    say('connection', error instanceof Refusal ? error.message : lost, 'bad');
  }
}

/** A hidden tab asks for nothing. */
async function poll() {
  if (document.hidden) {
    document.addEventListener('visibilitychange', poll, { once: true });
    return;
  }
  await reporting(catchUp);
  setTimeout(poll, POLL_MS);
}

startExplainBox();
startList(() => reporting(refreshList));
await poll();
