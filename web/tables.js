import { count, element } from './dom.js';

const DAY_MS = 24 * 60 * 60 * 1000;
const SEVERITY_TONES = { error: 'bad', warning: 'warn', notice: 'plain' };
const CERTIFICATE_TONES = { valid: 'good', expiring: 'warn', expired: 'bad', unusable: 'bad', generated: 'plain' };
const TLS_LABELS = { terminate: 'TLS', passthrough: 'TLS passthrough' };

const badge = (text, tone = 'plain') => element(`span.badge.${tone}`, text);
const note = (text) => element('div.note', text);

function listed(items, total) {
  return total > items.length ? `${items.join(', ')} and ${total - items.length} more` : items.join(', ');
}

function shareOf({ name, percent, canary, pods, podCount }) {
  const meter = Object.assign(element('meter'), { max: 100, value: percent, ariaHidden: 'true' });
  return element(
    'div.share',
    element('code', name),
    percent < 100 && [meter, element('strong', `${percent}%`)],
    canary && badge('canary', 'accent'),
    podCount === 0 ? badge('no ready pod', 'bad') : element('span.note', listed(pods, podCount)),
  );
}

function caseOf({ when, backends, status, cause }) {
  const answer =
    backends?.map(shareOf) ?? element('div.share', badge(String(status), status < 500 ? 'plain' : 'bad'), cause);
  return element('div.case', answer, when && note(`when ${when}`));
}

function ingressCell({ rule, problems }) {
  if (!rule) return [];
  const link = element('a.badge.warn', count(problems, 'problem'));
  link.href = `#problems?${new URLSearchParams({ q: rule.ingress })}`;
  return element('div.share', rule.ingress, problems > 0 && link);
}

function pathCell({ rule, features }) {
  const path = rule?.service
    ? [element('code', rule.path), element('span.note', rule.match)]
    : note(rule ? 'other paths' : 'whole host');
  return element(
    'div.share',
    path,
    features.map((feature) => badge(feature)),
  );
}

function expiryCell({ expires }) {
  if (!expires) return [];
  const days = Math.round((Date.parse(expires) - Date.now()) / DAY_MS);
  return [expires.slice(0, 10), note(new Intl.RelativeTimeFormat('en').format(days, 'day'))];
}

function secretCell({ secret, source }) {
  const standIn = { default: 'the default certificate', generated: 'a self-signed certificate' }[source];
  return [secret ? element('code', secret) : 'Default', standIn && note(standIn)];
}

function syncCell({ inSync, lagging }) {
  if (inSync) return badge('in sync', 'good');
  return lagging ? badge('lagging', 'bad') : badge('updating', 'warn');
}

/** Each list's words, and for each of its columns how a row fills it. */
export const TABLES = {
  routes: {
    title: 'Routes',
    hint: 'Host, path, Ingress, Service or pod',
    empty: 'No Ingress is served.',
    columns: {
      Host: ({ host, tls }) =>
        element('div.share', host ? element('strong', host) : note('any host'), tls && badge(TLS_LABELS[tls], 'good')),
      Path: pathCell,
      Ingress: ingressCell,
      'Backends and pods': ({ cases, moreCases, split }) => [
        ...cases.map(caseOf),
        split && note(split),
        moreCases > 0 && note(`and ${count(moreCases, 'more case')}`),
      ],
    },
  },
  problems: {
    title: 'Problems',
    hint: 'Object, field, severity or words',
    empty: 'There are no problems.',
    columns: {
      Severity: ({ severity }) => badge(severity, SEVERITY_TONES[severity]),
      Object: ({ object, field }) => [element('strong', object), note(field)],
      Problem: ({ message, fix }) => [message, note(fix)],
    },
  },
  certificates: {
    title: 'Certificates',
    hint: 'Secret, host or state',
    empty: 'There are no certificates.',
    columns: {
      State: ({ state }) => badge(state, CERTIFICATE_TONES[state]),
      Secret: secretCell,
      Expires: expiryCell,
      Hosts: ({ secret, hosts, hostCount }) =>
        secret ? listed(hosts, hostCount) : note('all without one of their own'),
    },
  },
  proxies: {
    title: 'Envoys',
    hint: 'Name or address',
    empty: 'No Envoy is connected to this controller.',
    columns: {
      State: syncCell,
      Envoy: ({ id }) => element('strong', id),
      Address: ({ address }) => element('code', address),
      'Connected since': ({ since }) => new Date(since).toLocaleString(),
    },
  },
};

export function tableOf({ title, columns }, rows) {
  const headings = Object.keys(columns).map((name) => Object.assign(element('th', name), { scope: 'col' }));
  const lineOf = (row) =>
    element(
      'tr',
      Object.values(columns).map((cellOf) => element('td', cellOf(row))),
    );
  const table = element('table', element('thead', element('tr', headings)), element('tbody', rows.map(lineOf)));
  table.ariaLabel = title;
  return table;
}
