// The part of the text report that goes object by object.

import { describePlace } from '../../sources/files/faults.ts';
import { type Colour, paint, printable } from '../terminal.ts';
import { statusLines } from './gateways.ts';
import { optionOfField } from './options.ts';
import { type Finding, IMPACTS, type Impact, type ObjectReport, type Verdict } from './report.ts';
import { shortName } from './summary.ts';
import { impactOf } from './verdicts.ts';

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

export function findingMessage({ message, asInNginx }: Finding): string {
  return asInNginx ? `${message} The same holds under ingress-nginx.` : message;
}

function findingLines(finding: Finding): string[] {
  const { severity, reason, fix } = finding;
  const heading = [...placeOf(finding), fieldLabel(finding)].filter(Boolean).map(printable);
  return [
    `  ${paint(IMPACT_COLOURS[severity], severity.padEnd(7))}  ${[...heading, paint('dim', `[${reason}]`)].join('  ')}`,
    INDENT + printable(findingMessage(finding)),
    ...(fix ? [`${INDENT}Fix: ${printable(fix)}`] : []),
  ];
}

function titleOf({ kind, name, verdict }: ObjectReport): string {
  const [words, colour] = VERDICT_WORDS[verdict];
  const showsVerdict = kind === 'Ingress' || ['closed', 'broken', 'unserved'].includes(verdict);
  return paint('bold', `${kind} ${name}`) + (showsVerdict ? `: ${paint(colour, words)}` : '');
}

function objectLines(object: ObjectReport): string[] {
  const { kind, verdict, options, status, findings } = object;
  if (verdict === 'skipped' && findings.length === 0) return [];
  const place = kind === 'File' ? [] : placeOf(object).map((text) => paint('dim', text));
  const told = new Set(findings.map(({ field }) => optionOfField(field)));
  const same = Object.keys(options).filter((option) => options[option] === 'same' && !told.has(option));
  const details = findings.flatMap(findingLines);
  if (same.length > 0) details.push(`  ${paint('green', 'same   ')}  ${printable(same.map(shortName).join(', '))}`);
  if (status) details.push(...statusLines(status).map((line) => `  status   ${printable(line)}`));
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

/** The objects that have findings of these impacts, with those alone. */
function withImpact(objects: readonly ObjectReport[], impacts: readonly Impact[]): ObjectReport[] {
  return objects.flatMap((object) => {
    const isUnserved = object.verdict === 'unserved';
    const findings = object.findings.filter((finding) => impacts.includes(isUnserved ? 'broken' : impactOf(finding)));
    return findings.length > 0 ? { ...object, options: {}, status: undefined, findings } : [];
  });
}

/** A line for each object, as far as there is room. */
function briefly(objects: readonly ObjectReport[], room: number, what: string): string[] {
  if (objects.length <= room) return objects.map(oneLine);
  const shown = objects.slice(0, Math.max(0, room - 1));
  return [...shown.map(oneLine), `... and ${(objects.length - shown.length).toLocaleString('en')} ${what}.`];
}

/**
 * Fills `room` lines. If even the findings that change traffic do not fit, each object that is closed, broken or
 * unserved gets a line, and the first with each cause its details. What is left goes to those that are partly ignored
 * or differ.
 */
export function shortListing(objects: readonly ObjectReport[], room: number): string[] {
  const sorted = worstFirst(objects);
  for (const least of ['warning', 'differs'] as const) {
    const details = withImpact(sorted, IMPACTS.slice(0, IMPACTS.indexOf(least) + 1)).flatMap(objectLines);
    if (details.length <= room) return details;
  }
  const grave = withImpact(sorted, ['closed', 'broken']);
  if (grave.length >= room) return briefly(grave, room, 'more, also closed or broken');
  const mild = sorted.filter(({ verdict }) => verdict === 'ignored' || verdict === 'differs');
  const others = withImpact(mild, ['ignored', 'differs']);
  const explained = new Set<string>();
  let spare = room - grave.length - Math.min(others.length, 1);
  const lines = grave.flatMap((object) => {
    const cause = object.findings.map(({ reason, field }) => `${reason} ${optionOfField(field)}`).join();
    const details = objectLines(object).filter(Boolean);
    if (explained.has(cause) || details.length - 1 > spare) return [oneLine(object)];
    explained.add(cause);
    spare -= details.length - 1;
    return details;
  });
  return [...lines, ...briefly(others, room - lines.length, 'more, partly ignored or different')];
}
