import { hostDifferenceLines } from '../equivalence/text.ts';
import { type Colour, counted, joinSections, noteLines, paint, printable, someOf } from '../terminal.ts';
import {
  type Change,
  type ClassDifference,
  countOfChanges,
  type Detail,
  type Difference,
  type HostMove,
} from './change.ts';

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

function changeLines({
  type,
  subject,
  gateway,
  host,
  name,
  ingress,
  object = ingress,
  summary,
  details,
}: Change): string[] {
  const [mark, colour] = MARKS[type];
  const title =
    subject === 'route'
      ? `${host}${name?.startsWith('/') ? '' : ' '}${name}`
      : [subject, host ?? name ?? gateway].join(' ');
  const heading = paint(colour, `${mark} ${title.trim()}`) + printable(summary ? `: ${summary}` : '');
  const owner = object ? `  ${paint('dim', `[${object}]`)}` : '';
  return [heading + owner, ...details.map((detail) => `    ${printable(detailText(detail))}`)];
}

function placeOf({ gateway, ports = [] }: Change): string {
  if (gateway === undefined) return '';
  return `Gateway ${gateway}${ports.length > 0 ? `, ${ports.length === 1 ? 'port' : 'ports'} ${ports.join(', ')}` : ''}`;
}

/** A section for each Gateway and set of ports, after what concerns none. */
function changeSections(changes: readonly Change[]): string[][] {
  const sections = new Map<string, string[]>();
  for (const change of changes) {
    const place = placeOf(change);
    const lines = sections.get(place) ?? (place ? [paint('bold', place)] : []);
    lines.push(...changeLines(change));
    sections.set(place, lines);
  }
  return [...sections.values()];
}

function moveLines({ host, from, to, waits, identical, differences }: HostMove): string[] {
  const title = identical ? `= host ${host}` : paint('yellow', `~ host ${host}`);
  const [old, next] = [from, to].map((owners) => someOf(owners) || 'the Ingresses');
  const verdict = identical ? 'identical' : 'different';
  const summary = waits
    ? `moves to ${next} once you delete ${old}, and will be ${verdict}`
    : `moves from ${old} to ${next}, and is ${verdict}`;
  return [`${title}: ${printable(summary)}`, ...hostDifferenceLines(differences).map((line) => `    ${line}`)];
}

function patchLine(line: string): string {
  if (line.startsWith('+')) return paint('green', line);
  return line.startsWith('-') ? paint('red', line) : printable(line);
}

function sectionsOf({ changes, moves = [], resources = [], newProblems }: ClassDifference): string[][] {
  return [
    moves.flatMap(moveLines),
    ...changeSections(changes),
    resources.flatMap(({ patch }) => patch.trimEnd().split('\n').map(patchLine)),
    newProblems.map(({ severity, object, field, message, fix }) => {
      const text = [object, field, `${message} ${fix}`].filter(Boolean).join(': ');
      return `${paint(severity === 'error' ? 'red' : 'yellow', `New ${severity}:`)} ${printable(text)}`;
    }),
  ];
}

/** Such changes have headings of their own. */
function isAboutGateways({ changes }: ClassDifference): boolean {
  return (
    changes.some(({ gateway }) => gateway) && changes.every(({ gateway, subject }) => gateway || subject === 'backend')
  );
}

export function diffText({ classes, notes }: Difference): string {
  const sections = classes.flatMap((difference) => {
    const own = sectionsOf(difference);
    const needsHeading = classes.length > 1 && own.some((lines) => lines.length > 0) && !isAboutGateways(difference);
    return needsHeading ? [[paint('bold', `Class ${difference.class}`)], ...own] : own;
  });
  const count = classes.reduce((sum, difference) => sum + countOfChanges(difference), 0);
  return joinSections([...sections, noteLines(notes), [count === 0 ? 'No change.' : `${counted(count, 'change')}.`]]);
}
