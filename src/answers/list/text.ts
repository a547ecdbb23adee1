import { counted, joinSections, noteLines, paint, printable, someOf } from '../terminal.ts';
import type { Claimant, IngressListing, Row } from './list.ts';

const HEADINGS = ['INGRESS', 'CLASS', 'DECIDED BY', 'CONTROLLER', 'HOSTS', 'ADDRESS', 'STATE'];

function claimantText({ id, workload, writesStatus }: Claimant): string {
  const name = workload?.replace(/^\w+ /, '') ?? id;
  return writesStatus === false ? `${name} (no status)` : name;
}

function cellsOf(row: Row): string[] {
  const controllers = row.controllers.map(claimantText).join(', ');
  const cells = [row.name, row.class, row.decidedBy, controllers, someOf(row.hosts, 2), someOf(row.addresses, 2)];
  return [...cells, row.state === 'served' ? row.state : row.state.toUpperCase()].map((cell) => printable(cell || '-'));
}

/** Written by hand, since cli-table3 takes quadratic time, and there may be thousands of rows. */
function aligned(rows: readonly string[][]): string[] {
  const widths = HEADINGS.map((_, at) => rows.reduce((widest, row) => Math.max(widest, row[at]?.length ?? 0), 0));
  return rows.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

export function listText({ notes, ingresses }: IngressListing): string {
  const [heading = '', ...rows] = aligned([HEADINGS, ...ingresses.map(cellsOf)]);
  const table = rows.map((row, at) => (ingresses[at]?.state === 'served' ? row : paint('yellow', row)));
  const count = (state: Row['state']): number => ingresses.filter((row) => row.state === state).length;
  const marked = `${count('unserved')} that nobody serves, ${count('contested')} that several controllers claim`;
  const sections = [
    ingresses.length > 0 ? [paint('bold', heading), ...table] : [],
    ingresses.flatMap(({ name, remark }) => (remark ? [printable(`${name}: ${remark}`)] : [])),
    noteLines(notes),
    [`${counted(ingresses.length, 'Ingress')}: ${marked}.`],
  ];
  return joinSections(sections);
}
