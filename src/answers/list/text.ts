import { counted, joinSections, noteLines, printable, someOf } from '../terminal.ts';
import type { GatewayRow, Judged, ListenerRow } from './gateways.ts';
import type { Claimant, IngressListing, Row } from './list.ts';
import type { PolicyRow } from './policies.ts';
import type { ListedRoute, ParentRow } from './routes.ts';
import { type TableRow, tableLines } from './table.ts';

function claimantText({ id, workload, writesStatus }: Claimant): string {
  const name = workload?.replace(/^\w+ /, '') ?? id;
  return writesStatus === false ? `${name} (no status)` : name;
}

function ingressTable(ingresses: readonly Row[]): string[] {
  const rows = ingresses.map((row): TableRow => {
    const controllers = row.controllers.map(claimantText).join(', ');
    const cells = [row.name, row.class, row.decidedBy, controllers, someOf(row.hosts, 2), someOf(row.addresses, 2)];
    return { cells, state: row.state };
  });
  return tableLines(['INGRESS', 'CLASS', 'DECIDED BY', 'CONTROLLER', 'HOSTS', 'ADDRESS'], rows);
}

function gatewayTable(gateways: readonly GatewayRow[]): string[] {
  const rows = gateways.map((row): TableRow => {
    const cells = [row.name, row.class, row.controller && claimantText(row.controller), someOf(row.addresses, 2)];
    return { cells, state: row.state };
  });
  return tableLines(['GATEWAY', 'CLASS', 'CONTROLLER', 'ADDRESS'], rows);
}

function listenerName({ name, listenerSet }: ListenerRow): string {
  return listenerSet ? `${name} (of ${listenerSet})` : name;
}

function listenerTable(gateways: readonly GatewayRow[]): string[] {
  const rows = gateways.flatMap((gateway) =>
    gateway.listeners.map((row): TableRow => {
      const { protocol, port, hostname, attachedRoutes, state } = row;
      return { cells: [listenerName(row), gateway.name, protocol, `${port}`, hostname, `${attachedRoutes}`], state };
    }),
  );
  return tableLines(['LISTENER', 'GATEWAY', 'PROTOCOL', 'PORT', 'HOSTNAME', 'ROUTES'], rows);
}

function parentText({ object, listeners }: ParentRow): string {
  return object.replace(/^Gateway /, '') + (listeners.length > 0 ? ` (${someOf(listeners, 2)})` : '');
}

function routeTable(routes: readonly ListedRoute[]): string[] {
  const rows = routes.map(({ name, kind, hostnames, parents, backends, state }): TableRow => {
    const cells = [name, kind, someOf(hostnames, 2), someOf(parents.map(parentText), 2), someOf(backends, 2)];
    return { cells, state };
  });
  return tableLines(['ROUTE', 'KIND', 'HOSTNAMES', 'PARENTS', 'BACKENDS'], rows);
}

function policyTable(policies: readonly PolicyRow[]): string[] {
  const rows = policies.map(({ name, fields, attachedTo, state }): TableRow => {
    const places = attachedTo.map(({ object, sectionName }) => (sectionName ? `${object} (${sectionName})` : object));
    return { cells: [name, someOf(fields, 3), someOf(places, 2)], state };
  });
  return tableLines(['POLICY', 'FIELDS', 'ATTACHED TO'], rows);
}

function remarkLines({ ingresses, gateways = [], routes = [], policies = [] }: IngressListing): string[] {
  const line = (subject: string, { remark }: { remark?: string }): string[] =>
    remark ? [printable(`${subject}: ${remark}`)] : [];
  return [
    ...ingresses.flatMap((row) => line(row.name, row)),
    ...gateways.flatMap((gateway) => [
      ...line(`Gateway ${gateway.name}`, gateway),
      ...gateway.listeners.flatMap((row) => line(`Gateway ${gateway.name}, listener ${listenerName(row)}`, row)),
    ]),
    ...routes.flatMap((row) => line(`${row.kind} ${row.name}`, row)),
    ...policies.flatMap((row) => line(`RoutePolicy ${row.name}`, row)),
  ];
}

function ingressTotals(ingresses: readonly Row[]): string {
  const count = (state: Row['state']): number => ingresses.filter((row) => row.state === state).length;
  const marked = `${count('unserved')} that nobody serves, ${count('contested')} that several controllers claim`;
  return `${counted(ingresses.length, 'Ingress')}: ${marked}.`;
}

function gatewayApiTotals(rows: readonly Judged[], noun: string): string {
  const count = (state: Judged['state']): number => rows.filter((row) => row.state === state).length;
  return `${counted(rows.length, noun)}: ${count('unserved')} that nobody serves, ${count('partial')} served in part.`;
}

function policyTotals(policies: readonly PolicyRow[]): string {
  const count = (state: PolicyRow['state']): number => policies.filter((row) => row.state === state).length;
  return `${counted(policies.length, 'RoutePolicy')}: ${count('broken')} broken, ${count('unused')} unused.`;
}

export function listText(listing: IngressListing): string {
  const { notes, ingresses, gateways = [], routes = [], policies = [] } = listing;
  const totals = [
    ...(ingresses.length > 0 || !listing.gateways ? [ingressTotals(ingresses)] : []),
    ...(gateways.length > 0 ? [gatewayApiTotals(gateways, 'Gateway')] : []),
    ...(routes.length > 0 ? [gatewayApiTotals(routes, 'route')] : []),
    ...(policies.length > 0 ? [policyTotals(policies)] : []),
  ];
  const tables = [ingressTable(ingresses), gatewayTable(gateways), listenerTable(gateways), routeTable(routes)];
  return joinSections([...tables, policyTable(policies), remarkLines(listing), noteLines(notes), totals]);
}
