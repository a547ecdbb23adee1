import { paint, printable } from '../terminal.ts';

export interface TableRow {
  cells: (string | undefined)[];
  /** It is the last column. */
  state: string;
}

const isQuiet = (state: string): boolean => ['served', 'accepted', 'foreign'].includes(state);

/** Written by hand, since cli-table3 takes quadratic time, and there may be thousands of rows. */
function aligned(rows: readonly string[][]): string[] {
  const [headings = []] = rows;
  const widths = headings.map((_, at) => rows.reduce((widest, row) => Math.max(widest, row[at]?.length ?? 0), 0));
  return rows.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

/** Nothing without rows. */
export function tableLines(headings: readonly string[], rows: readonly TableRow[]): string[] {
  if (rows.length === 0) return [];
  const cellsOf = ({ cells, state }: TableRow): string[] =>
    [...cells, isQuiet(state) ? state : state.toUpperCase()].map((cell) => printable(cell || '-'));
  const [heading = '', ...lines] = aligned([[...headings, 'STATE'], ...rows.map(cellsOf)]);
  return [
    paint('bold', heading),
    ...lines.map((line, at) => (isQuiet(rows[at]?.state ?? '') ? line : paint('yellow', line))),
  ];
}
