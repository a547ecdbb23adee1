import { CATCH_ALL } from '../../model/host.ts';
import type { Comparison, RequestSummary } from './compare.ts';
import type { Difference } from './differences.ts';
import type { SkippedRule } from './probes.ts';

const MAX_EXAMPLES = 6;

export function requestLine({ method, url, ingress }: RequestSummary): string {
  return `${method.padEnd('HEAD'.length)} ${url}${ingress ? `  (${ingress})` : ''}`;
}

export function skippedLine({ host, path, ingress, reason }: SkippedRule): string {
  return `Skipped ${host === CATCH_ALL ? '' : host}${path} of ${ingress}: ${reason}.`;
}

function heading(difference: Difference): string[] {
  const values = (side: 'old' | 'new'): string => difference[side].map((value) => value ?? '(none)').join(' or ');
  const subject = difference.header ? `header ${difference.header}` : difference.aspect;
  return [`The ${subject} differs`, `  old: ${values('old')}`, `  new: ${values('new')}`];
}

/** One setting can change thousands of answers, so requests are listed under what they have in common. */
function paragraphs(findings: { heading: string[]; request: RequestSummary }[]): string[] {
  const groups = new Map<string, { heading: string[]; requests: RequestSummary[] }>();
  for (const { heading, request } of findings) {
    const group = groups.get(heading.join()) ?? { heading, requests: [] };
    group.requests.push(request);
    groups.set(heading.join(), group);
  }
  return [...groups.values()].flatMap(({ heading, requests }) => {
    const examples = requests.slice(0, MAX_EXAMPLES).map((request) => `    ${requestLine(request)}`);
    const more = requests.length - MAX_EXAMPLES;
    return [...heading, ...examples, ...(more > 0 ? [`    and ${more} more, which --output json lists`] : []), ''];
  });
}

export function reportLines({ requests, different, unanswered, skipped }: Comparison): string[] {
  const same = requests - different.length - unanswered.length;
  const silent = unanswered.length > 0 ? `, ${unanswered.length} unanswered` : '';
  return [
    ...paragraphs([
      ...different.flatMap((request) => request.differences.map((found) => ({ heading: heading(found), request }))),
      ...unanswered.map((request) => ({ heading: [`Both proxies gave ${request.reason}`], request })),
    ]),
    ...skipped.map(skippedLine),
    `${requests} requests: ${same} the same, ${different.length} different${silent}.`,
  ];
}
