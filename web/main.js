import { ask } from './api.js';
import { offerGateways, refreshExplanation, startExplainBox } from './explain.js';
import { place, refreshList, showListAfter, startList } from './list.js';
import { showLoss, showStatus, showTotals } from './status.js';

const POLL_MS = 2000;
/** The status costs the controller nothing, so one that takes this long to tell it has hung. */
const STATUS_TIMEOUT_MS = 5000;

/** The revision of the model that the page shows. */
let shown;

async function refreshTotals() {
  const totals = await ask('totals');
  showTotals(totals);
  offerGateways(totals.gatewayNames ?? []);
}

async function catchUp(revision) {
  if (revision !== shown) await Promise.all([refreshTotals(), refreshList(), refreshExplanation()]);
  else if (place().view === 'proxies') await refreshList();
  shown = revision;
}

/** The next poll asks for everything again. */
function fallBehind(error) {
  shown = undefined;
  showListAfter(error);
}

async function look() {
  let status;
  try {
    status = await ask('status', {}, STATUS_TIMEOUT_MS);
  } catch (error) {
    showLoss(error);
    fallBehind(error);
    return;
  }
  showStatus(status);
  await catchUp(status.revision).catch(fallBehind);
}

/** A hidden tab asks for nothing. */
async function poll() {
  if (document.hidden) {
    document.addEventListener('visibilitychange', poll, { once: true });
    return;
  }
  await look();
  setTimeout(poll, POLL_MS);
}

startExplainBox();
startList(() => refreshList().catch(fallBehind));
await poll();
