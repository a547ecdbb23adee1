// GitHub Actions' workflow commands. A line break in users' text would begin a command of its own.
import { printable } from '../terminal.ts';
import type { CheckReport } from './report.ts';
import { type Result, resultsOf } from './results.ts';
import { totalLines } from './text.ts';

const escapedData = (text: string): string => printable(text.replace(/[%\r\n]/g, encodeURIComponent));
const escapedProperty = (text: string): string => escapedData(text).replace(/[:,]/g, encodeURIComponent);

function commandOf({ finding: { severity, reason, line }, path, text }: Result): string {
  const place = path === undefined ? [] : [`file=${escapedProperty(path)}`, `line=${line ?? 1}`];
  return `::${severity} ${[...place, `title=${reason}`].join(',')}::${escapedData(text)}`;
}

export function checkCommands(report: CheckReport): string {
  const notes = report.notes.map((note) => `::notice title=Note::${escapedData(note)}`);
  return [...resultsOf(report).map(commandOf), ...notes, ...totalLines(report.totals)].join('\n');
}
