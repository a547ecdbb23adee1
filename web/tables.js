import { badge, CERTIFICATE_STATES, note, objectLink } from './cells.js';
import { element, listed } from './dom.js';
import { ROUTE_TABLE } from './route-table.js';

const DAY_MS = 24 * 60 * 60 * 1000;
const HOUR_MS = DAY_MS / 24;
const SEVERITY_TONES = { error: 'bad', warning: 'warn', notice: 'plain' };
const HAS_ROUTES = /^(Ingress|Gateway|ListenerSet|RoutePolicy|\w+Route)$/;
const STAND_INS = { default: 'The default certificate', generated: 'A self-signed certificate' };

function objectCell({ object, field, file, line }) {
  const [kind] = object.split(' ');
  if (kind === 'File') return [element('strong', object), line > 0 && note(`line ${line}`)];
  const name = HAS_ROUTES.test(kind) ? objectLink('a', object, 'routes', object) : object;
  return [element('strong', name), note(field), file && note(`${file}:${line}`)];
}

function fromNow(time) {
  const ms = Date.parse(time) - Date.now();
  const [unit, length] = Math.abs(ms) < DAY_MS ? ['hour', HOUR_MS] : ['day', DAY_MS];
  return new Intl.RelativeTimeFormat('en').format(Math.round(ms / length), unit);
}

function expiryCell({ condition, starts, expires }) {
  if (!expires) return [];
  return [expires.slice(0, 10), note(condition === 'not-yet-valid' ? `starts ${fromNow(starts)}` : fromNow(expires))];
}

function secretCell({ secret, defaultSecret, source, condition, names, fault, fix, gateways }) {
  const effect = gateways ? 'A listener with no other is not served.' : `${STAND_INS[source]} is served instead.`;
  const name = secret ?? defaultSecret;
  const covered = condition === 'mismatched' ? `; it is for ${names.join(', ') || 'no DNS name'}` : '';
  return [
    name ? element('code', name) : "Portico's own",
    !secret && note('the default certificate'),
    fault && [element('div', `It ${fault}${covered}. ${effect}`), note(fix)],
  ];
}

function hostsCell({ secret, hosts, hostCount, gateways, gatewayCount }) {
  if (gateways) return [listed(hosts, hostCount), note(`on the Gateway ${listed(gateways, gatewayCount)}`)];
  return [listed(hosts, hostCount), !secret && note(`${hostCount > 0 ? 'and ' : ''}all without one of their own`)];
}

function syncCell({ inSync, lagging }, isLive) {
  if (!isLive) return badge('unknown');
  if (inSync) return badge('in sync', 'good');
  return lagging ? badge('lagging', 'bad') : badge('updating', 'warn');
}

/** Each list's words, what tells its rows apart, and for each of its columns how a row fills it. */
export const TABLES = {
  routes: ROUTE_TABLE,
  problems: {
    title: 'Problems',
    hint: 'Object, host, field, severity or words',
    empty: 'There are no problems.',
    keyOf: ({ object, field, reason }) => [object, field, reason],
    columns: {
      Severity: ({ severity }) => badge(severity, SEVERITY_TONES[severity]),
      Object: objectCell,
      Problem: ({ message, fix }) => [message, note(fix)],
    },
  },
  certificates: {
    title: 'Certificates',
    hint: 'Secret, host or state',
    empty: 'There are no certificates.',
    keyOf: ({ secret, gateways }) => [secret, Boolean(gateways)],
    columns: {
      State: ({ condition }) => badge(CERTIFICATE_STATES[condition].label, CERTIFICATE_STATES[condition].tone),
      Secret: secretCell,
      Expires: expiryCell,
      Hosts: hostsCell,
    },
  },
  proxies: {
    title: 'Envoys',
    hint: 'Name or address',
    empty: 'No Envoy is connected to this controller.',
    keyOf: ({ id, address }) => [id, address],
    columns: {
      State: syncCell,
      Envoy: ({ id, gateway }) => [element('strong', id), gateway && note(`Gateway ${gateway}`)],
      Address: ({ address }) => element('code', address),
      'Connected since': ({ since }) => new Date(since).toLocaleString(),
    },
  },
};

/** The style sheet sizes a column by its heading, and on a narrow screen writes it before each cell. */
function cellOf(tag, heading, contents) {
  const cell = element(tag, contents);
  cell.dataset.heading = heading;
  return cell;
}

/** `isLive` is false for rows that are kept after the controller has gone. */
export function tableOf({ title, keyOf, columns, columnsFor }, rows, isLive) {
  const fills = columnsFor?.(rows) ?? columns;
  const headings = Object.keys(fills).map((name) => Object.assign(cellOf('th', name, name), { scope: 'col' }));
  const lineOf = (row) => {
    const cells = Object.entries(fills).map(([name, fill]) => cellOf('td', name, fill(row, isLive)));
    const made = element('tr', cells);
    made.dataset.key = JSON.stringify(keyOf(row));
    return made;
  };
  const table = element('table', element('thead', element('tr', headings)), element('tbody', rows.map(lineOf)));
  table.ariaLabel = title;
  table.dataset.key = title;
  return table;
}
