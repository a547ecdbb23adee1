// The verdicts of a conversion, for a person to read.

import { groupBy } from '../../support/group-by.ts';
import { hostDifferenceLines } from '../equivalence/text.ts';
import { counted, joinSections, noteLines, printable } from '../terminal.ts';
import type { Conversion, HostVerdict } from './conversion.ts';

function linesOfVerdict({ host, verdict, ingresses, reasons, lost, differences }: HostVerdict): string[] {
  const details = [
    ...(ingresses.length === 0 ? ['It is not converted, but the move of the others changes it.'] : []),
    ...reasons.map(printable),
    ...(lost.length > 0 && verdict !== 'identical' ? [`Lost without a RoutePolicy: ${lost.join(', ')}.`] : []),
    ...(reasons.length === 0 ? hostDifferenceLines(differences) : []),
  ];
  return [`${printable(host)}: ${verdict}`, ...details.map((line) => `    ${line}`)];
}

export function conversionText({ hosts, objects, notes }: Conversion): string {
  const counts = [...groupBy(hosts, ({ verdict }) => verdict)].map(([verdict, all]) => `${all.length} ${verdict}`);
  const summary = `${counted(objects.length, 'object')} for ${counted(hosts.length, 'host')} (${counts.join(', ')}).`;
  return joinSections([
    hosts.flatMap(linesOfVerdict),
    noteLines(notes),
    [hosts.length > 0 ? summary : 'No host was converted.'],
  ]);
}
