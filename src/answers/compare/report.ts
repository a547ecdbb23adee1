import { CATCH_ALL } from '../../model/host.ts';
import { counted, joinSections, noteLines, printable } from '../terminal.ts';
import type { Comparison, RequestSummary } from './compare.ts';
import type { AnswerDifference } from './differences.ts';
import type { SkippedRule } from './targets.ts';

const MAX_EXAMPLES = 6;

function requestLine({ method, url, ingress }: RequestSummary): string {
  return `${method.padEnd('HEAD'.length)} ${url}${ingress ? `  (${ingress})` : ''}`;
}

function skippedLine({ host, path, ingress, reason }: SkippedRule): string {
  return `Skipped ${host === CATCH_ALL ? '' : host}${path} of ${ingress}: ${reason}.`;
}

function heading(difference: AnswerDifference): string[] {
  const values = (side: 'old' | 'new'): string => difference[side].map((value) => value ?? '(none)').join(' or ');
  const subject = difference.header ? `header ${difference.header}` : difference.aspect;
  return [`The ${subject} differs`, `  old: ${values('old')}`, `  new: ${values('new')}`];
}

/** One setting can change thousands of answers, so requests are listed under what they have in common. */
function paragraphs(findings: { heading: string[]; request: RequestSummary }[]): string[][] {
  const groups = new Map<string, { heading: string[]; requests: RequestSummary[] }>();
  for (const { heading, request } of findings) {
    const group = groups.get(heading.join()) ?? { heading, requests: [] };
    group.requests.push(request);
    groups.set(heading.join(), group);
  }
  return [...groups.values()].map(({ heading, requests }) => {
    const examples = requests.slice(0, MAX_EXAMPLES).map((request) => `    ${requestLine(request)}`);
    const more = requests.length - MAX_EXAMPLES;
    return [...heading, ...examples, ...(more > 0 ? [`    and ${more} more, which --output json lists`] : [])];
  });
}

export function comparisonText({ requests, different, unanswered, skipped }: Comparison, notes: string[]): string {
  const same = requests - different.length - unanswered.length;
  const silent = unanswered.length > 0 ? `, ${unanswered.length} unanswered` : '';
  const sections = [
    ...paragraphs([
      ...different.flatMap((request) => request.differences.map((found) => ({ heading: heading(found), request }))),
      ...unanswered.map((request) => ({ heading: [`Both proxies gave ${request.reason}`], request })),
    ]),
    skipped.map(skippedLine),
    [`${counted(requests, 'request')}: ${same} the same, ${different.length} different${silent}.`],
  ];
  return joinSections([...sections.map((lines) => lines.map(printable)), noteLines(notes)]);
}

export function planText(planned: RequestSummary[], skipped: SkippedRule[], notes: string[]): string {
  return joinSections([
    planned.map(requestLine).map(printable),
    skipped.map(skippedLine).map(printable),
    noteLines(notes),
  ]);
}
