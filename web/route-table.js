import { badge, CERTIFICATE_STATES, line, note, objectLink } from './cells.js';
import { count, element, listed } from './dom.js';

function tlsBadge({ tls, certificate }) {
  if (!tls) return undefined;
  if (tls === 'passthrough') return badge('TLS passthrough');
  const { label, tone } = CERTIFICATE_STATES[certificate];
  return badge(certificate === 'valid' ? 'TLS' : `TLS ${label}`, tone);
}

function portNote({ gateway, port }) {
  const name = `Gateway ${gateway}`;
  const where = port === undefined ? 'shared' : `port ${port}`;
  return element('div.note', objectLink('a', name, 'routes', name), ', ', element('span.unbroken', where));
}

function hostCell(row) {
  const name = row.host ? element('strong', row.host) : element('span.note', 'any host');
  return [line(name, tlsBadge(row)), row.gateway && portNote(row)];
}

function pathCell({ stream, match, rule, features }) {
  if (stream) return line(element('span.note', stream === 'UDP' ? 'UDP datagrams' : `${stream} connections`));
  const badges = features.map((feature) => badge(feature));
  const takesAll = match.kind === 'prefix' && match.path === '/';
  if (takesAll && !rule?.service) return line(element('span.note', 'any path'), badges);
  const isElsewhere = rule?.service && rule.path !== match.path;
  const kind = match.ignoreCase ? `${match.kind}, any case` : match.kind.replace('-', ' ');
  return [
    line(element('code', match.path), element('span.note', kind), badges),
    isElsewhere && note(`for the rule ${rule.path}`),
  ];
}

function policyNote({ name, fields }) {
  const object = `RoutePolicy ${name}`;
  return element('div.note', objectLink('a', object, 'routes', object), fields.length > 0 && `: ${fields.join(', ')}`);
}

function ownerCell({ rule, object = rule?.object, hostIngresses = [], policies = [], problems, errors, notices }) {
  if (!object) return hostIngresses.length > 0 && note(`the host of ${hostIngresses.join(', ')}`);
  const counts = [problems > 0 && count(problems, 'problem'), notices > 0 && count(notices, 'notice')].filter(Boolean);
  const tone = (errors > 0 && 'bad') || (problems > 0 && 'warn') || 'plain';
  const link = counts.length > 0 && objectLink(`a.badge.${tone}`, counts.join(', '), 'problems', object);
  const [kind, key] = object.split(' ');
  const owner = line(element('span', key), kind !== 'Ingress' && element('span.note', kind), link);
  return [owner, policies.map(policyNote)];
}

function shareOf({ name, percent, canary, pods, podCount, notes = [] }) {
  const meter = Object.assign(element('meter'), { max: 100, value: percent, ariaHidden: 'true' });
  return line(
    element('code', name),
    percent < 100 && [meter, element('strong', `${percent}%`)],
    canary && badge('canary', 'accent'),
    element('span.note', [listed(pods, podCount), ...notes].join('; ')),
  );
}

function answerOf({ backends, status, cause, location, restartsAt, errorPage }) {
  if (status === undefined) return backends.map(shareOf);
  return [
    line(badge(String(status), status < 500 ? 'plain' : 'bad'), element('span.words', cause)),
    location && note(`to ${location}`),
    restartsAt && note(`replaced by the answer for ${restartsAt}`),
    errorPage && note(`with the error page of ${errorPage}`),
  ];
}

function streamCell({ object, backends, refusedPercent }) {
  const cause = object ? 'the backend cannot be used' : 'the listener lacks a route or a certificate';
  const share = refusedPercent < 100 && element('strong', `${refusedPercent}%`);
  const refused = refusedPercent > 0 && line(badge('refused', 'bad'), share, element('span.words', cause));
  return [...backends.map(shareOf), refused];
}

function casesCell({ cases, moreCases, split, idleCanary }) {
  const lines = cases.map((found, at) => {
    const condition = found.when ? `when ${found.when}` : at > 0 && 'otherwise';
    return element('div.case', condition && note(condition), answerOf(found));
  });
  if (moreCases > 0) lines.splice(-1, 0, element('div.case', note(`… ${count(moreCases, 'more case')}`)));
  const idle =
    idleCanary &&
    line(
      badge('idle canary', 'warn'),
      element('span.words', `${idleCanary.ingress} gets no traffic: ${idleCanary.cause}`),
    );
  return [...lines, split && note(split), idle];
}

export const ROUTE_TABLE = {
  title: 'Routes',
  hint: 'URL, host, object, pod or status',
  empty: 'No Ingress or route is served.',
  keyOf: ({ host, gateway, port, stream, match, rule }) => [host, gateway, port, stream, match, rule?.object],
  columnsFor: (rows) => ({
    Host: hostCell,
    Path: pathCell,
    [rows.some(({ gateway }) => gateway) ? 'Object' : 'Ingress']: ownerCell,
    Result: (row) => (row.stream ? streamCell(row) : casesCell(row)),
  }),
};
