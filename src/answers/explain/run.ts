import type { GatewayControllerFlag } from '../../translation/flags.ts';
import type { Answer, AnswerFlags } from '../answer.ts';
import { assumedCertificatesNote } from '../gateways/assumed-certificates.ts';
import { readRouting } from '../survey/read-routing.ts';
import type { CommandLine } from '../survey/workload-flags.ts';
import { joinSections, noteLines, paint, printable } from '../terminal.ts';
import { assumePodsIfNoneAreListed } from './assumed-pods.ts';
import { chooseRouting, passedGatewayNotes } from './choose-routing.ts';
import { explain } from './explain.ts';
import { withoutOtherListeners } from './gateways.ts';
import { parseQuestion } from './question.ts';
import type { Routing } from './routing.ts';
import { type Section, sectionsOf } from './sections.ts';

export interface ExplainFlags extends AnswerFlags, GatewayControllerFlag {
  gateway?: string;
  request: string;
  header?: string[];
  clientAddress: string;
  clientCertificate?: string;
}

const ASSUMED_PODS = 'The files list no pods, so each Service is assumed to have a ready one. With none, it gives 503.';
const HOST_SCORES = { exact: 4, wildcard: 2, 'catch-all': 0 };

function layOut(sections: Section[]): string[] {
  const width = Math.max(...sections.map(({ title }) => title.length));
  return sections.flatMap(({ title, lines }) =>
    lines.map((line, at) => `${paint('bold', (at === 0 ? title : '').padEnd(width))}  ${printable(line)}`),
  );
}

export async function runExplain(
  url: string,
  paths: readonly string[],
  flags: ExplainFlags,
  commandLine: CommandLine,
): Promise<Answer> {
  const { request: method, header: headers, clientAddress, clientCertificate, gateway } = flags;
  const question = parseQuestion({ url, method, headers, clientAddress, clientCertificate, gateway });
  const closeness = (routing: Routing): number => {
    const { host, rule, tls } = explain(routing, { ...question, gateway: undefined });
    if (tls?.mode === 'passthrough') return HOST_SCORES.exact;
    return HOST_SCORES[host?.match ?? 'catch-all'] + (rule?.service ? 1 : 0);
  };
  const isAboutIngresses = paths.length === 0 && Boolean(flags.ingressClass) && gateway === undefined;
  const read = await readRouting(paths, flags, commandLine, {
    score: closeness,
    complete: assumePodsIfNoneAreListed,
    gatewayController: isAboutIngresses ? undefined : flags.gatewayControllerName,
  });
  const routing = chooseRouting(read, question);
  const explanation = explain(routing, question);
  const { outcome, host } = explanation;
  const notes = explanation.gateway
    ? [...read.notes, ...assumedCertificatesNote(withoutOtherListeners(read.assumed, routing, explanation.tls))]
    : [...read.ingressNotes, ...passedGatewayNotes(read, question, host?.match !== 'catch-all')];
  if ('backends' in outcome && outcome.backends.some(({ pods }) => !pods)) notes.push(ASSUMED_PODS);
  const text = (): string => joinSections([layOut(sectionsOf(explanation)), noteLines(notes)]);
  return { json: { ...explanation, notes }, text, exitCode: 0 };
}
