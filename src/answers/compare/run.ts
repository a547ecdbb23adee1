import { UserError } from '../../support/errors.ts';
import type { Answer, AnswerFlags } from '../answer.ts';
import { assumeBackends } from '../explain/assumed-pods.ts';
import type { Routing } from '../explain/routing.ts';
import { showProgress } from '../progress.ts';
import { NO_CONTROLLER, readRouting } from '../survey/read-routing.ts';
import type { CommandLine } from '../survey/workload-flags.ts';
import type { ProxyAddress } from './address.ts';
import { commonSchemes, type Scheme } from './address.ts';
import { type Comparison, compare, summariseProbe } from './compare.ts';
import { type Plan, planProbes } from './probes.ts';
import { ProxyClient } from './proxy-client.ts';
import { comparisonText, planText } from './report.ts';

export interface CompareFlags extends AnswerFlags {
  old: ProxyAddress;
  new: ProxyAddress;
  host?: string[];
  ignoreHeader?: string[];
  rate: number;
  timeout: number;
  dryRun?: true;
}

/** The exit codes of diff(1). */
const EXIT_CODES = { same: 0, different: 1, trouble: 2 };

function makePlan(routing: Routing, schemes: Scheme[], names?: string[]): Plan {
  const { model } = routing;
  const chosen = [...new Set(names?.map((name) => name.toLowerCase()))].map((name) => {
    const host = model.hosts.get(name);
    if (!host) throw new UserError(`No Ingress has the host ${JSON.stringify(name)}. Write it as its rule does.`);
    return host;
  });
  const plan = planProbes(routing, names ? chosen : [...model.hosts.values()], schemes);
  if (plan.probes.length > 0) return plan;
  if (!schemes.includes('http')) throw new UserError('There is no rule with TLS to compare. Give the HTTP ports too.');
  throw new UserError('There is no rule to compare. See with `portico list` which Ingresses are served.');
}

async function carryOut(plan: Plan, flags: CompareFlags): Promise<Comparison> {
  const limits = { requestsPerSecond: flags.rate, timeoutSeconds: flags.timeout };
  const clients = { old: new ProxyClient(flags.old, limits), new: new ProxyClient(flags.new, limits) };
  for (const scheme of new Set(plan.probes.map((probe) => probe.scheme))) {
    await clients.old.assertReachable(scheme, '--old');
    await clients.new.assertReachable(scheme, '--new');
  }
  return compare(plan, {
    ...clients,
    ignoredHeaders: new Set(flags.ignoreHeader?.map((name) => name.toLowerCase())),
    onProgress: (done) => showProgress(`Compared ${done} of ${plan.probes.length} requests, at --rate ${flags.rate}`),
  });
}

function exitCodeOf({ different, unanswered }: Comparison): number {
  if (different.length > 0) return EXIT_CODES.different;
  return unanswered.length > 0 ? EXIT_CODES.trouble : EXIT_CODES.same;
}

export async function runCompare(
  paths: readonly string[],
  flags: CompareFlags,
  commandLine: CommandLine,
): Promise<Answer> {
  const schemes = commonSchemes(flags.old, flags.new);
  if (schemes.length === 0) throw new UserError('--old and --new have no scheme in common. Give both the same ones.');
  const size = ({ model, served }: Routing): number =>
    flags.host?.filter((name) => model.hosts.get(name.toLowerCase())).length ?? [...served.values()].length;
  // Without its backends a route shows no canary, whose answers would then count as differences.
  const read = await readRouting(paths, flags, commandLine, { score: size, complete: assumeBackends });
  if (!read.routing) throw new UserError(NO_CONTROLLER);
  const plan = makePlan(read.routing, schemes, flags.host);
  const oneScheme = `Only ${schemes.join().toUpperCase()} is compared. For both, write HOST:HTTP_PORT,HTTPS_PORT.`;
  const notes = [...read.ingressNotes, ...(schemes.length === 1 ? [oneScheme] : [])];

  if (flags.dryRun) {
    const planned = plan.probes.map(summariseProbe);
    const text = (): string => planText(planned, plan.skipped, notes);
    return { json: { planned, skipped: plan.skipped, notes }, text, exitCode: EXIT_CODES.same };
  }
  const comparison = await carryOut(plan, flags);
  const text = (): string => comparisonText(comparison, notes);
  return { json: { ...comparison, notes }, text, exitCode: exitCodeOf(comparison) };
}
