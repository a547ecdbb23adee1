import { type Colour, counted, joinSections, noteLines, paint, printable } from '../terminal.ts';
import type { Change, ClassDifference, Detail, Difference } from './change.ts';

const MARKS: Record<Change['type'], [mark: string, colour: Colour]> = {
  added: ['+', 'green'],
  removed: ['-', 'red'],
  changed: ['~', 'yellow'],
};

function detailText({ what, old, new: next }: Detail): string {
  if (old === undefined) return `${what}: adds ${next}`;
  if (next === undefined) return `${what}: drops ${old}`;
  return old === next ? `${what}: changes` : `${what}: ${old} -> ${next}`;
}

function changeLines({ type, subject, host, name, ingress, summary, details }: Change): string[] {
  const [mark, colour] = MARKS[type];
  const title =
    subject === 'route' ? `${host}${name?.startsWith('/') ? '' : ' '}${name}` : [subject, host ?? name].join(' ');
  const heading = paint(colour, `${mark} ${title.trim()}`) + printable(summary ? `: ${summary}` : '');
  const owner = ingress ? `  ${paint('dim', `[${ingress}]`)}` : '';
  return [heading + owner, ...details.map((detail) => `    ${printable(detailText(detail))}`)];
}

function patchLine(line: string): string {
  if (line.startsWith('+')) return paint('green', line);
  return line.startsWith('-') ? paint('red', line) : printable(line);
}

function sectionsOf({ changes, resources = [], newProblems }: ClassDifference): string[][] {
  return [
    changes.flatMap(changeLines),
    resources.flatMap(({ patch }) => patch.trimEnd().split('\n').map(patchLine)),
    newProblems.map(({ severity, object, field, message, fix }) => {
      const text = [object, field, `${message} ${fix}`].filter(Boolean).join(': ');
      return `${paint(severity === 'error' ? 'red' : 'yellow', `New ${severity}:`)} ${printable(text)}`;
    }),
  ];
}

export function diffText({ classes, notes }: Difference): string {
  const sections = classes.flatMap((difference) => {
    const own = sectionsOf(difference);
    const needsHeading = classes.length > 1 && own.some((lines) => lines.length > 0);
    return needsHeading ? [[paint('bold', `Class ${difference.class}`)], ...own] : own;
  });
  const count = classes.reduce((sum, { changes, resources = [] }) => sum + changes.length + resources.length, 0);
  return joinSections([...sections, noteLines(notes), [count === 0 ? 'No change.' : `${counted(count, 'change')}.`]]);
}
