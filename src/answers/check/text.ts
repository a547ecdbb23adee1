import { DEFAULT_ANNOTATIONS_PREFIX } from '../../ingress/controller-options.ts';
import type { Severity } from '../../model/problem.ts';
import { describePlace } from '../../sources/files/faults.ts';
import { type Colour, counted, joinSections, noteLines, paint, printable } from '../terminal.ts';
import {
  type CheckReport,
  type ControllerReport,
  type Finding,
  type ObjectReport,
  VERDICTS,
  type Verdict,
} from './report.ts';

const WORDS: Record<Verdict, [words: string, colour: Colour]> = {
  same: ['same', 'green'],
  differs: ['differs', 'cyan'],
  ignored: ['partly ignored', 'yellow'],
  broken: ['broken', 'red'],
  closed: ['closed', 'red'],
  unserved: ['served by nobody', 'red'],
  skipped: ['skipped', 'dim'],
};
const COLOURS: Record<Severity, Colour> = { error: 'red', warning: 'yellow', notice: 'cyan' };
const INDENT = ' '.repeat(11);

const shortName = (name: string): string => name.replace(`${DEFAULT_ANNOTATIONS_PREFIX}/`, '');

function placeOf({ file, line = 0 }: { file?: string; line?: number }): string[] {
  return file === undefined ? [] : [describePlace({ file, line })];
}

function findingLines(finding: Finding): string[] {
  const { severity, reason, message, fix } = finding;
  const field = finding.field.replace(/^metadata\.annotations\[(.*)\]$/s, (_, name: string) => shortName(name));
  const heading = [...placeOf(finding), field].filter(Boolean).map(printable);
  return [
    `  ${paint(COLOURS[severity], severity.padEnd(7))}  ${[...heading, paint('dim', `[${reason}]`)].join('  ')}`,
    INDENT + printable(message),
    ...(fix ? [`${INDENT}Fix: ${printable(fix)}`] : []),
  ];
}

function objectLines(object: ObjectReport): string[] {
  const { kind, name, verdict, options, findings } = object;
  if (verdict === 'skipped' && findings.length === 0) return [];
  const [words, colour] = WORDS[verdict];
  const heading = paint('bold', `${kind} ${name}`) + (kind === 'Ingress' ? `: ${paint(colour, words)}` : '');
  const place = kind === 'File' ? [] : placeOf(object).map((text) => paint('dim', text));
  const same = Object.keys(options).filter((option) => options[option] === 'same');
  const details = findings.flatMap(findingLines);
  if (same.length > 0) details.push(`  ${paint('green', 'same   ')}  ${printable(same.map(shortName).join(', '))}`);
  if (kind !== 'Ingress' && details.length === 0) return [];
  return [[heading, ...place].join('  '), ...details, ...(details.length > 0 ? [''] : [])];
}

function controllerLine({ workload, ingressClass, configMap, assumesSettings, ingresses }: ControllerReport): string {
  const sources = [
    workload && `the flags of ${workload}`,
    !assumesSettings && configMap && `the ConfigMap ${configMap}`,
  ];
  const used = sources.filter(Boolean).join(' and ');
  return printable(`Class ${ingressClass}: ${counted(ingresses, 'Ingress')}${used && `, with ${used}`}.`);
}

function totalLines({ ingresses, verdicts, errors, warnings, notices }: CheckReport['totals']): string[] {
  const parts = VERDICTS.filter((verdict) => verdicts[verdict] > 0).map(
    (verdict) => `${verdicts[verdict].toLocaleString('en')} ${verdict === 'differs' ? 'different' : WORDS[verdict][0]}`,
  );
  return [
    `${counted(ingresses, 'Ingress')}${parts.length > 0 ? `: ${parts.join(', ')}` : ''}.`,
    paint('bold', `${counted(errors, 'error')}, ${counted(warnings, 'warning')}, ${counted(notices, 'notice')}.`),
  ];
}

export function checkText({ cluster, controllers, notes, objects, totals }: CheckReport): string {
  const sections = [
    [...(cluster ? [printable(`Cluster ${cluster}`)] : []), ...controllers.map(controllerLine)],
    objects.flatMap(objectLines),
    noteLines(notes),
    totalLines(totals),
  ];
  return joinSections(sections);
}
