import { type Command, InvalidArgumentError } from 'commander';
import { commonSchemes, type ProxyAddress, parseAddress } from '../answers/compare/address.ts';
import type { Comparison } from '../answers/compare/compare.ts';
import type { Plan } from '../answers/compare/probes.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { wholeNumber } from './flags/parsers.ts';
import { addTracingFlags, printJson, printLines, readRouting, repeatable, type TracingFlags } from './tracing-io.ts';

const EXIT_CODES = { same: 0, different: 1, trouble: 2 };
const PROGRESS_EVERY_MS = 5000;

interface CompareFlags extends TracingFlags {
  old: ProxyAddress;
  new: ProxyAddress;
  host?: string[];
  ignoreHeader?: string[];
  rate: number;
  timeout: number;
  dryRun?: true;
}

function addressFlag(text: string): ProxyAddress {
  try {
    return parseAddress(text);
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

async function makePlan(paths: string[], flags: CompareFlags): Promise<Plan> {
  const schemes = commonSchemes(flags.old, flags.new);
  if (schemes.length === 0) throw new UserError('--old and --new have no scheme in common. Give both the same ones.');
  const { planProbes } = await import('../answers/compare/probes.ts');
  const { model } = await readRouting(paths, flags);
  const chosen = [...new Set(flags.host?.map((name) => name.toLowerCase()))].map((name) => {
    const host = model.hosts.get(name);
    if (!host) throw new UserError(`No Ingress has the host ${JSON.stringify(name)}. Write it as its rule does.`);
    return host;
  });
  const plan = planProbes(model, flags.host ? chosen : [...model.hosts.values()], schemes);
  if (plan.probes.length > 0) return plan;
  throw new UserError(
    schemes.includes('http')
      ? 'No rule was found to compare. Choose the Ingresses with --ingress-class and --controller-class.'
      : 'No rule with TLS was found to compare. Give the HTTP ports too.',
  );
}

async function printPlan({ probes, skipped }: Plan, flags: CompareFlags): Promise<void> {
  const { summariseProbe } = await import('../answers/compare/compare.ts');
  const { requestLine, skippedLine } = await import('../answers/compare/report.ts');
  const planned = probes.map(summariseProbe);
  if (flags.output === 'json') printJson({ planned, skipped });
  else printLines([...planned.map(requestLine), ...skipped.map(skippedLine)]);
}

async function carryOut(plan: Plan, flags: CompareFlags): Promise<Comparison> {
  const { compare } = await import('../answers/compare/compare.ts');
  const { ProxyClient } = await import('../answers/compare/proxy-client.ts');
  const limits = { requestsPerSecond: flags.rate, timeoutSeconds: flags.timeout };
  const clients = { old: new ProxyClient(flags.old, limits), new: new ProxyClient(flags.new, limits) };
  for (const scheme of new Set(plan.probes.map((probe) => probe.scheme))) {
    await clients.old.assertReachable(scheme, '--old');
    await clients.new.assertReachable(scheme, '--new');
  }

  let done = 0;
  const tell = (): void =>
    console.error(`Compared ${done} of ${plan.probes.length} requests, at --rate ${flags.rate}.`);
  const progress = setInterval(tell, PROGRESS_EVERY_MS);
  const ignoredHeaders = new Set(flags.ignoreHeader?.map((name) => name.toLowerCase()));
  try {
    return await compare(plan, { ...clients, ignoredHeaders, onCompared: () => done++ });
  } finally {
    clearInterval(progress);
  }
}

async function printComparison(comparison: Comparison, flags: CompareFlags): Promise<void> {
  if (flags.output === 'json') return printJson(comparison);
  const { reportLines } = await import('../answers/compare/report.ts');
  const schemes = commonSchemes(flags.old, flags.new);
  const note = `Only ${schemes.join().toUpperCase()} was compared. For both, write each address as HOST:HTTP_PORT,HTTPS_PORT.`;
  printLines([...reportLines(comparison), ...(schemes.length === 1 ? [note] : [])]);
}

async function run(paths: string[], flags: CompareFlags): Promise<void> {
  try {
    const plan = await makePlan(paths, flags);
    if (flags.dryRun) return await printPlan(plan, flags);
    const comparison = await carryOut(plan, flags);
    await printComparison(comparison, flags);
    if (comparison.different.length > 0) process.exitCode = EXIT_CODES.different;
    else process.exitCode = comparison.unanswered.length > 0 ? EXIT_CODES.trouble : EXIT_CODES.same;
  } catch (error) {
    // As with diff(1), 1 must never mean that the comparison could not be made.
    console.error(error instanceof UserError ? error.message : error);
    process.exitCode = EXIT_CODES.trouble;
  }
}

export function addCompareCommand(program: Command): void {
  const command = program
    .command('compare')
    .description('Send a GET and a HEAD for every rule to two proxies, and report how their answers differ.')
    .argument('[paths...]', 'files, folders, or - for standard input (default: the cluster)')
    .requiredOption('--old <address>', 'HOST, HOST:HTTP_PORT,HTTPS_PORT, or http(s)://HOST:PORT', addressFlag)
    .requiredOption('--new <address>', 'the other proxy, written in the same way', addressFlag)
    .option('--host <name>', "compare only this host's rules; repeat it for more", repeatable)
    .option('--ignore-header <name>', 'leave out a response header; repeat it for more', repeatable)
    .option('--rate <number>', 'the most requests a second to each proxy', wholeNumber(1, 1000), 10)
    .option('--timeout <seconds>', 'how long to wait for each answer', wholeNumber(1, 600), 10)
    .option('--dry-run', 'list the requests, and send none');
  addTracingFlags(command).action(run);
}
