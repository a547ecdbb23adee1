import { describePlace } from '../../sources/files/faults.ts';
import { type Colour, counted, paint, printable } from '../terminal.ts';
import { optionOfField } from './options.ts';
import type { Finding, Impact, ObjectReport, Verdict } from './report.ts';
import { shortName } from './summary.ts';
import { impactOf } from './verdicts.ts';

// The part of the text report that goes object by object.

export const VERDICT_WORDS: Record<Verdict, [words: string, colour: Colour]> = {
  same: ['same', 'green'],
  differs: ['differs', 'cyan'],
  ignored: ['partly ignored', 'yellow'],
  broken: ['broken', 'red'],
  closed: ['closed', 'red'],
  unserved: ['served by nobody', 'red'],
  skipped: ['skipped', 'dim'],
};
export const IMPACT_COLOURS: Record<Impact, Colour> = {
  closed: 'red',
  broken: 'red',
  error: 'red',
  ignored: 'yellow',
  differs: 'cyan',
  warning: 'yellow',
  notice: 'cyan',
};
const INDENT = ' '.repeat(11);
const WORST_FIRST: Verdict[] = ['closed', 'broken', 'unserved', 'ignored', 'differs', 'same', 'skipped'];

function placeOf({ file, line = 0 }: { file?: string; line?: number }): string[] {
  return file === undefined ? [] : [describePlace({ file, line })];
}

export function fieldLabel({ field }: Finding): string {
  return field.startsWith('metadata.') ? shortName(optionOfField(field) ?? field) : field;
}

export function messageOf({ message, asInNginx }: Finding): string {
  return asInNginx ? `${message} The same holds under ingress-nginx.` : message;
}

function findingLines(finding: Finding): string[] {
  const { severity, reason, fix } = finding;
  const heading = [...placeOf(finding), fieldLabel(finding)].filter(Boolean).map(printable);
  return [
    `  ${paint(IMPACT_COLOURS[severity], severity.padEnd(7))}  ${[...heading, paint('dim', `[${reason}]`)].join('  ')}`,
    INDENT + printable(messageOf(finding)),
    ...(fix ? [`${INDENT}Fix: ${printable(fix)}`] : []),
  ];
}

function titleOf({ kind, name, verdict }: ObjectReport): string {
  const [words, colour] = VERDICT_WORDS[verdict];
  const showsVerdict = kind === 'Ingress' || verdict === 'closed' || verdict === 'broken';
  return paint('bold', `${kind} ${name}`) + (showsVerdict ? `: ${paint(colour, words)}` : '');
}

function objectLines(object: ObjectReport): string[] {
  const { kind, verdict, options, findings } = object;
  if (verdict === 'skipped' && findings.length === 0) return [];
  const place = kind === 'File' ? [] : placeOf(object).map((text) => paint('dim', text));
  const told = new Set(findings.map(({ field }) => optionOfField(field)));
  const same = Object.keys(options).filter((option) => options[option] === 'same' && !told.has(option));
  const details = findings.flatMap(findingLines);
  if (same.length > 0) details.push(`  ${paint('green', 'same   ')}  ${printable(same.map(shortName).join(', '))}`);
  if (kind !== 'Ingress' && details.length === 0) return [];
  return [[titleOf(object), ...place].join('  '), ...details, ...(details.length > 0 ? [''] : [])];
}

function worstFirst(objects: readonly ObjectReport[]): ObjectReport[] {
  const rank = ({ verdict, kind }: ObjectReport): number => WORST_FIRST.indexOf(verdict) + (kind === 'File' ? 0.5 : 0);
  return [...objects].sort((left, right) => rank(left) - rank(right));
}

export function fullListing(objects: readonly ObjectReport[]): string[] {
  return worstFirst(objects).flatMap(objectLines);
}

/** The object and its worst finding. */
function oneLine(object: ObjectReport): string {
  const [worst, ...others] = object.findings;
  if (!worst) return titleOf(object);
  const place = object.kind === 'File' ? [`line ${worst.line ?? 1}`] : placeOf(worst);
  const where = [...place, fieldLabel(worst)].filter(Boolean).map(printable);
  const more = others.length > 0 ? [`and ${others.length} more`] : [];
  return [titleOf(object), ...where, paint('dim', `[${worst.reason}]`), ...more].join('  ');
}

/** What is closed, broken or unserved, in `room` lines: a line for each, and details for the first while room is left. */
export function shortListing(objects: readonly ObjectReport[], room: number): string[] {
  const isGrave = (finding: Finding): boolean => ['closed', 'broken'].includes(impactOf(finding));
  const grave = worstFirst(objects)
    .filter(({ verdict, findings }) => verdict === 'unserved' || findings.some(isGrave))
    .map((object) => ({
      ...object,
      options: {},
      findings: object.verdict === 'unserved' ? object.findings : object.findings.filter(isGrave),
    }));
  if (grave.length > room) {
    const rest = counted(grave.length - room + 1, 'object');
    return [...grave.slice(0, room - 1).map(oneLine), `... and ${rest} more, which --severity error --full lists.`];
  }
  const lines: string[] = [];
  let spare = room - grave.length;
  for (const object of grave) {
    const details = objectLines(object);
    spare -= details.length - 1;
    lines.push(...(spare >= 0 ? details : [oneLine(object)]));
  }
  return lines;
}
