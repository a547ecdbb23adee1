import { aspectsOf, NO_ANSWER } from './aspects.ts';
import { type AnswerDifference, type AnswerSamples, differencesIn } from './differences.ts';
import { type Plan, type Probe, urlOf } from './probes.ts';
import type { ProxyClient } from './proxy-client.ts';
import type { SkippedRule } from './targets.ts';

const REQUESTS_AT_ONCE = 8;
/** A difference counts only if it outlasts this many tries. */
const TRIES = 3;
/** With this many tries, two equal proxies disagree by chance on fewer than one in 100,000 requests. */
const TRIES_WITH_CANARY = 9;

export interface RequestSummary {
  method: string;
  url: string;
  ingress?: string;
}

/** What `compare --output json` prints. */
export interface Comparison {
  /** How many requests were compared, not counting repeats. */
  requests: number;
  different: (RequestSummary & { differences: AnswerDifference[] })[];
  /** Neither proxy answered these. */
  unanswered: (RequestSummary & { reason: string })[];
  skipped: SkippedRule[];
}

export interface CompareOptions {
  old: ProxyClient;
  new: ProxyClient;
  /** In lower case. */
  ignoredHeaders: ReadonlySet<string>;
  onProgress(done: number): void;
}

type Finding = { differences: AnswerDifference[] } | { reason: string };

async function examine(probe: Probe, options: CompareOptions): Promise<Finding> {
  const samples: AnswerSamples = { old: [], new: [] };
  const sample = async (side: keyof AnswerSamples): Promise<string> => {
    const aspects = aspectsOf(await options[side].send(probe), probe.host, options.ignoredHeaders);
    samples[side].push(aspects);
    return aspects.get('status') ?? '';
  };
  const tries = probe.sides > 1 ? TRIES_WITH_CANARY : TRIES;
  for (;;) {
    const statuses = await Promise.all([sample('old'), sample('new')]);
    if (statuses.every((status) => status.startsWith(NO_ANSWER))) return { reason: [...new Set(statuses)].join(', ') };
    const differences = differencesIn(samples, probe.sides);
    if (differences.length === 0 || samples.old.length === tries) return { differences };
  }
}

export async function compare({ probes, skipped }: Plan, options: CompareOptions): Promise<Comparison> {
  const findings = new Map<Probe, Finding>();
  const queue = probes.values();
  const work = async (): Promise<void> => {
    for (const probe of queue) {
      findings.set(probe, await examine(probe, options));
      options.onProgress(findings.size);
    }
  };
  await Promise.all(Array.from({ length: REQUESTS_AT_ONCE }, work));

  const comparison: Comparison = { requests: probes.length, different: [], unanswered: [], skipped };
  for (const probe of probes) {
    const finding = findings.get(probe) as Finding;
    const request = summariseProbe(probe);
    if ('reason' in finding) comparison.unanswered.push({ ...request, ...finding });
    else if (finding.differences.length > 0) comparison.different.push({ ...request, ...finding });
  }
  return comparison;
}

export function summariseProbe(probe: Probe): RequestSummary {
  return { method: probe.method, url: urlOf(probe), ingress: probe.ingress };
}
