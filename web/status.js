import { Refusal } from './api.js';
import { byId, count, element, listed, show } from './dom.js';

// Whether what the page shows can be believed, and the totals under the names of the lists.

let lastAnswered;

function say(id, text, tone = 'plain') {
  show(byId(id), element(`span.${tone}`, text));
}

function alertOf(tone, headline, ...rest) {
  return element(`p.alert.${tone}`, element('strong', headline), ' ', ...rest);
}

function clusterAlert({ ready, lostWatches }) {
  const kinds = lostWatches.join(', ');
  if (!ready) {
    const waiting = kinds && ` It is waiting for the API server's ${kinds}.`;
    return alertOf('warn', 'The controller is still starting.', `What is shown is incomplete.${waiting}`);
  }
  if (kinds === '') return undefined;
  const effect = `Changes to ${kinds} are not arriving, so this may be out of date. Envoy keeps serving what is shown.`;
  return alertOf('bad', 'The controller has lost the API server.', effect);
}

function filesAlert({ refusedFiles, refusedFileCount }) {
  if (refusedFileCount === 0) return undefined;
  const headline = `${count(refusedFileCount, 'file is', 'files are')} refused:`;
  const link = Object.assign(element('a', 'See why'), { href: '#problems?q=InvalidFile' });
  return alertOf(
    'bad',
    headline,
    `${listed(refusedFiles, refusedFileCount)}. What was last good is still served. `,
    link,
  );
}

function connectionOf({ ready, lostWatches, refusedFileCount }) {
  if (!ready) return ['Starting', 'warn'];
  if (lostWatches.length > 0) return ['API server lost', 'bad'];
  return refusedFileCount > 0 ? ['File refused', 'bad'] : ['Live', 'good'];
}

export function showStatus(status) {
  const { ready, lostWatches, proxies, inSync } = status;
  lastAnswered = new Date();
  say('connection', ...connectionOf(status));
  show(byId('alerts'), clusterAlert(status), filesAlert(status));
  say('proxies-note', `${inSync} of ${proxies} in sync`, proxies > 0 && inSync === proxies ? 'good' : 'warn');
  document.body.classList.toggle('stale', !ready || lostWatches.length > 0);
}

export function showLoss(error) {
  const headline = error instanceof Refusal ? error.message : 'The controller does not answer.';
  const age = lastAnswered && `What is shown is from ${lastAnswered.toLocaleString()}, and may be out of date.`;
  say('connection', 'Controller does not answer', 'bad');
  show(byId('alerts'), alertOf('bad', headline, age));
  say('proxies-note', 'Unknown');
  document.body.classList.add('stale');
}

function certificatesNote({ certificates, ailingCertificates, expiringCertificates }) {
  const faulty = ailingCertificates - expiringCertificates;
  const parts = [faulty > 0 && `${faulty} faulty`, expiringCertificates > 0 && `${expiringCertificates} expiring`];
  if (ailingCertificates > 0) return [parts.filter(Boolean).join(', '), faulty > 0 ? 'bad' : 'warn'];
  return certificates === 0 ? ['None from Secrets'] : [`${certificates.toLocaleString('en')} valid`, 'good'];
}

function routesNote({ ingresses, gateways, routes, hosts }) {
  const parts = [
    (ingresses > 0 || !gateways) && count(ingresses, 'Ingress', 'Ingresses'),
    gateways && `${count(gateways, 'Gateway')}, ${count(routes, 'route')}`,
    count(hosts, 'host'),
  ];
  return parts.filter(Boolean).join(', ');
}

export function showTotals(totals) {
  const { errors, warnings } = totals;
  say('routes-note', routesNote(totals));
  if (errors + warnings === 0) say('problems-note', 'No errors or warnings', 'good');
  else say('problems-note', `${count(errors, 'error')}, ${count(warnings, 'warning')}`, errors > 0 ? 'bad' : 'warn');
  say('certificates-note', ...certificatesNote(totals));
}
