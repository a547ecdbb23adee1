import { isAbsolute, relative, sep } from 'node:path';
import { STANDARD_INPUT } from '../../sources/files/faults.ts';
import { absentSentence, isMerelyAbsent } from './absent.ts';
import type { CheckReport, Finding, ObjectReport } from './report.ts';
import { fieldLabel, findingMessage } from './text-objects.ts';
import { worstFirst } from './verdicts.ts';

/** A finding that stands alone, as a CI system shows it. */
export interface Result {
  finding: Finding;
  object: ObjectReport;
  text: string;
  /** With forward slashes, and relative if it lies under the working folder. Absent for a pipe or a cluster. */
  path?: string;
}

const MOST_ABSENT_NAMES = 20;

function pathOf(file: string | undefined): string | undefined {
  if (file === undefined || file === STANDARD_INPUT || /^\/(dev|proc)\//.test(file)) return undefined;
  const inside = relative(process.cwd(), file);
  const isOutside = inside.split(sep)[0] === '..';
  return (isOutside && isAbsolute(file) ? file : inside).replaceAll(sep, '/');
}

function resultOf(object: ObjectReport, finding: Finding): Result {
  const subject =
    object.kind === 'File' ? '' : [`${object.kind} ${object.name}`, fieldLabel(finding)].filter(Boolean).join(', ');
  const text = [subject && `${subject}:`, findingMessage(finding), finding.fix].filter(Boolean).join(' ');
  return { finding, object, text, path: pathOf(finding.file) };
}

/** The worst first, since a CI system may show only the first few. What is merely absent makes one result. */
export function resultsOf({ objects }: CheckReport): Result[] {
  const all = objects.flatMap((object) => object.findings.map((finding) => resultOf(object, finding)));
  const results = all.filter(({ finding }) => !isMerelyAbsent(finding));
  const firstAbsent = all.find(({ finding }) => isMerelyAbsent(finding));
  if (firstAbsent) results.push({ ...firstAbsent, text: absentSentence(objects, MOST_ABSENT_NAMES) ?? '' });
  return results.sort((left, right) => worstFirst(left.finding, right.finding));
}
