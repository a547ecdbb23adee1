// A comparison, for a person to read.

import { spellAnyHost } from '../gateways/ports.ts';
import { printable } from '../terminal.ts';
import { type ExampleRequest, WITHHELD } from './example.ts';
import type { HostComparison, HostDifference } from './hosts.ts';

function shellWord(word: string): string {
  return /^[\w./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function explainCommandOf({
  url,
  method,
  headers = [],
  clientAddress,
  clientCertificate,
}: ExampleRequest): string {
  const words = [
    url,
    ...(method ? ['-X', method] : []),
    ...headers.flatMap((header) => ['-H', header]),
    ...(clientAddress ? ['--client-address', clientAddress] : []),
    ...(clientCertificate ? ['--client-certificate', clientCertificate] : []),
  ];
  return `portico explain ${words.map(shellWord).join(' ')}`;
}

function evidenceOf({ request, routes }: HostDifference): string | undefined {
  if (request) return explainCommandOf(request) + (request.withholds ? `  # ${WITHHELD} and … are not shown` : '');
  if (!routes) return undefined;
  const [old, next] = routes;
  return `No request was found that shows this. It concerns ${old === next ? old : `${old}, and then ${next}`}.`;
}

function changeOf({ what, old, new: next }: HostDifference): string {
  if (old !== next) return `${what}: ${old} -> ${next}`;
  return old === '' ? what : `${what}: changes`;
}

/** A line for each difference. The request follows the last of those that it shows. */
export function hostDifferenceLines(differences: readonly HostDifference[]): string[] {
  const evidence = differences.map(evidenceOf);
  return differences
    .flatMap((difference, at) => {
      const isDue = evidence[at] !== undefined && evidence[at] !== evidence[at + 1];
      return [changeOf(difference), ...(isDue ? [`  ${evidence[at]}`] : [])];
    })
    .map(printable);
}

export function hostComparisonLines({ name, differences }: HostComparison): string[] {
  const lines = hostDifferenceLines(differences).map((line) => `    ${line}`);
  return [`${spellAnyHost(name)}: ${differences.length === 0 ? 'identical' : 'different'}`, ...lines];
}
