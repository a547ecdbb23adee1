import { paint, printable, someOf, WIDTH, wrapped } from '../terminal.ts';
import { absentSentence, withoutAbsent } from './absent.ts';
import type { Cause, Impact, ObjectReport } from './report.ts';
import { causesOf, shortName } from './summary.ts';
import { IMPACT_COLOURS } from './text-objects.ts';

/** Beyond so many lines, the options of one reason share a row. */
const MOST_LINES = 46;
const LEAD_WIDTH = '  warning  1,000  '.length;
const TEXT_WIDTH = WIDTH - LEAD_WIDTH;

const changesTraffic = ({ impact }: Cause): boolean => ['closed', 'broken', 'ignored', 'differs'].includes(impact);

/** What the row's other words already say. */
const OBVIOUS = /This is not supported and is ignored\. | Its routes are closed until this is mended\.|`/g;

function row(impact: Impact, count: number, [first = '', ...rest]: string[]): string[] {
  const lead = `  ${paint(IMPACT_COLOURS[impact], impact.padEnd(7))}  ${count.toLocaleString('en').padStart(5)}  `;
  return [lead + first, ...rest.map((line) => ' '.repeat(LEAD_WIDTH) + line)];
}

/** A cause with what it says, in at most two lines. */
function causeRow({ impact, reason, option, message, isExample, objects }: Cause): string[] {
  const subject = option === undefined ? reason : `${reason} ${shortName(option)}`;
  const lines = wrapped(
    printable(`${subject}${isExample ? ', such as' : ''}: ${message.replace(OBVIOUS, '')}`),
    TEXT_WIDTH,
  );
  if (lines.length > 2) lines.splice(1, lines.length, `${lines[1]?.slice(0, TEXT_WIDTH - 3)}...`);
  return row(impact, objects.length, lines);
}

/** Causes of one impact and reason, with their options or else their objects. What changes traffic is never cut. */
function reasonRow(causes: readonly [Cause, ...Cause[]]): string[] {
  const [first] = causes;
  const objects = [...new Set(causes.flatMap((cause) => cause.objects))];
  const options = causes.flatMap(({ option, objects: { length } }) =>
    option === undefined ? [] : shortName(option) + (causes.length > 1 ? ` (${length})` : ''),
  );
  const namesOptions = options.length > 0 && first.reason !== 'IdleGuard';
  const names = namesOptions ? options : objects;
  const text = (most: number): string => printable(`${first.reason}: ${someOf(names, most)}`);
  if (changesTraffic(first) && namesOptions)
    return row(first.impact, objects.length, wrapped(text(Infinity), TEXT_WIDTH));
  let most = Math.min(names.length, 10);
  while (most > 1 && text(most).length > TEXT_WIDTH) most--;
  return row(first.impact, objects.length, [text(most)]);
}

function byReason(causes: readonly Cause[]): [Cause, ...Cause[]][] {
  const groups = new Map<string, [Cause, ...Cause[]]>();
  for (const cause of causes) {
    const id = `${cause.impact} ${cause.reason}`;
    const group = groups.get(id);
    if (group) group.push(cause);
    else groups.set(id, [cause]);
  }
  return [...groups.values()];
}

function absentRow(objects: readonly ObjectReport[]): string[] {
  const sentences = [3, 1, 0].map((most) => printable(absentSentence(objects, most) ?? ''));
  const fitting = sentences.find(({ length }) => length <= TEXT_WIDTH);
  const count = objects.filter(({ findings }) => findings.some(({ absent }) => absent)).length;
  return fitting ? row('warning', count, [fitting]) : [];
}

export function summaryLines(objects: readonly ObjectReport[]): string[] {
  const groups = byReason(causesOf(withoutAbsent(objects)));
  const [warnings, notices]: [string[], string[]] = [[], []];
  let spare = MOST_LINES - groups.length;
  for (const group of groups) {
    const speltOut = changesTraffic(group[0]) ? group.flatMap(causeRow) : undefined;
    const rows = speltOut && speltOut.length - 1 <= spare ? speltOut : reasonRow(group);
    spare -= rows.length - 1;
    (group[0].impact === 'notice' ? notices : warnings).push(...rows);
  }
  const rows = [...warnings, ...absentRow(objects), ...notices];
  return rows.length === 0 ? [] : [paint('bold', 'By cause, worst first, with the number of objects:'), ...rows];
}
